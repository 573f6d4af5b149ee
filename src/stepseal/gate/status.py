"""Where a model stands at each of the 19 steps, and what to type next."""

from typing import Any, NamedTuple

from stepseal.gate.advice import Advice, advise
from stepseal.gate.freshness import is_reviewed, machine_work, stale_steps
from stepseal.gate.history import PastReview, past_reviews, shows_as_signed
from stepseal.pipeline import LEVELS, STEPS
from stepseal.pipeline.facts import Facts, Stale, State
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
    advice: Advice | None
    reviews: list[PastReview]  # oldest first
    lookalike: str | None = None  # a warning, from install/lookalikes.py

    @property
    def next_step(self) -> StepStatus | None:
        """None if it is the install that is due, or nothing."""
        place = self.advice and self.advice.place
        return next((step for step in self.steps if step.number == place), None)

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
            "next": self.advice and self.advice.for_agent(self.advice.file or self.model),
            "lookalike": self.lookalike,
            "reviews": [review.as_json() for review in self.reviews],
            "steps": [step._asdict() for step in self.steps],
        }


def status_of(facts: Facts, installed: bool) -> ModelStatus:
    stale = stale_steps(facts)
    steps = [_step_status(step, stale.get(step), facts) for step in STEPS.values()]
    if facts.record_fault and not isinstance(facts.record_fault, FileMissing):
        steps[0] = steps[0]._replace(reason=str(facts.record_fault))
    advice = advise(facts, stale, installed)
    return ModelStatus(facts.model.name, steps, installed, advice, list(past_reviews(facts)))


def _step_status(step: Step, stale: Stale | None, facts: Facts) -> StepStatus:
    entry = facts.record.steps.get(step.number)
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
