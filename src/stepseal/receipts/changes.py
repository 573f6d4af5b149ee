"""Which results differ between two receipts, or between a receipt and a new run."""

import contextlib
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from stepseal.receipts import values
from stepseal.receipts.receipt import ArmResults, CaseResults, DamagedEvidence, Results
from stepseal.receipts.store import Evidence
from stepseal.receipts.trace import TraceEntry, read_trace
from stepseal.storage.text import one_line
from stepseal.wording import shortened

_MOST_FIELDS = 20  # of one result
_MOST_LINES = 40


class Change(NamedTuple):
    result: str  # such as "case SEED=1"
    field: str | None  # None when it is the whole result
    before: str
    after: str

    def __str__(self) -> str:
        what = f"{self.result}: {self.field}" if self.field else self.result
        return one_line(f"{what} was {self.before} and is now {self.after}")


class Side(NamedTuple):
    results: Results
    # The bytes of a result that is too large for a receipt, by its digest. None if they are gone.
    large: Callable[[str], bytes | None]


def side_with_trace(results: Results, trace: Callable[[], dict[str, TraceEntry]]) -> Side:
    """The trace is read only if a large result differs."""

    @cache
    def entries() -> dict[str, TraceEntry]:
        with contextlib.suppress(DamagedEvidence):
            return trace()
        return {}

    def large(digest: str) -> bytes | None:
        entry = entries().get(f"results/{digest}.json")
        return entry.data if entry else None

    return Side(results, large)


def stored_side(evidence: Evidence) -> Side | None:
    """None if there is no whole receipt."""
    try:
        receipt = evidence.receipt()
    except DamagedEvidence:
        return None
    return side_with_trace(receipt.results, lambda: read_trace(evidence, receipt))


def changed_results(old: Side, new: Side) -> list[Change]:
    before, after = old.results.by_label(), new.results.by_label()
    changes: list[Change] = []
    for label in {**after, **before}:
        if label not in before:
            changes.append(Change(label, None, "absent", "recorded"))
        elif label not in after:
            changes.append(Change(label, None, "recorded", "absent"))
        elif before[label].digest != after[label].digest:
            digests = (f"digest {side[label].digest[:12]}" for side in (before, after))
            fields = _fields(label, _values(old, before[label]), _values(new, after[label]))
            changes += list(fields) or [Change(label, None, *digests)]
    return changes


def change_lines(changes: list[Change]) -> list[str]:
    return shortened((f"changed: {each}" for each in changes), _MOST_LINES)


def _fields(label: str, then: Any, now: Any) -> Iterator[Change]:
    if then is not None and now is not None:
        found = values.differences(then, now)
        yield from (Change(label, *each) for each in islice(found, _MOST_FIELDS))
        if more := sum(1 for _ in found):
            yield Change(label, f"the rest ({more:,} more fields)", "as recorded", "different")


def _values(side: Side, entry: CaseResults | ArmResults) -> Any:
    if entry.values is None and (data := side.large(entry.digest)):
        with contextlib.suppress(ValueError):
            return values.portable(values.parse_object(data[: 8 << 20]))
    return entry.values
