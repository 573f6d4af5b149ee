"""Where a workload runs, under .stepseal/, and where its failed runs are kept."""

import contextlib
import os
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from stepseal.receipts.cell import remove_tree
from stepseal.storage.digests import digest_table
from stepseal.storage.locks import locked
from stepseal.storage.paths import CACHE_FOLDER

_FAILURES_KEPT = 5
_CACHES_KEPT = 24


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

    def set_apart(self, how: str, problems: list[str]) -> str | None:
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

    def compiler_cache(self, files: Mapping[str, str]) -> Path:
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
            workspace.set_apart("interrupted", ["the run was killed"])
        remove_tree(workspace.folder)
        workspace.kept.mkdir(parents=True)
        try:
            yield workspace
        except BaseException as error:
            if workspace.kept.exists() and any(workspace.kept.iterdir()):
                how = "failed" if isinstance(error, Exception) else "interrupted"
                workspace.set_apart(how, [str(error) or how])
            raise
        finally:
            remove_tree(workspace.folder)


def forget_bytecode(root: Path, files: Mapping[str, str]) -> None:
    """Python trusts a .pyc whose source has the same size and second, whatever its text."""
    stems: dict[Path, set[str]] = {}
    for source in (root / path for path in files if path.endswith(".py")):
        stems.setdefault(source.parent / "__pycache__", set()).add(source.stem)
    for folder, names in stems.items():
        for compiled in folder.glob("*.pyc"):
            if compiled.name.partition(".")[0] in names:
                compiled.unlink(missing_ok=True)


def _keep_newest(folder: Path, count: int) -> None:
    for old in sorted(folder.iterdir(), key=lambda path: path.stat().st_mtime_ns)[:-count]:
        remove_tree(old)
