"""stepseal's kind of doit task, and the schedule of one run."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import doit.task
from doit.exceptions import BaseFail, TaskError, TaskFailed

from stepseal.errors import StepsealError, UsageError, describe_os_error
from stepseal.storage.text import one_line

TaskDict = dict[str, Any]

# What a task writes, by the first part of its name.
_WRITES = {"model": "models", "build": "models", "install": "models", "qualify": "evidence"}
_WRITES |= {"release": "releases"}


class Task(doit.task.Task):  # type: ignore[misc]
    """A task that answers doit's commands from stepseal's own files."""

    def __init__(
        self,
        name: str,
        work: Callable[[], bool | BaseFail] | None,  # says whether it passed
        after: Iterable[str] = (),
        *,
        why: Callable[[], str | None] = lambda: "it runs every time",  # None when it is fresh
        forget: Callable[[], None] | None = None,
        remove_outputs: Callable[[bool], Iterable[str]] | None = None,  # given "is it a dry run?"
        prepare: Callable[["Schedule"], None] | None = None,  # called once, before any task runs
        **fields: Any,
    ) -> None:
        actions = [self._act] if work else None
        # Capturing swaps sys.stdout, which threads share.
        super().__init__(
            name, actions, task_dep=list(after), io={"capture": False}, verbosity=0, **fields
        )
        self.work, self.why, self.prepare = work, why, prepare
        self.forget, self.remove_outputs = forget, remove_outputs
        # Like `prepare`, when the named task is made during the run and depends on this one.
        self.prepare_late: Callable[[Schedule, str], None] | None = None
        # While this is true, the task runs although one before it failed.
        self.runs_anyway: Callable[[], bool] = lambda: False

    def _act(self) -> BaseFail | None:
        assert self.work
        try:
            passed = self.work()
        except (StepsealError, OSError) as error:
            return failure_for(error)
        if isinstance(passed, BaseFail):
            return passed
        return None if passed else TaskFailed(f"{self.name} failed", report=False)


def describe(error: Exception) -> str:
    return one_line(describe_os_error(error) if isinstance(error, OSError) else str(error))


def failure_for(error: Exception, message: str | None = None) -> BaseFail:
    """What an action returns so that `doit` exits as `stepseal` would: 2 for a wrong call."""
    kind = TaskError if isinstance(error, UsageError) else TaskFailed
    failure = kind(message or describe(error))
    failure.error = error
    return failure


@dataclass
class Schedule:
    """What one run was asked for. A task's `prepare` may add tasks and dependencies to it."""

    tasks: dict[str, Any]
    named: list[str]
    jobs: int
    always: bool  # doit's -a
    cleanup: ExitStack  # closed when the run ends, however it ends
    # The named tasks, in groups that run one after another.
    phases: list[list[str]] = field(init=False)

    def __post_init__(self) -> None:
        groups = groupby(self.named, lambda name: _WRITES.get(name.partition(":")[0]))
        self.phases = [list(names) for _, names in groups]

    def arrange(self) -> list[str]:
        """The tasks to select. They run in parallel, yet those that write keep their place.

        In `doit build gate` the gate must see the build; `doit fast install` stops at a failure.
        """
        ours = [task for task in self.tasks.values() if isinstance(task, Task)]
        for prepare in dict.fromkeys(task.prepare for task in ours if task.prepare):
            prepare(self)
        earlier: list[str] = []
        placed: set[str] = set()
        for phase in self.phases:
            for task in list(self.reached(phase, placed)):
                task.task_dep += earlier
            earlier += phase
        return earlier

    def add_late(self, task: Any) -> None:
        """For a task that `create_after` made during the run, which may ask for checks."""
        ours = (self.tasks.get(name) for name in (*task.task_dep, *task.setup_tasks))
        hooks = (each.prepare_late for each in ours if isinstance(each, Task))
        for prepare in dict.fromkeys(filter(None, hooks)):
            prepare(self, task.name)

    def reached(self, names: list[str], seen: set[str]) -> Iterator[Any]:
        """These tasks and all that they depend on, but for `seen`, to which they are added."""
        waiting = list(names)
        while waiting:
            task = self.tasks.get(waiting.pop())
            if task is not None and task.name not in seen:
                seen.add(task.name)
                yield task
                waiting += [*task.task_dep, *task.setup_tasks, *task.calc_dep]
