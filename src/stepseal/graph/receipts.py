"""doit's tasks `qualify:<workload>` and `reproduce:<workload>`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from doit.exceptions import TaskFailed

from stepseal.errors import StepsealError, describe_os_error
from stepseal.graph.cluster import asked_of_doit, opened
from stepseal.graph.executors import cell_spread
from stepseal.project.policy import Project
from stepseal.storage.text import one_line

if TYPE_CHECKING:
    from stepseal.qualify.receipts.campaign import Options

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
            "actions": [(_action(work, project, name), [], {})],
            "uptodate": [False],
            "io": {"capture": False},
        }
        for verb, (work, about) in verbs.items()
        for name in workloads
    ]


def _action(work: _Work, project: Project, name: str) -> Callable[[], bool | TaskFailed]:
    def act() -> bool | TaskFailed:
        from stepseal.qualify.receipts.campaign import Options
        from stepseal.qualify.receipts.wording import failure_lines

        try:
            with opened(asked_of_doit()) as cluster:
                passed, lines = work(project, name, Options(spread=cell_spread(project, cluster)))
        except StepsealError as error:
            problems = getattr(error, "problems", [str(error)])
            passed, lines = False, failure_lines(name, problems, getattr(error, "kept_in", None))
        except OSError as error:
            passed, lines = False, failure_lines(name, [describe_os_error(error)], None)
        text = "\n".join(map(one_line, lines))
        if not passed:
            return TaskFailed(text)
        print(text, flush=True)
        return True

    return act


def _qualify(project: Project, name: str, options: "Options") -> tuple[bool, list[str]]:
    from stepseal.qualify.receipts import qualify, wording

    return True, wording.qualified_lines(qualify.qualify(project, name, options))


def _reproduce(project: Project, name: str, options: "Options") -> tuple[bool, list[str]]:
    from stepseal.qualify.receipts import reproduce, wording

    found = reproduce.reproduce(project, reproduce.find_evidence(project, name), options)
    return found.outcome == reproduce.REPRODUCED, wording.reproduction_lines(found)
