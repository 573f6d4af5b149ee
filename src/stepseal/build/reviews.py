"""Steps 13, 14 and 19: records a review, bound to the bytes that they saw."""

from dataclasses import dataclass
from pathlib import Path

from stepseal.build.entries import add_entry, entry_for
from stepseal.build.executor import Result
from stepseal.errors import StepsealError, UsageError
from stepseal.gate.freshness import inputs_of, is_drawn, why_stale
from stepseal.gate.reviewers import (
    is_signed,
    namespace_of,
    statement_of,
    why_review_falls_short,
    why_unsigned,
)
from stepseal.gate.verdict import command, with_fix
from stepseal.pipeline import SEALED
from stepseal.pipeline.facts import Facts
from stepseal.pipeline.step import DoneBy, Step
from stepseal.records.entry import Entry
from stepseal.storage.paths import folded

AGENT_LABEL = "model-labelled"


@dataclass(frozen=True)
class Review:
    by: str
    agent: bool = False
    note: str = ""
    rejected: bool = False
    # What was on screen, when the caller knows: the record's subject and manifest.
    seen: tuple[str, str] | None = None
    key: Path | None = None  # an SSH key to sign with

    def __post_init__(self) -> None:
        if not self.by.strip():
            raise UsageError("--by is empty; say who looked")
        try:
            (self.by + self.note).encode()
        except UnicodeEncodeError:
            raise UsageError("the name or note is not valid text; type it again") from None


def review(facts: Facts, step: Step, given: Review) -> None:
    """Record a read, a comparison or an approval, or the rejection of one."""
    record, is_approval = facts.record, step.done_by is DoneBy.OWNER
    require_sealed(facts)
    if given.seen not in (None, (record.subject, record.manifest)):
        raise StepsealError("it has changed since it was shown; look at it again")
    agent = given.agent or folded(given.by.strip()) == AGENT_LABEL
    numbers = {}
    if is_approval:
        _check_approver(facts, given, agent)
    elif step.needs_reader(facts):
        if not is_drawn(step, facts):
            build = command("build {}", facts.model.name)
            raise StepsealError(f"there is no picture of these bytes to read; run `{build}`")
        numbers = record.drawn[step.number]["numbers"]
    result = Result.of(numbers)
    if given.rejected:
        result.failures.append(f"rejected by {given.by}: {given.note}")
    words = {"words" if is_approval else "note": given.note} if given.note else {}
    inputs = inputs_of(step, facts)
    entry = entry_for(step, facts, inputs, result, by=given.by, agent=agent, **words)
    if given.key:
        entry = _signed(entry, facts, given.key)
    # A review that wouldn't count must not take the place of one that does. Anybody may reject.
    if not given.rejected and (reason := why_review_falls_short(step, entry, facts)):
        raise StepsealError(reason)
    add_entry(facts, entry)


def require_sealed(facts: Facts) -> None:
    """Nobody can review or mark a build that is not of today's sources."""
    for step in SEALED:
        if stale := why_stale(step, facts):
            raise StepsealError(f"{step.label} comes first: {with_fix(step, stale, facts)}")


def _signed(entry: Entry, facts: Facts, key: Path) -> Entry:
    from stepseal.gate.signatures import sign

    signature = sign(statement_of(facts.model.name, entry), namespace_of(entry), key)
    entry["signature"] = signature
    if not is_signed(entry, facts):
        raise StepsealError(why_unsigned(entry, facts))
    return entry


def _check_approver(facts: Facts, given: Review, agent: bool) -> None:
    agents = {
        folded(str(entry.get("by")).strip())
        for entry in facts.record.steps.values()
        if entry.get("agent")
    }
    if agent or folded(given.by.strip()) in agents:
        raise StepsealError(f"{given.by} is an agent, and approval is a person's; ask the owner")
    if not given.note.strip():
        raise UsageError("--words is empty; give the owner's own words")
