"""The project's own doit tasks that name no tier. They run under doit, with the real home."""

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from doit.action import CmdAction
from doit.exceptions import TaskFailed

from stepseal import process
from stepseal.errors import StepsealError, UsageError
from stepseal.graph.tasks import TaskDict
from stepseal.policy.project import Project
from stepseal.policy.sections.tiers import TIERS
from stepseal.process.running import describe_exit, wait_for
from stepseal.tiers.task_files import ProjectTask, load_tasks, task_checks

_TAKEN = (*TIERS, "build", "gate", "install", "model", "qualify", "reproduce")


def project_tasks(project: Project) -> list[TaskDict]:
    tasks = load_tasks(project.root)
    checks = {check.name: check for check in task_checks(project.root, tasks)}
    addresses: dict[str, list[str]] = {}
    for task in tasks:
        for name in {task.name, task.basename} if task.tier else ():
            addresses.setdefault(name, []).append(checks[task.name].address)
    return [_for_doit(project.root, task, addresses) for task in tasks if task.tier is None]


def _for_doit(root: Path, task: ProjectTask, addresses: dict[str, list[str]]) -> TaskDict:
    if task.basename in _TAKEN:
        raise UsageError(f"{task.file}: stepseal has a task called {task.basename}; rename yours")
    # Capturing swaps sys.stdout, which threads share.
    fields = {**task.fields, "basename": task.basename, "io": {"capture": False}}
    if task.subtask is not None:
        fields["name"] = task.subtask
    if isinstance(actions := fields.get("actions"), list | tuple):
        fields["actions"] = [_owned(root, action) for action in actions]
    if isinstance(names := fields.get("task_dep"), list | tuple):
        fields["task_dep"] = [each for name in names for each in addresses.get(name, [name])]
    return fields


def _owned(root: Path, action: Any) -> Any:
    """The action, made so that it can't end the run by sys.exit or leave a process behind."""
    if isinstance(action, list) or (isinstance(action, str) and sys.platform != "win32"):
        return (_run_command, [root, action])
    if isinstance(action, tuple) and action and callable(action[0]):
        return (_without_exit(action[0]), *action[1:])
    return _without_exit(action) if callable(action) else action


def _run_command(root: Path, action: list[Any] | str, task: Any) -> TaskFailed | None:
    command = CmdAction(action, task).expand_action()
    argv = ["sh", "-c", command] if isinstance(command, str) else command
    try:
        with process.start(argv, cwd=root, stdin=None, stdout=None, stderr=None) as child:
            code = wait_for(child, None)
    except StepsealError as error:
        return TaskFailed(str(error))
    return TaskFailed(f"{command} {describe_exit(code)}") if code else None


def _without_exit(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def action(*arguments: Any, **options: Any) -> Any:
        try:
            return function(*arguments, **options)
        except SystemExit as stop:
            return TaskFailed(f"an action called sys.exit({stop.code!r}); make it return instead")

    return action
