"""A doit task for each model and step."""

import os
from collections.abc import Iterator, Mapping
from functools import partial

from doit.exceptions import TaskFailed

from stepseal.build.plan import Plan, needs_of
from stepseal.build.request import Executor
from stepseal.build.session import Session
from stepseal.build.summary import BuildSummary, Listener
from stepseal.gate.table import BUILD_ORDER, LAST_SEALED, STEPS
from stepseal.graph.runner import TaskDict, run_tasks

_SCHEDULER = os.getpid()


def build(plan: Plan, executor: Executor, listener: Listener, jobs: int) -> BuildSummary:
    """Hands doit only the models that the plan found stale."""
    session = Session(plan, executor, listener)
    try:
        tasks = list(model_tasks(session, plan.through))
        run_tasks(tasks, [task_name(name, last) for name, last in plan.through.items()], jobs)
        return session.finish([model.name for model in plan.models if model.name in plan.through])
    finally:
        executor.close()


def task_name(model: str, number: int) -> str:
    # doit reads an = in a name as a variable.
    safe = model.replace("%", "%25").replace("=", "%3D")
    return f"model:{safe}:{number:02}_{STEPS[number].name}"


def model_tasks(session: Session, through: Mapping[str, int]) -> Iterator[TaskDict]:
    for name, last in through.items():
        needs = needs_of(session.project, session.project.models[name])
        before: list[str] = []
        for number in BUILD_ORDER[:last]:
            other = [task_name(needs[number], LAST_SEALED)] if needs.get(number) in through else []
            yield {
                "basename": "model",
                "name": task_name(name, number).removeprefix("model:"),
                "actions": [partial(_advance, session, name, number)],
                "uptodate": [partial(_is_fresh, session, name, number)],
                "task_dep": before + other,
                "io": {"capture": False},
                "verbosity": 0,
            }
            before = [task_name(name, number)]


def _is_fresh(session: Session, name: str, number: int) -> bool:
    return not session.has_work(name, number)


def _advance(session: Session, name: str, number: int) -> TaskFailed | None:
    if os.getpid() != _SCHEDULER:
        return TaskFailed("stepseal starts its own processes; leave out -P process")
    # When `finish` follows, it gives the verdict, and one model's failure must not stop the rest.
    if session.advance(name, number) or session.will_finish():
        return None
    return TaskFailed(f"{name} failed", report=False)
