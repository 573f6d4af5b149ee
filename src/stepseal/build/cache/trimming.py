"""Frees space in .stepseal/. Only what a build can make again is removed."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from stepseal.build.executor import project_store
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.policy.project import Project
from stepseal.records.pictures import pictures_folder
from stepseal.storage.locks import locked

_TRIM_LOCK = "trim"


class Trimmed(NamedTuple):
    removed_files: int
    removed_bytes: int
    kept_bytes: int


def trim(project: Project, most_bytes: int | None = None) -> Trimmed:
    """Remove what no record names; then, the oldest first, whatever is over `most_bytes`."""
    with locked(project.cache_dir, _TRIM_LOCK):
        _wait_for_builds(project)
        store, wanted = project_store(project), _wanted(project)
        doomed, kept = list(_orphaned_pictures(project)), 0
        objects = {path: path.lstat() for path in _files_under(store.folder)}
        for path in sorted(objects, key=lambda each: -objects[each].st_mtime_ns):
            fits = most_bytes is None or kept + objects[path].st_size <= most_bytes
            if fits and path.parent.name + path.name in wanted:
                kept += objects[path].st_size
            else:
                doomed.append(path)
        return Trimmed(len(doomed), sum(map(_remove, doomed)), kept)


@contextlib.contextmanager
def in_use(project: Project) -> Iterator[None]:
    """Held by each build, since no record names the files that it is working on yet."""
    from filelock import FileLock

    marker = _markers(project) / f"{os.urandom(8).hex()}.lock"
    lock = FileLock(marker, thread_local=False)
    with locked(project.cache_dir, _TRIM_LOCK):
        marker.parent.mkdir(exist_ok=True)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
        with contextlib.suppress(OSError):
            marker.unlink()


def _wait_for_builds(project: Project) -> None:
    from filelock import FileLock

    for marker in _markers(project).glob("*.lock"):
        with FileLock(marker):
            pass
        with contextlib.suppress(OSError):
            marker.unlink()


def _markers(project: Project) -> Path:
    return project.cache_dir / "locks" / "builds"


def _wanted(project: Project) -> set[str]:
    snapshot = Snapshot(project)
    return {
        digest
        for model in project.models.values()
        for entry in Facts(snapshot, model).record.steps.values()
        for digest in entry.get("made", {}).values()
    }


def _orphaned_pictures(project: Project) -> Iterator[Path]:
    current = {project.root / pictures_folder(name) for name in project.models}
    for path in _files_under(project.root / pictures_folder("")):
        if path.parent not in current and path.parent != project.root / pictures_folder(""):
            yield path


def _files_under(top: Path) -> Iterator[Path]:
    for folder, _, names in os.walk(top):
        yield from (Path(folder, name) for name in names)


def _remove(path: Path) -> int:
    size = path.lstat().st_size
    path.unlink()
    with contextlib.suppress(OSError):
        path.parent.rmdir()
    return size
