"""The copy of the project in which a worker runs a check or a workload."""

import json
import os
import threading
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from stepseal.commands.watches import tracked_paths
from stepseal.graph.cluster.calls import ClusterError, Slot
from stepseal.policy.project import Project
from stepseal.process.git import git_paths
from stepseal.storage.digests import digest_bytes
from stepseal.storage.files import FileFault, Files, remove_tree
from stepseal.storage.paths import CACHE_FOLDER, PIPELINE_FILE
from stepseal.storage.stat_cache import StatCache

Listing = dict[str, tuple[str, bool]]  # path -> digest, and whether it is executable

_NEVER_COPIED = {CACHE_FOLDER, ".git", "__pycache__"}
_hashing = threading.Lock()


class ChangedMeanwhile(ClusterError):
    """A file no longer has the digest under which it was listed."""


@dataclass(frozen=True)
class Copy:
    """Its listing travels by digest too, so a call is small however large the project is."""

    root: Path
    listing: bytes
    paths: dict[str, str]  # by digest

    @property
    def digest(self) -> str:
        return digest_bytes(self.listing)

    def read(self, digest: str) -> bytes:
        path = self.paths.get(digest)
        try:
            data = self.listing if path is None else (self.root / path).read_bytes()
        except FileNotFoundError:
            data = b""
        if digest_bytes(data) != digest:
            raise ChangedMeanwhile(f"{path} changed while it was being sent; run the command again")
        return data


def copy_of(project: Project, root: Path, inputs: Collection[str]) -> Copy:
    """The inputs, and all that git doesn't ignore.

    Inputs alone would not do: a tool that misses its settings file may pass by its defaults.
    """
    listing: Listing = {}
    with _hashing:
        remembered = StatCache(project.cache_dir / "sent") if root == project.root else None
        files = Files(root, remembered)
        for path in sorted({*inputs, *_unignored(root)}):
            try:
                listing[path] = files.digest(path), bool(files.stat(path).st_mode & 0o100)
            except FileFault:
                if path in inputs:
                    raise
        if remembered:
            remembered.save()
    paths = {digest: path for path, (digest, _) in listing.items()}
    return Copy(root, json.dumps(listing).encode(), paths)


def lay_out(slot: Slot, copy: str, root: Path) -> dict[str, str]:
    """On a worker. `root` then holds the copy with that digest, and nothing else.

    Returns the digest of each file.
    """
    listing = json.loads(slot.read(copy))
    slot.require(digest for digest, _ in listing.values())
    remove_tree(root, ignore_errors=True)
    root.mkdir(parents=True)
    for path, (digest, executable) in listing.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(slot.read(digest))
        if executable:
            (root / path).chmod(0o755)
    return {path: digest for path, (digest, _) in listing.items()}


def _unignored(root: Path) -> list[str]:
    tracked = tracked_paths(root)
    if tracked is not None:
        others = git_paths(root, "ls-files", "-z", "--others", "--exclude-standard") or []
        # Without pipeline.yaml, this is an ignored folder of some repository further up.
        if PIPELINE_FILE in (paths := [*tracked, *others]):
            return [path for path in paths if _NEVER_COPIED.isdisjoint(path.split("/"))]
    return list(_walked(root))


def _walked(root: Path) -> Iterator[str]:
    for folder, folders, names in os.walk(root):
        is_python_environment = "pyvenv.cfg" in names
        folders[:] = [] if is_python_environment else set(folders) - _NEVER_COPIED
        if not is_python_environment:
            yield from (Path(folder, name).relative_to(root).as_posix() for name in names)
