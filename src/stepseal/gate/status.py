"""Where a model stands at each of the 19 steps, and what to type next."""

from typing import Any, NamedTuple

from stepseal.errors import StepsealError
from stepseal.gate.facts import Facts
from stepseal.gate.freshness import NOT_DONE, is_judged, machine_work, needs_a_reader, why_stale
from stepseal.gate.reviewers import is_signed
from stepseal.gate.table import BUILD_ORDER, LEVELS, STEPS
from stepseal.gate.verdict import command, next_command
from stepseal.records.entry import FAILED, Entry
from stepseal.records.pictures import picture_path
from stepseal.storage.files import FileMissing

STANDING = ("passed", "does_not_apply")
_ORDER = (*BUILD_ORDER, *range(len(BUILD_ORDER) + 1, len(STEPS) + 1))


class StepStatus(NamedTuple):
    number: int
    name: str
    state: str  # passed, does_not_apply, failed, stale, unread or not_done
    reason: str | None
    by: str | None
    picture: str | None
    # These two are None unless somebody's word is recorded.
    agent: bool | None = None
    signed: bool | None = None


class ModelStatus(NamedTuple):
    model: str
    steps: list[StepStatus]
    installed: bool  # whether the game holds the recorded bytes
    next_step: StepStatus | None
    next_command: str | None  # with {} for the model
    lookalike: str | None = None  # a warning, from install/lookalikes.py

    @property
    def level(self) -> str | None:
        """The highest level whose steps all stand."""
        first = min((s.number for s in self.steps if s.state not in STANDING), default=99)
        return next((name for name, last in reversed(LEVELS.items()) if last < first), None)

    def as_json(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "level": self.level,
            "installed": self.installed,
            "next": self.next_command and command(self.next_command, self.model),
            "lookalike": self.lookalike,
            "steps": [step._asdict() for step in self.steps],
        }


def status_of(facts: Facts, installed: bool) -> ModelStatus:
    steps = [_step_status(number, facts) for number in STEPS]
    first = next((steps[n - 1] for n in _ORDER if steps[n - 1].state not in STANDING), None)
    template = next_command(first.number, facts) if first else None
    if not installed and (first is None or first.number > LEVELS["install"]):
        first, template = None, "install {}"
    return ModelStatus(facts.model.name, steps, installed, first, template)


def _step_status(number: int, facts: Facts) -> StepStatus:
    step, entry = STEPS[number], facts.record.steps.get(number, {})
    reason, picture = why_stale(step, facts), None
    if needs_a_reader(step, facts) and not machine_work(step, facts):
        picture = picture_path(facts.record, number)
    if reason is None:
        state = entry["status"]
    elif entry.get("status") == FAILED and reason == entry.get("reason"):
        state = FAILED
    elif picture:
        doubt = f"{reason}; " if is_judged(step, facts) else ""
        state, reason = "unread", f"{doubt}open {picture}"
    else:
        state = "not_done" if reason == NOT_DONE else "stale"
    if number == 1 and facts.record_fault and not isinstance(facts.record_fault, FileMissing):
        reason = str(facts.record_fault)
    status = StepStatus(number, step.name, state, reason, entry.get("by"), picture)
    if "by" not in entry:
        return status
    return status._replace(agent=entry.get("agent") is not False, signed=_signed(entry, facts))


def _signed(entry: Entry, facts: Facts) -> bool:
    try:
        return is_signed(entry, facts)
    except StepsealError:
        return False  # where a signature is required, the step's reason says why it is unchecked
