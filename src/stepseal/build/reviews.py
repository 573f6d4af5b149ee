"""Steps 13, 14 and 19: somebody's word, bound to the bytes that they saw."""

from dataclasses import dataclass
from pathlib import Path

from stepseal.build.entries import add_entry, entry_for, plain_result
from stepseal.errors import StepsealError, UsageError
from stepseal.gate.facts import Facts
from stepseal.gate.freshness import is_drawn, machine_work, needs_a_reader
from stepseal.gate.inputs import inputs_of
from stepseal.gate.reviewers import (
    is_signed,
    namespace_of,
    statement_of,
    why_unsigned,
    why_word_falls_short,
)
from stepseal.gate.table import BUILD_ORDER, LAST_SEALED, PICTURED, STEPS
from stepseal.gate.verdict import command
from stepseal.pipeline.names import step_label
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


def review(facts: Facts, number: int, word: Review) -> None:
    """Record a read (13), a comparison (14) or an approval (19), or the rejection of one."""
    step, record = STEPS[number], facts.record
    require_sealed(facts)
    if word.seen not in (None, (record.subject, record.manifest)):
        raise StepsealError("it has changed since it was shown; look at it again")
    agent = word.agent or folded(word.by.strip()) == AGENT_LABEL
    numbers = {}
    if number == 19:
        _check_approver(facts, word, agent)
    elif number in PICTURED and needs_a_reader(step, facts):
        if not is_drawn(step, facts):
            build = command("build {}", facts.model.name)
            raise StepsealError(f"there is no picture of these bytes to read; run `{build}`")
        numbers = record.drawn[number]["numbers"]
    result = plain_result(numbers)
    if word.rejected:
        result.failures.append(f"rejected by {word.by}: {word.note}")
    words = {"words" if number == 19 else "note": word.note} if word.note else {}
    inputs = inputs_of(step, facts)
    entry = entry_for(step, facts, inputs, result, by=word.by, agent=agent, **words)
    if word.key:
        entry = _signed(entry, facts, word.key)
    # A word that wouldn't count must not take the place of one that does. Anybody may reject.
    if not word.rejected and (reason := why_word_falls_short(entry, facts)):
        raise StepsealError(reason)
    add_entry(facts, entry)


def require_sealed(facts: Facts) -> None:
    """Nobody can vouch for a build that is not of today's sources."""
    for number in BUILD_ORDER[:LAST_SEALED]:
        if reason := machine_work(STEPS[number], facts):
            fix = "" if "; " in reason else f"; run `{command('build {}', facts.model.name)}`"
            raise StepsealError(f"{step_label(number)} comes first: {reason}{fix}")


def _signed(entry: Entry, facts: Facts, key: Path) -> Entry:
    from stepseal.gate.signatures import sign

    signature = sign(statement_of(facts.model.name, entry), namespace_of(entry), key)
    entry = entry | {"signature": signature}
    if not is_signed(entry, facts):
        raise StepsealError(why_unsigned(entry, facts))
    return entry


def _check_approver(facts: Facts, word: Review, agent: bool) -> None:
    agents = {
        folded(str(entry.get("by")).strip())
        for entry in facts.record.steps.values()
        if entry.get("agent")
    }
    if agent or folded(word.by.strip()) in agents:
        raise StepsealError(f"{word.by} is an agent, and approval is a person's; ask the owner")
    if not word.note.strip():
        raise UsageError("--words is empty; give the owner's own words")
