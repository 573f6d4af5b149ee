"""What a model's history of reviews means today: which rejections hold, and what to show."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from stepseal.errors import StepsealError
from stepseal.gate.reviewers import is_signed, why_review_falls_short
from stepseal.pipeline import STEPS
from stepseal.pipeline.facts import Facts, Snapshot, Stale, State
from stepseal.pipeline.step import DoneBy, Step
from stepseal.records.entry import FAILED, Entry
from stepseal.records.history import in_order, left_behind, saw_these_bytes
from stepseal.storage.text import one_line

_left_behind: "WeakKeyDictionary[Snapshot, list[list[Entry]]]" = WeakKeyDictionary()


class PastReview(NamedTuple):
    step: int
    action: str  # read, compared, approved or rejected
    by: str
    agent: bool
    signed: bool
    date: str
    words: str  # the note, or the owner's words
    subject: str  # the bytes that they saw
    current: bool  # whether those are today's bytes
    lifted_by: str | None
    unanswered: bool  # a rejection that the next reader must be shown

    @property
    def caveats(self) -> list[str]:
        return [
            *["an agent"] * self.agent,
            "signed" if self.signed else "unsigned",
            *[f"other files, {self.subject[:12]}"] * (not self.current),
            *[f"lifted by {self.lifted_by}"] * bool(self.lifted_by),
        ]

    @property
    def line(self) -> str:
        said = f": {self.words}" if self.words else ""
        who = f"{self.action} by {self.by} ({', '.join(self.caveats)})"
        return one_line(f"{who} on {self.date}{said}")

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"caveats": self.caveats}


def is_by_person(review: Entry) -> bool:
    return review.get("agent") is False


def reviews_of(facts: Facts) -> list[Entry]:
    """Its history, and that of an earlier name under which today's bytes were rejected."""
    own, snapshot = facts.history.reviews, facts.snapshot
    if facts.stands_alone:
        return own
    if snapshot not in _left_behind:
        with snapshot.files.for_every_model():
            _left_behind[snapshot] = left_behind(facts.project.models, snapshot.files)
    inherited = [
        review
        for earlier in _left_behind[snapshot]
        if any(each["status"] == FAILED and saw_these_bytes(each, facts.record) for each in earlier)
        for review in earlier
    ]
    return [*(each for each in in_order(inherited) if each not in own), *own]


def rejections(facts: Facts) -> list[Entry]:
    """Those of today's bytes that nobody has lifted."""
    return [
        review
        for review in reviews_of(facts)
        if review["status"] == FAILED
        and saw_these_bytes(review, facts.record)
        and not lifter_of(review, facts)
    ]


def unanswered_rejections(facts: Facts) -> list[Entry]:
    """Those that hold, and those of other bytes whose step nobody has passed since."""
    waiting: list[Entry] = []
    for review in reviews_of(facts):
        if review["status"] == FAILED:
            waiting.append(review)
        else:
            waiting = [each for each in waiting if each["number"] != review["number"]]
    holding = rejections(facts)
    return [each for each in reviews_of(facts) if each in holding or each in waiting]


def why_rejected(step: Step, facts: Facts) -> Stale | None:
    if not step.is_review:
        return None
    if holding := [each for each in rejections(facts) if each["number"] == step.number]:
        return Stale(" | ".join(map(describe_rejection, holding)), State.FAILED, has_fix=True)
    for path in facts.history.unreadable if step.needs_reader(facts) else ():
        reason = f"the rejection in {path} can't be read; a person must restore it from git"
        return Stale(reason, State.FAILED, has_fix=True)
    return None


def describe_rejection(review: Entry) -> str:
    return one_line(f"rejected by {review['by']}: {_words(review)}")


def past_reviews(facts: Facts) -> Iterator[PastReview]:
    unanswered = unanswered_rejections(facts)
    for review in reviews_of(facts):
        rejected = review["status"] == FAILED
        lifter = lifter_of(review, facts) if rejected else None
        yield PastReview(
            step=review["number"],
            action="rejected" if rejected else STEPS[review["number"]].past_tense,
            by=review["by"],
            agent=not is_by_person(review),
            signed=shows_as_signed(review, facts),
            date=review["date"],
            words=_words(review),
            subject=review["subject"],
            current=saw_these_bytes(review, facts.record),
            lifted_by=lifter["by"] if lifter else None,
            unanswered=review in unanswered,
        )


def shows_as_signed(review: Entry, facts: Facts) -> bool:
    try:
        return is_signed(review, facts)
    except StepsealError:
        return False  # where a signature is required, the step's reason says why it is unchecked


def may_lift(review: Entry, rejection: Entry) -> bool:
    same_step = review["number"] == rejection["number"]
    return same_step and (is_by_person(review) or not is_by_person(rejection))


def needs_person(step: Step, facts: Facts) -> bool:
    """Whether no agent may pass the step as things stand."""
    if step.done_by is DoneBy.OWNER or step.number in facts.project.reviews.by_person:
        return True
    return any(each["number"] == step.number and is_by_person(each) for each in rejections(facts))


def lifter_of(rejection: Entry, facts: Facts) -> Entry | None:
    """A review lifts only what it names, so one merged in from another branch lifts nothing."""
    step = STEPS[rejection["number"]]
    for review in reviews_of(facts):
        names_it = rejection["digest"] in review.get("lifts", ())
        counts = names_it and review["status"] != FAILED and may_lift(review, rejection)
        if counts and not why_review_falls_short(step, review, facts):
            return review
    return None


def _words(review: Entry) -> str:
    return review.get("note") or review.get("words") or ""
