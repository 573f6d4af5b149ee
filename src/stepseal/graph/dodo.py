"""The graph that `doit` is given, with the same results as the `stepseal` command."""

import contextlib
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

from doit.exceptions import BaseFail, InvalidTask, TaskFailed, UnmetDependency
from doit.globals import Globals
from doit.reporter import ConsoleReporter

from stepseal.build.plan import LAST_BUILT
from stepseal.build.session import Session
from stepseal.errors import StepsealError, describe_os_error
from stepseal.graph.models import model_tasks, task_name
from stepseal.graph.project_tasks import project_tasks
from stepseal.graph.receipts import receipt_tasks
from stepseal.graph.runner import TaskDict
from stepseal.graph.tiers import tier_tasks
from stepseal.process.parallel import every_core
from stepseal.storage.text import one_line

# What this run of doit was asked for. It stays empty under a reporter other than ours.
_selected: list[str] = []
_WRITES = {"model": "models", "build": "models", "install": "models", "qualify": "evidence"}


class Reporter(ConsoleReporter):
    """The tasks print for themselves, so this says only what they can't."""

    def write(self, text: str) -> None:
        with contextlib.suppress(BrokenPipeError):  # as in `doit | head`
            super().write(text)

    def initialize(self, tasks: dict[str, Any], selected_tasks: list[str]) -> None:
        if not selected_tasks:
            raise InvalidTask("no task matches; `doit list --all` shows them")
        _selected[:] = selected_tasks
        _keep_order(tasks, selected_tasks)

    def execute_task(self, task: Any) -> None:
        pass

    def skip_uptodate(self, task: Any) -> None:
        pass

    def add_failure(self, task: Any, fail: BaseFail) -> None:
        if isinstance(fail, UnmetDependency):
            # doit exits 2 for anything but a TaskFailed, and 2 must mean a wrong call.
            fail.__class__ = TaskFailed
            if task.name in _selected[1:] and not task.name.startswith("model:"):
                self.write(f"{one_line(task.name)}: not run, since an earlier task failed\n")
        elif fail.report:
            self.write(f"{one_line(task.name)}: {fail.get_msg().strip()}\n")

    def complete_run(self) -> None:
        for message in self.runtime_errors:
            self.write(f"{message}\n")


def _keep_order(tasks: dict[str, Any], selected: list[str]) -> None:
    """Tasks run in parallel, yet those that write keep their place among the named ones.

    In `doit build gate` the gate must see the build; `doit fast install` must stop at a failure.
    """
    earlier: list[str] = []
    placed: set[str] = set()
    for _, names in groupby(selected, lambda name: _WRITES.get(name.partition(":")[0])):
        group = list(names)
        waiting = list(group)
        while waiting:
            task = tasks[waiting.pop()]
            if task.name not in placed:
                placed.add(task.name)
                waiting += task.task_dep
                task.task_dep += earlier
        earlier += group


def config() -> dict[str, Any]:
    return {
        "default_tasks": ["install"],
        "backend": "sqlite3",
        "dep_file": ":memory:",
        "par_type": "thread",
        "num_process": every_core(),
        "continue": True,
        "reporter": Reporter,
    }


def all_tasks(
    session: Session,
    build: Callable[[], bool],
    gate: Callable[[], bool],
    install: Callable[[], bool],
) -> Iterator[TaskDict]:
    """The three callables do the work, print, and say whether all passed."""
    project, built = session.project, [True]
    # A database given by a flag could hold `doit ignore`, under which a task "succeeds" unrun.
    if Globals.dep_manager is not None:
        Globals.dep_manager.remove_all()
    _selected.clear()
    session.will_finish = lambda: "build" in _selected or "install" in _selected

    def build_all() -> bool:
        built[0] = build()
        # A failed `build` would stop `install`, which must still install the other models.
        return built[0] or ("install" in _selected and set(_selected) <= {"build", "install"})

    through = dict.fromkeys(project.models, LAST_BUILT)
    yield {"basename": "model", "name": None, "doc": "One task for each model and step."}
    yield from model_tasks(session, through)
    last_steps = [task_name(name, LAST_BUILT) for name in through]
    yield _task("build", "Run every stale step that a machine can do.", build_all, last_steps)
    yield _task("gate", "Judge every model from its files.", gate, [])
    about = "Build, gate, and install the models that pass."
    yield _task("install", about, lambda: install() and built[0], ["build"])
    yield from tier_tasks(project)
    yield from receipt_tasks(project)
    yield from project_tasks(project)


def _task(name: str, about: str, work: Callable[[], bool], after: list[str]) -> TaskDict:
    def action() -> TaskFailed | None:
        try:
            return None if work() else TaskFailed(f"{name} failed", report=False)
        except StepsealError as error:
            return TaskFailed(one_line(str(error)))
        except OSError as error:
            return TaskFailed(describe_os_error(error))

    return {
        "basename": name,
        "doc": about,
        "actions": [action],
        "task_dep": after,
        "uptodate": [False],
        "io": {"capture": False},
        "verbosity": 0,
    }
