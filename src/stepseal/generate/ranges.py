"""The builds that try a kit at the ends of its ranges."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from stepseal.generate.values import clamped, knob_values
from stepseal.kit._knobs import range_of

Json = Mapping[str, Any]


@dataclass(frozen=True)
class Trial:
    base: str | None
    changes: dict[str, Any]  # what is being tried
    values: dict[str, Any]  # the same, and the knobs that a choice pushed into another range


def trials(description: Json) -> list[Trial]:
    """Each base as it is, and from each base every knob at each end and every option."""
    found: dict[str, Trial] = {}
    for base in description["bases"] or [None]:
        start = knob_values(description, {"base": base})
        for changes in _changes(description, start):
            # A base is tried untouched: clamping would hide a value that is out of range.
            values = clamped(description, start | changes) if changes else start
            differing = {key: value for key, value in values.items() if value != start[key]}
            found.setdefault(repr((base, differing)), Trial(base, changes, differing))
    return list(found.values())


def _changes(description: Json, start: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield {}
    knobs = {knob["key"]: knob for knob in description["knobs"]}
    for key, knob in knobs.items():
        if "least" not in knob:
            yield from ({key: option} for option in knob.get("options", (False, True)))
            continue
        rows = [{name: option} for name in knob["within"] for option in knobs[name]["options"]]
        for choices in [{}, *rows]:
            yield from (choices | {key: end} for end in range_of(knob, start | choices))
