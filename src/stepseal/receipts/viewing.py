"""Receipts as a report shows them."""

from dataclasses import dataclass, field, replace
from typing import Any

from stepseal.policy.project import Project
from stepseal.receipts import plan, store, verify
from stepseal.receipts.receipt import DamagedEvidence, Receipt, workload_of
from stepseal.receipts.trace import read_trace
from stepseal.storage.digests import digest_bytes

_MEDIA_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")


@dataclass(frozen=True)
class Capture:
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
    captures: list[Capture] = field(default_factory=list)
    pairs: list[Pairs] = field(default_factory=list)


def load_receipts(project: Project) -> list[ReceiptView]:
    """Every workload's. A stale receipt comes whole; a damaged one comes as its problem alone."""
    return [_view(project, standing) for standing in verify.standings(project)]


def load_receipt(project: Project, workload: str) -> ReceiptView:
    return _view(project, verify.standing(project, workload))


def _view(project: Project, standing: verify.Standing) -> ReceiptView:
    name, receipt = standing.workload, standing.receipt
    if receipt is None:
        return ReceiptView(name, standing.status, standing.problem)
    evidence = store.Evidence.of(project.root, name)
    try:
        captures = _captures(evidence, receipt)
    except DamagedEvidence as error:
        reason = f"{store.FOLDER}/{evidence.trace_path.name} {error}"
        return _view(project, replace(standing, status="damaged", reasons=(reason,), receipt=None))
    pairs = [_pairs(receipt, timing) for timing in receipt["measurements"]["speed"]]
    return ReceiptView(name, standing.status, standing.problem, receipt, captures, pairs)


def _captures(evidence: store.Evidence, receipt: Receipt) -> list[Capture]:
    entries = read_trace(evidence, receipt) if receipt["captures"] else {}
    captures = []
    for name, about in receipt["captures"].items():
        entry = entries.get(f"captures/{name}")
        whole = entry and digest_bytes(entry.data) == about["digest"]
        if not (entry and whole and about["media_type"] in _MEDIA_TYPES):
            raise DamagedEvidence(f"lacks the recorded capture {name}")
        captures.append(Capture(name, about["media_type"], entry.data, about["frames"]))
    return captures


def _pairs(receipt: Receipt, timing: dict[str, Any]) -> Pairs:
    bounds = workload_of(receipt).parameters.get("speed", {}).get(timing["claim"], {})
    return Pairs(
        plan.claim_label(timing["claim"], timing["size"]),
        timing["pairs"],
        timing["speedup"],
        bounds.get("min_speedup"),
        bounds.get("max_slowdown"),
    )
