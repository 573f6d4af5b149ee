"""Where a workload runs, under .stepseal/, and where its failed runs are kept."""

import contextlib
import os
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from stepseal.commands.inputs import Inputs
from stepseal.errors import StepsealError
from stepseal.process.git import git_line
from stepseal.receipts.refs import copy_commit
from stepseal.storage.digests import digest_table
from stepseal.storage.files import remove_tree
from stepseal.storage.locks import locked
from stepseal.storage.paths import CACHE_FOLDER

_FAILURES_KEPT = 5
_CACHES_KEPT = 24


@dataclass(frozen=True)
class Checkout:
    """A copy of the project to run in, and the variables that go with it."""

    root: Path
    env: dict[str, str]


class Workspace:
    def __init__(self, root: Path, workload: str) -> None:
        self.cache_dir = root / CACHE_FOLDER
        self.folder = self.cache_dir / "workloads" / workload
        self.kept = self.folder / "kept"  # logs, results and captures: what a failure leaves
        self._root = root
        self._failures = self.cache_dir / "failed" / workload

    def keep(self, name: str, data: bytes) -> None:
        (self.kept / name).parent.mkdir(parents=True, exist_ok=True)
        (self.kept / name).write_bytes(data)

    def keep_as_failed(self, how: str, problems: list[str]) -> str | None:
        """Move this run among the failed ones, and say where. A full disk may prevent it."""
        place = self._failures / f"{time.strftime('%Y%m%d-%H%M%S')}-{how}-{os.urandom(2).hex()}"
        try:
            self.keep("problems.txt", "\n".join([*problems, ""]).encode(errors="replace"))
            self._failures.mkdir(parents=True, exist_ok=True)
            os.replace(self.kept, place)
            _keep_newest(self._failures, _FAILURES_KEPT)
        except OSError:
            return None
        return place.relative_to(self._root).as_posix()

    def checkout_of(self, inputs: Inputs) -> Checkout:
        """The folder that holds `inputs`, with no compiled code left from other sources."""
        inputs.drop_bytecode()
        compiled = self._compiler_cache(inputs.files)
        return self._checkout(inputs.root, self.folder / "build", compiled)

    def checkout_at(self, commit: str) -> Checkout:
        """The project as it was at `commit`. The user's files and index are not touched."""
        place = self.folder / commit[:12]
        root = place / "files" / (git_line(self._root, "rev-parse", "--show-prefix") or "")
        place.mkdir(parents=True, exist_ok=True)
        copy_commit(self._root, commit, place / "files", place / "index")
        if not root.is_dir():
            raise StepsealError(f"the project is not in commit {commit[:12]}; name a later ref")
        return self._checkout(root, place / "build", place / "compiled")

    def _checkout(self, root: Path, build: Path, compiled: Path) -> Checkout:
        build.mkdir(parents=True, exist_ok=True)
        env = {"STEPSEAL_BUILD": str(build), "NUMBA_CACHE_DIR": str(compiled)}
        if root != self._root and (search := os.environ.get("PYTHONPATH")):
            # Or the copy would import today's modules.
            moved = (_moved(Path(part), self._root, root) for part in search.split(os.pathsep))
            env["PYTHONPATH"] = os.pathsep.join(map(str, moved))
        return Checkout(root, env)

    def _compiler_cache(self, files: Mapping[str, str]) -> Path:
        """A cache for exactly these Python sources.

        numba's own cache goes by the time of one file, so it would run old code under a new digest.
        """
        sources = {path: digest for path, digest in files.items() if path.endswith(".py")}
        folder = self.cache_dir / "compiled" / digest_table(sources)[:16]
        folder.mkdir(parents=True, exist_ok=True)
        os.utime(folder)
        with contextlib.suppress(OSError):
            _keep_newest(folder.parent, _CACHES_KEPT)
        return folder


@contextlib.contextmanager
def opened(root: Path, workload: str) -> Iterator[Workspace]:
    workspace = Workspace(root, workload)
    with locked(workspace.cache_dir, f"workload {workload}"):
        if workspace.kept.exists():
            workspace.keep_as_failed("interrupted", ["the run was killed"])
        remove_tree(workspace.folder, ignore_errors=True)
        workspace.kept.mkdir(parents=True)
        try:
            yield workspace
        except BaseException as error:
            if workspace.kept.exists() and any(workspace.kept.iterdir()):
                how = "failed" if isinstance(error, Exception) else "interrupted"
                workspace.keep_as_failed(how, [str(error) or how])
            raise
        finally:
            remove_tree(workspace.folder, ignore_errors=True)


def _moved(path: Path, old: Path, new: Path) -> Path:
    if path.is_relative_to(old) and (new / path.relative_to(old)).exists():
        return new / path.relative_to(old)
    return path


def _keep_newest(folder: Path, count: int) -> None:
    for old in sorted(folder.iterdir(), key=lambda path: path.stat().st_mtime_ns)[:-count]:
        remove_tree(old, ignore_errors=True)
