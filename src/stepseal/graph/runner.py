"""Runs doit as a scheduler only: threads, no database and no reporting of its own."""

import contextlib
import queue
import sys
from collections.abc import Callable, Iterator
from typing import Any

from doit.control import TaskControl
from doit.dependency import Dependency, SqliteDB
from doit.exceptions import BaseFail, TaskError, TaskFailed, UnmetDependency
from doit.loader import generate_tasks
from doit.reporter import ZeroReporter
from doit.runner import MThreadRunner

from stepseal.errors import StepsealError, UsageError

TaskDict = dict[str, Any]


class _WakefulQueue(queue.Queue[Any]):
    """Python handles a signal only in the main thread, which an endless wait could keep asleep.

    That happens when another thread takes the signal, as when two come at once, and on Windows.
    """

    def get(self, block: bool = True, timeout: float | None = None) -> Any:
        while block and timeout is None:
            with contextlib.suppress(queue.Empty):
                return super().get(timeout=0.2)
        return super().get(block, timeout)


# On the class, since the `doit` command makes its own runner.
MThreadRunner.Queue = _WakefulQueue


class _RaisingReporter(ZeroReporter):
    """Keeps what doit would swallow: an exception in an action."""

    def __init__(self) -> None:
        super().__init__(sys.stderr, {})
        self.crashes: list[str] = []

    def add_failure(self, task: Any, fail: BaseFail) -> None:
        if isinstance(fail, TaskError) and not isinstance(fail, UnmetDependency):
            self.crashes.append(f"{task.name}: {fail.get_msg()}")


def run_tasks(tasks: list[TaskDict], selected: list[str], jobs: int) -> None:
    """Actions take no arguments. The caller judges the results: nothing here says what passed."""
    faults: list[Exception] = []

    def attempt(action: Callable[[], Any]) -> Any:
        try:
            return action()
        except (StepsealError, OSError) as fault:  # such as a full disk: doit would keep only text
            faults.append(fault)
            return TaskFailed(str(fault))

    def copies() -> Iterator[TaskDict]:
        for task in tasks:
            actions = [(attempt, [action]) for action in task.get("actions") or ()]
            yield task | ({"actions": actions} if actions else {})

    control = TaskControl(generate_tasks("stepseal", copies()))
    control.process(selected)
    reporter = _RaisingReporter()
    database = Dependency(SqliteDB, ":memory:")
    MThreadRunner(database, reporter, continue_=True, num_process=jobs).run_all(
        control.task_dispatcher()
    )
    if reporter.crashes:
        raise RuntimeError("\n".join(reporter.crashes))
    if faults:
        raise faults[0]


def failure_for(error: Exception, message: str, *, report: bool = True) -> BaseFail:
    """What an action returns so that `doit` exits as `stepseal` would: 2 for a wrong call."""
    return (TaskError if isinstance(error, UsageError) else TaskFailed)(message, report=report)
