"""Runs any command as the user's shell would, with a new home folder and under the guard."""

import signal
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import mkdtemp

from stepseal import process
from stepseal.commands.watches import touched_user_folders, watch_user_folders
from stepseal.engines.godot.user_folders import prepare_home
from stepseal.policy.project import Project
from stepseal.process.running import wait_for
from stepseal.storage.files import remove_tree

_KEPT_SECONDS = 7 * 24 * 3600


def run_guarded(project: Project, argv: Sequence[str], tell: Callable[[str], None]) -> int:
    """The command's exit code, or 1 if it was 0 and a guarded folder changed."""
    home, notes = _new_home(project), list[str]()
    watches = list(filter(None, [watch_user_folders(project, home, notes)]))
    for note in notes:
        tell(note)
    try:
        prepare_home(argv, Path.cwd(), {}, home)
        code = _run_attached(argv, home)
    finally:
        for line in (touched := touched_user_folders(watches)):
            tell(line)
    return (128 - code if code < 0 else code) or int(bool(touched))


def _run_attached(argv: Sequence[str], home: Path) -> int:
    # The terminal sends Ctrl-C to the command too, which decides what it means.
    before = signal.signal(signal.SIGINT, lambda number, frame: None)
    try:
        with process.start(
            argv, home=home, stdin=None, stdout=None, stderr=None, attached=True
        ) as child:
            return wait_for(child, None) or 0
    finally:
        signal.signal(signal.SIGINT, before)


def _new_home(project: Project) -> Path:
    """Homes stay for a week, since a film or a screenshot may have been saved in one."""
    folder = project.cache_dir / "exec"
    folder.mkdir(parents=True, exist_ok=True)
    for old in folder.iterdir():
        if old.stat().st_mtime < time.time() - _KEPT_SECONDS:
            remove_tree(old, ignore_errors=True)
    return Path(mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=folder))
