"""Runs the actions of one task that names a tier: `python -m stepseal.graph.task_child FILE TASK`.

The tier's runner starts this, so the actions get the check's home and time limit.
"""

import os
import sys
from pathlib import Path
from typing import Any

from doit.action import CmdAction, PythonAction
from doit.task import Task

from stepseal.commands.command import FINISHED_VARIABLE
from stepseal.errors import StepsealError
from stepseal.process.programs import find_program
from stepseal.tiers.task_files import load_task_file

_FOR_ACTIONS = ("actions", "teardown", "file_dep", "targets", "params", "meta")


def run_task(root: Path, file: str, name: str) -> str | None:
    """Why the task failed, if it did."""
    found = [task for task in load_task_file(root, file) if task.name == name]
    if not found:
        return f"{file} did not make the task {name} when loaded again"
    fields = {key: value for key, value in found[0].fields.items() if key in _FOR_ACTIONS}
    task = Task(name.replace("=", "-"), io={"capture": False}, **fields)
    task.init_options()
    task.dep_changed = sorted(task.file_dep)
    failure = _first_failure(root, task.actions)
    teardown_failure = _first_failure(root, task.teardown)
    return failure or teardown_failure


def _first_failure(root: Path, actions: list[Any]) -> str | None:
    return next(filter(None, (_failure_of(root, action) for action in actions)), None)


def _failure_of(root: Path, action: Any) -> str | None:
    try:
        if isinstance(action, CmdAction) and isinstance(action._action, list):
            word, *arguments = action.expand_action()
            folder = Path(action.pkwargs.get("cwd") or root)
            action._action = [find_program(word, folder, os.environ["PATH"]), *arguments]
        fault = action.execute()
    except SystemExit as stop:
        return f"an action called sys.exit({stop.code!r}); to pass, it must return True or None"
    except StepsealError as error:
        return str(error)
    if fault:
        return str(fault.get_msg()).strip()
    if isinstance(action, PythonAction) and isinstance(action.result, str) and action.result:
        return f"an action returned text, which counts as a failure: {action.result}"
    return None


if __name__ == "__main__":
    finished = Path(os.environ.pop(FINISHED_VARIABLE))
    if reason := run_task(Path.cwd(), *sys.argv[1:3]):
        sys.exit(reason)
    finished.touch()
