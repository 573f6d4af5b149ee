"""The end of a build's output: what waits for a reader, the tally, and what to type next."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from stepseal.build.summary import BuildSummary
from stepseal.cli.output import say
from stepseal.records.names import step_label
from stepseal.wording import counted

if TYPE_CHECKING:
    from stepseal.policy.project import Project

_MOST_ADVISED = 30  # advice reads each model's files again


def print_build_summary(
    summary: BuildSummary, selected: int, load: Callable[[], "Project"]
) -> None:
    for model, step, picture in sorted(summary.unread):
        say(f"to read {model}: {step_label(step)}: {picture}")
    failed = len({model for model, _, _ in summary.failed})
    did = f"ran {counted(len(summary.ran), 'step')}" if summary.ran else "nothing to run"
    say(f"{counted(selected, 'model')}: {did}, {failed} failed", "bold red" if failed else "bold")
    waiting = sorted({model for model, _, _ in summary.unread})
    if len(waiting) > _MOST_ADVISED:
        say(
            "next: open the pictures, or those of `stepseal sheets --contact`; "
            "`stepseal status` gives the commands"
        )
    elif waiting:
        _print_advice(load(), waiting)


def _print_advice(project: "Project", names: list[str]) -> None:
    from stepseal.cli.advice import print_next
    from stepseal.gate.advice import advise
    from stepseal.gate.freshness import stale_steps
    from stepseal.pipeline.facts import Facts, Snapshot

    snapshot, advised = Snapshot(project), []
    for name in names:
        facts = Facts(snapshot, project.models[name])
        if advice := advise(facts, stale_steps(facts), installed=False):
            advised.append((name, advice))
    print_next(advised, len(project.models), "open the pictures, then ")
