"""Receipts as a report shows them."""

import contextlib
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import msgspec

from stepseal.errors import UsageError
from stepseal.policy.project import Project
from stepseal.receipts import history, store, timings, verify
from stepseal.receipts.capture_reviews import CaptureReview, is_signed, standing_reviews
from stepseal.receipts.changes import Change
from stepseal.receipts.receipt import DamagedEvidence, Receipt, Speedup, Timing
from stepseal.receipts.refs import commit_named
from stepseal.receipts.trace import read_trace
from stepseal.storage.digests import digest_bytes

_MEDIA_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")


@dataclass(frozen=True)
class CaptureView:
    name: str
    media_type: str  # one of _MEDIA_TYPES, so it is safe in a data: URL
    data: bytes
    frames: int
    digest: str
    review: CaptureReview | None
    signed: bool


class Past(NamedTuple):
    """A claim in one receipt of git's history."""

    commit: str  # empty for a receipt that isn't committed yet
    date: str
    cpu: str
    speedup: Speedup


@dataclass(frozen=True)
class Pairs:
    label: str  # such as "speed compiled at SIZE=512"
    seconds: list[list[float]]  # baseline, candidate
    speedup: dict[str, float]  # median, least and most of baseline / candidate
    min_speedup: float | None
    max_slowdown: float | None
    caveat: str | None = None
    history: Sequence[Past] = ()  # oldest first


class FailedRun(NamedTuple):
    how: str  # failed or was interrupted
    date: str
    problems: list[str]
    logs: str


@dataclass(frozen=True)
class ReceiptView:
    workload: str
    status: str  # as in `ReceiptStatus`
    problem: str | None
    receipt: Receipt | None = None
    captures: list[CaptureView] = field(default_factory=list)
    pairs: list[Pairs] = field(default_factory=list)
    since: str | None = None  # what `changes` are counted from; None if there is no older receipt
    changes: list[Change] = field(default_factory=list)
    failures: list[FailedRun] = field(default_factory=list)  # newest first


def load_receipts(project: Project, against: str | None = None) -> list[ReceiptView]:
    """Every workload's. A stale receipt comes whole; a damaged one comes as its problem alone.

    Results are compared with the receipt at `against`, or else with the one before in git.
    """
    commit = against and commit_named(project.root, against)
    if against and not commit:
        raise UsageError(f"git knows no commit {against!r}; correct it, or fetch it first")
    views = [_view(project, found) for found in verify.receipt_statuses(project)]
    views = [replace(view, failures=_failures(project, view.workload)) for view in views]
    return [_with_history(project, view, against, commit) for view in views]


def load_receipt(project: Project, workload: str) -> ReceiptView:
    """With no history."""
    return _view(project, verify.receipt_status(project, workload))


def _view(project: Project, found: verify.ReceiptStatus) -> ReceiptView:
    name, receipt = found.workload, found.receipt
    if receipt is None:
        return ReceiptView(name, found.status, found.problem)
    evidence = store.Evidence.of(project.root, name)
    try:
        captures = _captures(project, evidence, receipt)
    except DamagedEvidence as error:
        reason = f"{store.FOLDER}/{evidence.trace_path.name} {error}"
        return _view(project, replace(found, status="damaged", reasons=(reason,), receipt=None))
    pairs = [_pairs(receipt, timing) for timing in receipt.measurements.speed]
    return ReceiptView(name, found.status, found.problem, receipt, captures, pairs)


def _with_history(
    project: Project, view: ReceiptView, ref: str | None, commit: str | None
) -> ReceiptView:
    if not (receipt := view.receipt):
        return view
    past = history.committed_receipts(project.root, view.workload)
    if not past or past[-1].receipt.digest != receipt.digest:
        past.append(history.Committed("", receipt.context.date, receipt))
    if not commit and len(past) > 1:
        commit, ref = past[-2].commit, f"the receipt of commit {past[-2].commit[:12]}"
    changes = history.changes_since(project.root, commit, view.workload) if commit else None
    return replace(
        view,
        pairs=[replace(each, history=_claim_in(past, each.label)) for each in view.pairs],
        since=None if changes is None else ref,
        changes=changes or [],
    )


def _claim_in(receipts: list[history.Committed], label: str) -> list[Past]:
    return [
        Past(commit, date, receipt.context.host.cpu, timing.speedup)
        for commit, date, receipt in receipts
        for timing in receipt.measurements.speed
        if timing.label == label
    ]


def _failures(project: Project, workload: str) -> list[FailedRun]:
    """Those that `Workspace.keep_as_failed` has kept in this checkout."""
    found = []
    for file in (project.cache_dir / "failed" / workload).glob("*/problems.txt"):
        with contextlib.suppress(OSError):
            ended = file.stat().st_mtime
            how = "was interrupted" if "-interrupted-" in file.parent.name else "failed"
            date = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(ended))
            problems = file.read_text(encoding="utf-8", errors="replace").splitlines()
            logs = file.parent.relative_to(project.root).as_posix()
            found.append((ended, FailedRun(how, date, problems or [how], logs)))
    return [run for _, run in sorted(found, reverse=True)]


def _captures(project: Project, evidence: store.Evidence, receipt: Receipt) -> list[CaptureView]:
    entries = read_trace(evidence, receipt) if receipt.captures else {}
    reviews, captures = standing_reviews(project.root, receipt), []
    for name, about in receipt.captures.items():
        entry, review = entries.get(f"captures/{name}"), reviews.get(name)
        whole = entry and digest_bytes(entry.data) == about.digest
        if not (entry and whole and about.media_type in _MEDIA_TYPES):
            raise DamagedEvidence(f"lacks the recorded capture {name}")
        signed = bool(review and review.signature and is_signed(project, receipt.workload, review))
        picture = about.media_type, entry.data, about.frames, about.digest
        captures.append(CaptureView(name, *picture, review, signed))
    return captures


def _pairs(receipt: Receipt, timing: Timing) -> Pairs:
    claim = receipt.recorded_workload().entry.speed.get(timing.claim)
    return Pairs(
        timing.label,
        timing.pairs,
        msgspec.structs.asdict(timing.speedup),
        claim.min_speedup if claim else None,
        claim.max_slowdown if claim else None,
        timings.caveat(timing),
    )
