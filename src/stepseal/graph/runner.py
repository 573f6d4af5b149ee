"""Runs tasks of the graph for the `stepseal` command, which reports for itself."""

import sys
from collections.abc import Sequence
from typing import Any

from doit.control import TaskControl
from doit.exceptions import BaseFail, TaskError
from doit.reporter import ZeroReporter

from stepseal.graph.patches import ThreadRunner, no_database
from stepseal.graph.tasks import Task


class _Faults(ZeroReporter):  # type: ignore[misc]
    """Keeps what doit would swallow: an exception in an action."""

    def __init__(self) -> None:
        super().__init__(sys.stderr, {})
        self.faults: list[Exception] = []

    def add_failure(self, task: Any, fail: BaseFail) -> None:
        if hasattr(fail, "error"):
            self.faults.append(fail.error)
        elif isinstance(fail, TaskError):
            self.faults.insert(0, RuntimeError(f"{task.name}: {fail.get_msg()}"))


def run_tasks(
    tasks: Sequence[Task], selected: list[str], jobs: int, *, always: bool = False
) -> None:
    """The caller judges the results: nothing here says what passed."""
    if not selected:
        return
    control = TaskControl(tasks)
    control.process(selected)
    reporter = _Faults()
    runner = ThreadRunner(
        no_database(), reporter, continue_=True, always_execute=always, num_process=jobs
    )
    runner.run_all(control.task_dispatcher())
    if reporter.faults:
        raise reporter.faults[0]
