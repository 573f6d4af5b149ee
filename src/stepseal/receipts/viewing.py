"""Receipts as a report shows them."""

from dataclasses import dataclass, field, replace

import msgspec

from stepseal.policy.project import Project
from stepseal.receipts import store, verify
from stepseal.receipts.receipt import DamagedEvidence, Receipt, Timing
from stepseal.receipts.trace import read_trace
from stepseal.storage.digests import digest_bytes

_MEDIA_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")


@dataclass(frozen=True)
class CaptureView:
    name: str
    media_type: str  # one of _MEDIA_TYPES, so it is safe in a data: URL
    data: bytes
    frames: int


@dataclass(frozen=True)
class Pairs:
    label: str  # such as "speed compiled at SIZE=512"
    seconds: list[list[float]]  # baseline, candidate
    speedup: dict[str, float]  # median, least and most of baseline / candidate
    min_speedup: float | None
    max_slowdown: float | None


@dataclass(frozen=True)
class ReceiptView:
    workload: str
    status: str  # current, stale, missing, damaged or orphaned
    problem: str | None
    receipt: Receipt | None = None
    captures: list[CaptureView] = field(default_factory=list)
    pairs: list[Pairs] = field(default_factory=list)


def load_receipts(project: Project) -> list[ReceiptView]:
    """Every workload's. A stale receipt comes whole; a damaged one comes as its problem alone."""
    return [_view(project, found) for found in verify.receipt_statuses(project)]


def load_receipt(project: Project, workload: str) -> ReceiptView:
    return _view(project, verify.receipt_status(project, workload))


def _view(project: Project, found: verify.ReceiptStatus) -> ReceiptView:
    name, receipt = found.workload, found.receipt
    if receipt is None:
        return ReceiptView(name, found.status, found.problem)
    evidence = store.Evidence.of(project.root, name)
    try:
        captures = _captures(evidence, receipt)
    except DamagedEvidence as error:
        reason = f"{store.FOLDER}/{evidence.trace_path.name} {error}"
        return _view(project, replace(found, status="damaged", reasons=(reason,), receipt=None))
    pairs = [_pairs(receipt, timing) for timing in receipt.measurements.speed]
    return ReceiptView(name, found.status, found.problem, receipt, captures, pairs)


def _captures(evidence: store.Evidence, receipt: Receipt) -> list[CaptureView]:
    entries = read_trace(evidence, receipt) if receipt.captures else {}
    captures = []
    for name, about in receipt.captures.items():
        entry = entries.get(f"captures/{name}")
        whole = entry and digest_bytes(entry.data) == about.digest
        if not (entry and whole and about.media_type in _MEDIA_TYPES):
            raise DamagedEvidence(f"lacks the recorded capture {name}")
        captures.append(CaptureView(name, about.media_type, entry.data, about.frames))
    return captures


def _pairs(receipt: Receipt, timing: Timing) -> Pairs:
    claim = receipt.recorded_workload().entry.speed.get(timing.claim)
    return Pairs(
        timing.label,
        timing.pairs,
        msgspec.structs.asdict(timing.speedup),
        claim.min_speedup if claim else None,
        claim.max_slowdown if claim else None,
    )
