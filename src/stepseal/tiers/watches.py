"""The checks that span a whole run: the player's folders, and the files that git tracks."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from stepseal.commands.guard import Guard, self_test
from stepseal.commands.watches import TRACKED_FILES, USER_FOLDER
from stepseal.policy.project import Project
from stepseal.tiers.godot_folders import godot_user_folders
from stepseal.tiers.tracked import TrackedFiles, in_git, tracked_paths

_VARIABLE = re.compile(r"\$\{(\w+)\}|\$(\w+)|%(\w+)%")


@dataclass(frozen=True)
class Watch:
    name: str
    changes: Callable[[], list[str]]
    meaning: str
    fix: str


def start_watches(project: Project, scratch: Path, notes: list[str]) -> list[Watch]:
    """What can't be watched is said in `notes`."""
    watches = [_watch_user_folders(project, scratch, notes), _watch_tracked(project, notes)]
    return [watch for watch in watches if watch]


def touched_user_folders(watches: list[Watch]) -> list[str]:
    return [
        f"{USER_FOLDER}: {watch.meaning} ({', '.join(changes[:10])}); {watch.fix}"
        for watch in watches
        if watch.name == USER_FOLDER and (changes := watch.changes())
    ]


def _watch_user_folders(project: Project, scratch: Path, notes: list[str]) -> Watch | None:
    folders = _guarded_folders(project, notes)
    if not folders:
        notes.append("no folder was guarded: `guard` in pipeline.yaml names none")
        return None
    if wrong := self_test(scratch):
        fix = "keep the project on a file system that records sizes and times"
        return Watch(USER_FOLDER, wrong.copy, "the guard failed its own test", fix)
    fix = "make the checks write under $HOME, and close any game or editor while they run"
    return Watch(USER_FOLDER, Guard(folders).changes, "a guarded folder was touched", fix)


def _guarded_folders(project: Project, notes: list[str]) -> list[Path]:
    typed = project.settings.get("guard")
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
    fix = "make the checks write to ignored files, and edit nothing while they run"
    changes = TrackedFiles(project, paths).changes
    return Watch(TRACKED_FILES, changes, "the run changed files that git tracks", fix)
