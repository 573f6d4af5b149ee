"""Where a model stands at each of the 19 steps, and what to type next."""

import os
from typing import Any, NamedTuple

from stepseal.gate.freshness import is_reviewed, machine_work, why_stale
from stepseal.gate.history import PastReview, past_reviews, shows_as_signed
from stepseal.gate.verdict import command, next_command
from stepseal.pipeline import LEVELS, RUN_ORDER, STEPS
from stepseal.pipeline.facts import Facts, State
from stepseal.pipeline.final import VALIDATE
from stepseal.pipeline.source import BUILD
from stepseal.pipeline.step import DoneBy, Step
from stepseal.storage.files import FileMissing

STANDING = ("passed", "does_not_apply")


class StepStatus(NamedTuple):
    number: int
    name: str
    state: str  # passed, does_not_apply, failed, stale, unread or not_done
    reason: str | None
    by: str | None
    picture: str | None
    # These two are None unless a review is recorded.
    agent: bool | None = None
    signed: bool | None = None


class ModelStatus(NamedTuple):
    model: str
    steps: list[StepStatus]
    installed: bool  # whether the game holds the recorded bytes
    next_step: StepStatus | None
    next_command: str | None  # with {} for the model
    reviews: list[PastReview]  # oldest first
    lookalike: str | None = None  # a warning, from install/lookalikes.py
    next_file: str | None = None  # what `next_command` takes in place of the model

    @property
    def level(self) -> str | None:
        """The highest level whose steps all stand."""
        first = min((s.number for s in self.steps if s.state not in STANDING), default=99)
        return next((name for name, last in reversed(LEVELS.items()) if last < first), None)

    @property
    def is_sealed(self) -> bool:
        return all(step.state in STANDING for step in self.steps if STEPS[step.number].sealed)

    @property
    def approval(self) -> PastReview | None:
        """The one that stands."""
        owners = (step for step in self.steps if STEPS[step.number].done_by is DoneBy.OWNER)
        standing = {step.number for step in owners if step.state == "passed"}
        given = (each for each in reversed(self.reviews) if each.step in standing and each.current)
        return next(given, None)

    def as_json(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "level": self.level,
            "installed": self.installed,
            "next": self.next_command and command(self.next_command, self.next_file or self.model),
            "lookalike": self.lookalike,
            "reviews": [review.as_json() for review in self.reviews],
            "steps": [step._asdict() for step in self.steps],
        }


def status_of(facts: Facts, installed: bool) -> ModelStatus:
    statuses = {step: _step_status(step, facts) for step in STEPS.values()}
    name, steps = facts.model.name, list(statuses.values())
    if facts.record_fault and not isinstance(facts.record_fault, FileMissing):
        steps[0] = statuses[RUN_ORDER[0]] = steps[0]._replace(reason=str(facts.record_fault))
    first = next((step for step in RUN_ORDER if statuses[step].state not in STANDING), None)
    reviews = list(past_reviews(facts))
    if not installed and (first is None or first.level != "install"):
        return ModelStatus(name, steps, installed, None, "install {}", reviews)
    if first is None:
        return ModelStatus(name, steps, installed, None, None, reviews)
    if statuses[BUILD].state in STANDING and (file := VALIDATE.file_to_repair(facts)):
        path = os.path.relpath(facts.project.root / file).replace(os.sep, "/")
        failed = statuses[VALIDATE]
        return ModelStatus(name, steps, installed, failed, "repair {}", reviews, next_file=path)
    return ModelStatus(name, steps, installed, statuses[first], next_command(first, facts), reviews)


def _step_status(step: Step, facts: Facts) -> StepStatus:
    entry, stale = facts.record.steps.get(step.number), why_stale(step, facts)
    can_be_read = step.needs_reader(facts) and not machine_work(step, facts)
    picture = step.picture_path(facts.record) if can_be_read else None
    state: str
    if stale is None:
        state, reason = facts.record.steps[step.number]["status"], None
    elif picture and stale.state is not State.FAILED:
        cause = stale.reason if is_reviewed(step, facts) else step.why_needed(facts)
        state, reason = "unread", f"{cause}; open {picture}" if cause else f"open {picture}"
    else:
        state, reason = stale.state.value, stale.reason
    if entry is None or "by" not in entry:
        return StepStatus(step.number, step.name, state, reason, None, picture)
    agent, signed = entry.get("agent") is not False, shows_as_signed(entry, facts)
    return StepStatus(step.number, step.name, state, reason, entry["by"], picture, agent, signed)
