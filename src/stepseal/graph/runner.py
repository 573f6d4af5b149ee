"""Runs doit as a scheduler only: threads, no database and no reporting of its own."""

import sys
from collections.abc import Iterator
from typing import Any

from doit.control import TaskControl
from doit.dependency import Dependency, SqliteDB
from doit.exceptions import BaseFail, TaskError, UnmetDependency
from doit.loader import generate_tasks
from doit.reporter import ZeroReporter
from doit.runner import MThreadRunner

TaskDict = dict[str, Any]


class _RaisingReporter(ZeroReporter):
    """Keeps what doit would swallow: an exception in an action."""

    def __init__(self) -> None:
        super().__init__(sys.stderr, {})
        self.crashes: list[str] = []

    def add_failure(self, task: Any, fail: BaseFail) -> None:
        if isinstance(fail, TaskError) and not isinstance(fail, UnmetDependency):
            self.crashes.append(f"{task.name}: {fail.get_msg()}")


def run_tasks(tasks: list[TaskDict], selected: list[str], jobs: int) -> None:
    """The caller judges the results: nothing here says that anything passed."""

    def copies() -> Iterator[TaskDict]:
        yield from map(dict, tasks)

    control = TaskControl(generate_tasks("stepseal", copies()))
    control.process(selected)
    reporter = _RaisingReporter()
    database = Dependency(SqliteDB, ":memory:")
    MThreadRunner(database, reporter, continue_=True, num_process=jobs).run_all(
        control.task_dispatcher()
    )
    if reporter.crashes:
        raise RuntimeError("\n".join(reporter.crashes))
