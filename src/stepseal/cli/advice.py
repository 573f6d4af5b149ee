"""Prints `next:` lines, and notes the refusals that they must not lead back to."""

import contextlib
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping

from stepseal.cli.output import say
from stepseal.gate.advice import Advice
from stepseal.gate.freshness import stale_steps
from stepseal.gate.refused import refusal_path, situation
from stepseal.gate.verdict import command, for_many
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.pipeline.reviews import SHEETS
from stepseal.policy.project import Project
from stepseal.storage.atomic import write_bytes
from stepseal.wording import and_more

_MOST_NAMES = 4
_MOST_FIXES = 10


def print_next(advised: Iterable[tuple[str, Advice]], models: int, lead: str = "") -> None:
    """Models with the same command share a line. `models` is how many the project has.

    `lead` goes before a reader's command.
    """
    waiting, fixes = defaultdict(list), 0
    for name, advice in sorted(advised, key=lambda each: each[1].place):
        if advice.fix:
            fixes += 1
            if fixes <= _MOST_FIXES:
                say(f"next: for {name}, {advice.for_person(name)}", "bold")
        else:
            shared = advice._replace(place=0, file=advice.file and "FILE")
            waiting[shared].append(advice.file or name)
    if fixes > _MOST_FIXES:
        say(f"      {and_more(fixes - _MOST_FIXES)} to fix")
    for advice, names in waiting.items():
        is_many = len(names) > _MOST_NAMES and not advice.file
        if is_many:
            advice = advice._replace(template=for_many(advice.template, len(names) == models))
        shown = [] if is_many else names
        line = advice.for_agent(*shown) if advice.person else advice.for_person(*shown)
        is_led = lead and advice.takes_agent
        say(f"next: {lead}`{line}`" if is_led else f"next: {line}", "bold")
        if advice.takes_agent:
            say(f"      an agent runs: {advice.for_agent(*shown)}")
        if is_many and advice.template.split()[0] == SHEETS.next_command.split()[0]:
            say(f"      to see them all on one picture first: {command('sheets --contact')}")


def note_outcomes(project: Project, template: str, reasons: Mapping[str, str | None]) -> None:
    """By model: why the command was refused, or None if it wasn't."""
    snapshot = Snapshot(project)
    any_noted = refusal_path(project, "").parent.is_dir()
    for name, reason in reasons.items():
        with contextlib.suppress(OSError):
            if reason:
                facts = Facts(snapshot, project.models[name])
                noted = {situation(facts, template, stale_steps(facts)): reason}
                write_bytes(refusal_path(project, name), json.dumps(noted).encode(), durable=False)
            elif any_noted:
                refusal_path(project, name).unlink()
