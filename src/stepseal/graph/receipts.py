"""doit's tasks `qualify:<workload>` and `reproduce:<workload>`."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from doit.exceptions import BaseFail, TaskFailed

from stepseal.errors import StepsealError
from stepseal.graph.cluster import asked_of_doit, opened
from stepseal.graph.executors import cell_spread
from stepseal.graph.tasks import Task, describe, failure_for
from stepseal.policy.project import Project
from stepseal.storage.text import one_line

if TYPE_CHECKING:
    from stepseal.receipts.campaign import Options

_Work = Callable[[Project, str, "Options"], tuple[bool, list[str]]]


def receipt_tasks(project: Project) -> list[Task]:
    verbs: dict[str, tuple[_Work, str]] = {
        "qualify": (_qualify, "Run {} and write its receipt and trace."),
        "reproduce": (_reproduce, "Run {} again and compare it with its receipt."),
    }
    workloads = project.workloads
    tasks = []
    for verb, (work, about) in verbs.items() if workloads else ():
        members = [
            Task(
                f"{verb}:{name}",
                partial(_perform, work, project, name),
                doc=about.format(name),
                subtask_of=verb,
            )
            for name in workloads
        ]
        after = [task.name for task in members]
        group = Task(verb, None, after, doc=about.format("each workload"), has_subtask=True)
        tasks += [group, *members]
    return tasks


def _perform(work: _Work, project: Project, name: str) -> bool | BaseFail:
    from stepseal.receipts.campaign import Options
    from stepseal.receipts.qualify import failure_lines

    try:
        with opened(asked_of_doit()) as cluster:
            passed, lines = work(project, name, Options(spread=cell_spread(project, cluster)))
    except (StepsealError, OSError) as error:
        problems, kept_in = (
            getattr(error, "problems", [describe(error)]),
            getattr(error, "kept_in", None),
        )
        return failure_for(error, _text(failure_lines(name, problems, kept_in)))
    if not passed:
        return TaskFailed(_text(lines))
    print(_text(lines), flush=True)
    return True


def _text(lines: list[str]) -> str:
    return "\n".join(map(one_line, lines))


def _qualify(project: Project, name: str, options: "Options") -> tuple[bool, list[str]]:
    from stepseal.receipts import qualify

    return True, qualify.qualify(project, name, options).lines()


def _reproduce(project: Project, name: str, options: "Options") -> tuple[bool, list[str]]:
    from stepseal.receipts import reproduce

    found = reproduce.reproduce(project, reproduce.find_evidence(project, name), options)
    return found.outcome == reproduce.REPRODUCED, found.lines()
