"""Steps 13, 14 and 19: records a review, bound to the bytes that they saw, in the history."""

from dataclasses import dataclass
from pathlib import Path

from stepseal.build.entries import entry_for, locked_record, save_record
from stepseal.build.executor import Result
from stepseal.errors import StepsealError, UsageError
from stepseal.gate.freshness import inputs_of, is_drawn, is_reviewed, why_stale
from stepseal.gate.history import (
    describe_rejection,
    is_by_person,
    may_lift,
    past_reviews,
    rejections,
    unanswered_rejections,
)
from stepseal.gate.reviewers import (
    is_signed,
    namespace_of,
    statement_of,
    why_review_falls_short,
    why_unsigned,
)
from stepseal.gate.verdict import command, with_fix
from stepseal.pipeline import SEALED, STEPS
from stepseal.pipeline.facts import Facts
from stepseal.pipeline.step import DoneBy, Step
from stepseal.records.entry import Entry, Json, stamped
from stepseal.records.history import History, content_of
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
    seen_history: str | None = None  # likewise, the version of its history
    named: bool = True  # False for one of many passed together, which lifts no rejection
    accept_losses: bool = False
    key: Path | None = None  # an SSH key to sign with

    @property
    def is_agents(self) -> bool:
        return self.agent or folded(self.by.strip()) == AGENT_LABEL

    def __post_init__(self) -> None:
        if not self.by.strip():
            raise UsageError("--by is empty; say who looked")
        try:
            (self.by + self.note).encode()
        except UnicodeEncodeError:
            raise UsageError("the name or note is not valid text; type it again") from None


def review(facts: Facts, step: Step, given: Review) -> list[Entry]:
    """Record a read, a comparison or an approval, or the rejection of one.

    Gives the rejections that this answers, for the reader to be shown.
    """
    record, is_approval = facts.record, step.done_by is DoneBy.OWNER
    require_sealed(facts)
    if given.seen not in (None, (record.subject, record.manifest)):
        raise StepsealError("it has changed since it was shown; look at it again")
    if given.seen_history not in (None, facts.history.version):
        raise StepsealError(_reviewed_meanwhile(facts))
    if given.rejected and not given.note.strip():
        raise UsageError("a rejection needs a note; say what is wrong")
    agent = given.is_agents
    numbers: Json = {}
    if is_approval:
        _check_approver(facts, given, agent)
    elif step.needs_reader(facts):
        numbers = _picture_numbers(step, facts)
        if not given.rejected:
            numbers = step.reviewed_numbers(facts, numbers, given.accept_losses)
    result = Result.of(numbers)
    if given.rejected:
        result.failures.append(f"rejected by {given.by}: {given.note}")
    words = {"words" if is_approval else "note": given.note} if given.note else {}
    inputs = inputs_of(step, facts)
    entry = entry_for(step, facts, inputs, result, by=given.by, agent=agent, **words)
    entry["content"] = content_of(record)
    answered = [] if given.rejected else unanswered_rejections(facts)
    if not given.rejected and (lifts := _lifted_by(entry, facts, given)):
        entry["lifts"] = lifts
    if given.key:
        entry = _signed(entry, facts, given.key)
    # A review that wouldn't count must not take the place of one that does. Anybody may reject.
    if not given.rejected and (reason := why_review_falls_short(step, entry, facts)):
        raise StepsealError(reason)
    _add(facts, entry, given)
    return [rejection for rejection in answered if rejection["number"] == step.number]


def require_sealed(facts: Facts) -> None:
    """Nobody can review or mark a build that is not of today's sources."""
    for step in SEALED:
        if stale := why_stale(step, facts):
            raise StepsealError(f"{step.label} comes first: {with_fix(step, stale, facts)}")


def _picture_numbers(step: Step, facts: Facts) -> Json:
    if is_drawn(step, facts):
        return facts.record.drawn[step.number]["numbers"]
    # `build` draws nothing for bytes that somebody has reviewed, though `sheets` still does.
    if is_reviewed(step, facts):
        return facts.record.steps[step.number]["numbers"]
    build = command("build {}", facts.model.name)
    raise StepsealError(f"there is no picture of these bytes to read; run `{build}`")


def _lifted_by(entry: Entry, facts: Facts, given: Review) -> list[str]:
    """The digests of the rejections that a pass lifts. It is refused if one would still hold."""
    step, lifts = STEPS[entry["number"]], []
    for rejection in rejections(facts):
        rejected = STEPS[rejection["number"]]
        if rejected is not step and step.done_by is not DoneBy.OWNER:
            continue
        poses_as_person = is_by_person(rejection) and _is_known_agent(given.by, facts)
        if given.named and may_lift(entry, rejection) and not poses_as_person:
            lifts.append(rejection["digest"])
            continue
        who = "a person" if is_by_person(rejection) else "a reader"
        lift = command(rejected.next_command, facts.model.name)
        raise StepsealError(
            f"{describe_rejection(rejection)}; fix the model, or {who} must look at it by itself "
            f"and run `{lift}`"
        )
    return lifts


def _add(facts: Facts, entry: Entry, given: Review) -> None:
    number, seen = entry["number"], facts.record
    with locked_record(facts.project, facts.model.name) as record:
        if (record.subject, record.manifest) != (seen.subject, seen.manifest):
            raise StepsealError(f"{seen.model} was rebuilt meanwhile; run the command again")
        must_be_current = given.seen_history or not given.rejected
        if must_be_current and record.reviews != facts.history.reviews:
            raise StepsealError(f"{seen.model} was reviewed meanwhile; run the command again")
        latest = record.reviews[-1] if record.reviews else None
        # The same words twice running, on one day, are one review.
        if not (latest and latest == stamped(entry | {"turn": latest.get("turn")})):
            latest = stamped(entry | {"turn": History(record.reviews, []).next_turn})
            record.reviews.append(latest)
        record.steps[number] = latest
        save_record(facts.project, record)
    facts.record = record
    facts.history = facts.history._replace(reviews=record.reviews)


def _reviewed_meanwhile(facts: Facts) -> str:
    news = "".join(f" ({each.line})" for each in list(past_reviews(facts))[-1:])
    return f"its reviews have changed since it was shown{news}; look at it again"


def _is_known_agent(who: str, facts: Facts) -> bool:
    """By that name's latest review, so a person who once pasted --agent is not barred for good."""
    was_agent = {folded(each["by"].strip()): each.get("agent") for each in facts.history.reviews}
    return bool(was_agent.get(folded(who.strip())))


def _signed(entry: Entry, facts: Facts, key: Path) -> Entry:
    from stepseal.gate.signatures import sign

    signature = sign(statement_of(facts.model.name, entry), namespace_of(entry), key)
    entry["signature"] = signature
    if not is_signed(entry, facts):
        raise StepsealError(why_unsigned(entry, facts))
    return entry


def _check_approver(facts: Facts, given: Review, agent: bool) -> None:
    if agent or _is_known_agent(given.by, facts):
        raise StepsealError(f"{given.by} is an agent, and approval is a person's; ask the owner")
    if not given.note.strip():
        raise UsageError("--words is empty; give the owner's own words")
