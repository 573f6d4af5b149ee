"""The checks that span a whole run: the player's folders, and the files that git tracks."""

import os
import re
import stat
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from stepseal.commands.guard import Guard, self_test
from stepseal.engines.godot.user_folders import godot_user_folders
from stepseal.policy.project import Project
from stepseal.process.git import git_paths, in_git
from stepseal.storage.digests import digest_file
from stepseal.storage.stat_cache import StatCache
from stepseal.wording import listing

USER_FOLDER = "user_folder"
TRACKED_FILES = "tracked_files"

_VARIABLE = re.compile(r"\$\{(\w+)\}|\$(\w+)|%(\w+)%")


@dataclass(frozen=True)
class Watch:
    name: str
    changes: Callable[[], list[str]]
    meaning: str
    fix: str


def start_watches(project: Project, scratch: Path, notes: list[str]) -> list[Watch]:
    """What can't be watched is said in `notes`."""
    watches = [watch_user_folders(project, scratch, notes), _watch_tracked(project, notes)]
    return [watch for watch in watches if watch]


def touched_user_folders(watches: list[Watch]) -> list[str]:
    return [
        f"{USER_FOLDER}: {watch.meaning} ({listing(changes, 10)}); {watch.fix}"
        for watch in watches
        if watch.name == USER_FOLDER and (changes := watch.changes())
    ]


def tracked_paths(root: Path) -> list[str] | None:
    """The files under `root` that git tracks; None if git is missing or won't say."""
    return git_paths(root, "ls-files", "-z", "--recurse-submodules") if in_git(root) else None


def watch_user_folders(project: Project, scratch: Path, notes: list[str]) -> Watch | None:
    folders = _guarded_folders(project, notes)
    if not folders:
        notes.append("no folder was guarded: `guard` in pipeline.yaml names none")
        return None
    if wrong := self_test(scratch):
        fix = "keep the project on a file system that records sizes and times"
        return Watch(USER_FOLDER, wrong.copy, "the guard failed its own test", fix)
    fix = "make commands write under $HOME, and close the game while they run"
    return Watch(USER_FOLDER, Guard(folders).changes, "a guarded folder was touched", fix)


def _guarded_folders(project: Project, notes: list[str]) -> list[Path]:
    typed = project.guard
    if typed is None:
        return godot_user_folders(project.root)
    folders = []
    for text in typed:
        expanded = _VARIABLE.sub(lambda m: os.environ.get(m[m.lastindex or 0]) or m[0], text)
        folder = project.root / os.path.expanduser(expanded)
        if (unset := _VARIABLE.search(expanded)) and not os.path.exists(folder):
            notes.append(f"{text} was not guarded: {unset[0]} is not set")
        else:
            folders.append(Path(os.path.abspath(folder)))
    return folders


def _watch_tracked(project: Project, notes: list[str]) -> Watch | None:
    if not in_git(project.root):
        return None
    paths = tracked_paths(project.root)
    if paths is None:
        notes.append("tracked files were not watched: `git ls-files` does not work here")
    if not paths:
        return None
    fix = (
        "make the checks write to ignored files (`git rm --cached` one that was committed), "
        "and edit nothing while they run; if Godot's import wrote it, commit that and run again"
    )
    changes = _TrackedFiles(project, paths).changes
    return Watch(TRACKED_FILES, changes, "the run changed files that git tracks", fix)


class _TrackedFiles:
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
