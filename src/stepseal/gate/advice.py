"""What to do next for a model: a command that can help, the fix, or a call for a person."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from stepseal.gate.freshness import machine_work
from stepseal.gate.history import needs_person, rejections
from stepseal.gate.refused import last_refusal
from stepseal.gate.verdict import command, next_command
from stepseal.pipeline import LEVELS, RUN_ORDER
from stepseal.pipeline.facts import Facts, Stale, State
from stepseal.pipeline.final import VALIDATE
from stepseal.pipeline.marks import TEST
from stepseal.pipeline.source import BUILD
from stepseal.pipeline.step import DoneBy, Step
from stepseal.records.record import NewerRecord
from stepseal.storage.text import one_line

INSTALL = "install {}"
PERSON_NEEDED = "a person is needed: "


class Advice(NamedTuple):
    template: str  # the command, with {} for the model
    place: float  # the number of the step that it is for
    fix: str | None = None  # what must be done first: until then, the command can't help
    person: bool = False  # whether no agent may run it
    takes_agent: bool = False  # whether an agent adds --agent
    file: str | None = None  # what the command takes in place of the model

    def for_person(self, *names: str) -> str:
        line = command(self.template, *names)
        if not self.fix:
            return line
        is_said = self.fix.endswith(f"`{line}`")
        return one_line(self.fix if is_said else f"{self.fix}; then run `{line}`")

    def for_agent(self, *names: str) -> str:
        """It starts with `stepseal` only if an agent can run it now."""
        line = self._replace(template=self.template + " --agent" * self.takes_agent).for_person(
            *names
        )
        return PERSON_NEEDED + line if self.person and not self.fix else line


def advise(facts: Facts, stale: Mapping[Step, Stale], installed: bool) -> Advice | None:
    """`stale` has each step that doesn't stand."""
    first = next((step for step in RUN_ORDER if step in stale), None)
    if not installed and (first is None or first.level != "install"):
        advice = Advice(INSTALL, LEVELS["install"] + 0.5)
    elif first is None:
        return None
    else:
        advice = _for_step(first, facts, stale)
    if not advice.fix and (reason := last_refusal(facts, advice.template, stale)):
        return advice._replace(fix=f"fix what stopped it last time: {reason}")
    return advice


def _for_step(step: Step, facts: Facts, stale: Mapping[Step, Stale]) -> Advice:
    if isinstance(facts.record_fault, NewerRecord):
        return Advice(Step.next_command, step.number, f"fix this: {facts.record_fault}")
    if BUILD not in stale and (file := VALIDATE.file_to_repair(facts)):
        path = os.path.relpath(facts.project.root / file).replace(os.sep, "/")
        return Advice("repair {}", VALIDATE.number, file=path)
    if stale[step].state is State.NOT_DONE and not facts.record.is_valid and VALIDATE in stale:
        step = VALIDATE  # the steps before it are passed over for an invalid model
    why, advice = stale[step], Advice(next_command(step, facts), step.number)
    if any(rejection["number"] == step.number for rejection in rejections(facts)):
        person = needs_person(step, facts)
        other = "a person is needed" if person else "a reader may lift that by name"
        fix = f"fix the model, which was {why.reason.rstrip('.')} (if it is fine as it is, {other})"
        return Advice(Step.next_command, step.number, fix)
    if step.is_review and why.state is not State.FAILED and not _has_work(step, facts):
        person = needs_person(step, facts)
        return advice._replace(person=person, takes_agent=not person)
    if step is TEST and why.has_fix and (tier := TEST.renewing_tier(facts)):
        advice = advice._replace(template=f"run {tier}")
    return advice._replace(fix=f"fix {step.label}: {why.reason}") if why.has_fix else advice


def _has_work(step: Step, facts: Facts) -> bool:
    return step.done_by is DoneBy.READER and machine_work(step, facts) is not None
