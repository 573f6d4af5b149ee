"""Notices a change to any file that git tracks."""

import os
import stat
from pathlib import Path

from stepseal import process
from stepseal.policy.project import Project
from stepseal.storage.digests import digest_file
from stepseal.storage.stat_cache import StatCache


def in_git(root: Path) -> bool:
    return any(os.path.exists(folder / ".git") for folder in (root, *root.parents))


def tracked_paths(root: Path) -> list[str] | None:
    """Those under `root`; None if git is missing or won't say."""
    try:
        listing = process.output_of(["git", "ls-files", "-z", "--recurse-submodules"], cwd=root)
    except process.MissingProgram:
        return None
    if listing is None:
        return None
    return sorted({os.fsdecode(path) for path in listing.split(b"\0") if path})


class TrackedFiles:
    """Compares content, so edits made before the run and rewrites to the same bytes don't count."""

    def __init__(self, project: Project, paths: list[str]) -> None:
        self._project = project
        self._paths = paths
        self._before = self._states()

    def changes(self) -> list[str]:
        return [
            f"{'changed' if state else 'removed'}: {path}"
            for path, state in self._states().items()
            if state != self._before[path]
        ]

    def _states(self) -> dict[str, str]:
        cache = StatCache(self._project.cache_dir / "tracked")
        states = {path: self._state(path, cache) for path in self._paths}
        cache.save()
        return states

    def _state(self, path: str, cache: StatCache) -> str:
        file = os.path.join(self._project.root, path)
        try:
            status = os.lstat(file)
            if stat.S_ISLNK(status.st_mode):
                return f"a link to {os.readlink(file)}"
            if not stat.S_ISREG(status.st_mode):
                return "not a file"
            digest = cache.get(path, status)
            if digest is None:
                may_remember, digest = cache.may_remember(status), digest_file(file)
                if may_remember:
                    cache.put(path, status, digest)
        except (FileNotFoundError, NotADirectoryError):
            return ""
        except OSError:
            return "unreadable"
        return f"{digest} {status.st_mode & stat.S_IXUSR}"
