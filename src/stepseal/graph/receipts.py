"""doit's tasks `qualify:<workload>` and `reproduce:<workload>`."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from doit.exceptions import BaseFail, TaskFailed

from stepseal.errors import StepsealError, describe_os_error
from stepseal.graph.cluster import asked_of_doit, opened
from stepseal.graph.executors import cell_spread
from stepseal.graph.runner import failure_for
from stepseal.policy.project import Project
from stepseal.storage.text import one_line

if TYPE_CHECKING:
    from stepseal.receipts.campaign import Options

_Work = Callable[[Project, str, "Options"], tuple[bool, list[str]]]


def receipt_tasks(project: Project) -> list[dict[str, Any]]:
    verbs: dict[str, tuple[_Work, str]] = {
        "qualify": (_qualify, "Run {} and write its receipt and trace."),
        "reproduce": (_reproduce, "Run {} again and compare it with its receipt."),
    }
    workloads = project.settings.get("workloads", {})
    groups = [
        {"basename": verb, "name": None, "doc": about.format("each workload")}
        for verb, (_, about) in verbs.items()
        if workloads
    ]
    return groups + [
        {
            "basename": verb,
            "name": name,
            "doc": about.format(name),
            "actions": [partial(_perform, work, project, name)],
            "uptodate": [False],
            "io": {"capture": False},
        }
        for verb, (work, about) in verbs.items()
        for name in workloads
    ]


def _perform(work: _Work, project: Project, name: str) -> bool | BaseFail:
    from stepseal.receipts.campaign import Options
    from stepseal.receipts.wording import failure_lines

    try:
        with opened(asked_of_doit()) as cluster:
            passed, lines = work(project, name, Options(spread=cell_spread(project, cluster)))
    except (StepsealError, OSError) as error:
        cause = describe_os_error(error) if isinstance(error, OSError) else str(error)
        problems, kept_in = getattr(error, "problems", [cause]), getattr(error, "kept_in", None)
        return failure_for(error, _text(failure_lines(name, problems, kept_in)))
    if not passed:
        return TaskFailed(_text(lines))
    print(_text(lines), flush=True)
    return True


def _text(lines: list[str]) -> str:
    return "\n".join(map(one_line, lines))


def _qualify(project: Project, name: str, options: "Options") -> tuple[bool, list[str]]:
    from stepseal.receipts import qualify, wording

    return True, wording.qualified_lines(qualify.qualify(project, name, options))


def _reproduce(project: Project, name: str, options: "Options") -> tuple[bool, list[str]]:
    from stepseal.receipts import reproduce, wording

    found = reproduce.reproduce(project, reproduce.find_evidence(project, name), options)
    return found.outcome == reproduce.REPRODUCED, wording.reproduction_lines(found)
