"""`doit native` and `doit play`. Both need Godot 4 and a C compiler, so neither is a default."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
PLAY = ROOT / ".stepseal" / "play"


def build_library() -> None:
    from tasks.labs.project import GAME, Project
    from tasks.native import library

    linked = library.build(GAME, Project(PLAY).parts)
    print(f"game/bin/{library.FILE_NAME} {'was built' if linked else 'is up to date'}")


def play() -> bool:
    from stepseal import process
    from tasks.godot import find_godot
    from tasks.labs.project import Project

    project = Project(PLAY)
    project.update(models=True)
    streams: dict[str, Any] = {"stdout": sys.__stdout__, "stderr": sys.__stderr__}
    with process.start([find_godot()], cwd=project.game, home=project.home, **streams) as game:
        return game.wait() == 0


def reporting(action: Callable[[], bool | None]) -> bool | None:
    """The harness stops with a message, as a script does, and doit wants False."""
    try:
        return action()
    except SystemExit as stop:
        print(stop, file=sys.stderr)
        return False


def task_native() -> dict[str, Any]:
    """Build the game's native library into game/bin, if the hash of its inputs has changed."""
    return {"actions": [(reporting, [build_library])], "verbosity": 2}


def task_play() -> dict[str, Any]:
    """Build what the sample game needs, and open it with a home in .stepseal/play."""
    return {"actions": [(reporting, [play])], "task_dep": ["native", "install"], "verbosity": 2}
