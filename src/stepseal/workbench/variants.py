"""Seeded variants of a set of values, bunched toward them by a triangle distribution."""

import math
import random
from collections.abc import Mapping
from typing import Any

from stepseal.errors import StepsealError
from stepseal.kit._knobs import range_of

Json = Mapping[str, Any]

LOCKED = "locked"


def draw_variants(
    description: Json, start: Json, *, count: int, seed: int, percent: float, ranges: Json
) -> list[dict[str, Any]]:
    """`ranges` gives a knob "locked", a least and a most, or the options that it may take.

    Any other number moves by up to `percent` of its range either way. Any other choice stays.
    An option that would push a number off its lock, or out of its range, is not drawn.
    """
    knobs = {knob["key"]: knob for knob in description["knobs"]}
    for key, given in ranges.items():
        _check_range(knobs, key, given)
    # Choices go first, because they decide the ranges of numbers.
    ordered = sorted(knobs.values(), key=lambda knob: "least" in knob)
    variants = []
    for index in range(count):
        values = dict(start)
        for knob in ordered:
            # Dice for each knob, so that locking one leaves the draws of the others alone.
            key = knob["key"]
            dice, given = random.Random(f"{seed} {index} {key}"), ranges.get(key)
            if "least" in knob:
                values[key] = _number(knob, values, given, percent, dice)
            elif given not in (None, LOCKED):
                options = [
                    each
                    for each in given
                    if not _blocker(knobs, start, ranges, values | {key: each})
                ]
                if not options:
                    raise StepsealError(_why_not(knobs, start, ranges, values, key, given[0]))
                values[key] = options[int(dice.random() * len(options))]
        variants.append(values)
    return variants


def options_left_out(description: Json, start: Json, ranges: Json) -> list[str]:
    knobs = {knob["key"]: knob for knob in description["knobs"]}
    return [
        f"{_why_not(knobs, start, ranges, start, key, option)}."
        for key, given in ranges.items()
        if given != LOCKED and "least" not in knobs[key]
        for option in given
        if _blocker(knobs, start, ranges, {**start, key: option})
    ]


def _blocker(knobs: Json, start: Json, ranges: Json, choices: Json) -> str | None:
    """A number whose lock or range holds at the start, and can't under these choices."""

    def holds(key: str, values: Json) -> bool:
        least, most = range_of(knobs[key], values)
        low, high = (start[key], start[key]) if ranges[key] == LOCKED else ranges[key]
        return low <= most and least <= high

    numbers = (key for key in ranges if "least" in knobs[key])
    return next((key for key in numbers if holds(key, start) and not holds(key, choices)), None)


def _why_not(knobs: Json, start: Json, ranges: Json, values: Json, key: str, option: Any) -> str:
    number = _blocker(knobs, start, ranges, {**values, key: option})
    limit = "lock" if ranges[str(number)] == LOCKED else "range"
    return f"{key} can't be {option}, which would move {number}; take away that {limit} to draw it"


def _number(knob: Json, values: Json, given: Any, percent: float, dice: random.Random) -> float:
    least, most = range_of(knob, values)
    value = _between(values[knob["key"]], least, most)
    if given == LOCKED:
        return value
    reach = (most - least) * percent / 100
    low, high = (_between(end, least, most) for end in given or (value - reach, value + reach))
    peak, step = _between(value, low, high), knob["step"]
    if knob["kind"] != "num":
        peak = _between(round(peak), least, most)
    # Whole steps from the peak, and never past either end.
    fewest, furthest = (
        math.ceil((low - peak) / step - 1e-9),
        math.floor((high - peak) / step + 1e-9),
    )
    steps = _between(round((dice.triangular(low, high, peak) - peak) / step), fewest, furthest)
    drawn = _between(float(f"{peak + steps * step:.12g}"), least, most)
    return drawn if knob["kind"] == "num" else round(drawn)


def _between(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def _check_range(knobs: Json, key: str, given: Any) -> None:
    if key not in knobs:
        raise StepsealError(f"the kit has no knob {key}; take away its range")
    if given == LOCKED:
        return
    if "least" in knobs[key]:
        numbers = len(given) == 2 and all(type(end) in (int, float) for end in given)
        if not numbers or given[0] > given[1]:
            raise StepsealError(f"the range of {key} must be its least, then its most")
    else:
        options = knobs[key].get("options", [False, True])
        if not given or any(option not in options for option in given):
            raise StepsealError(f"{key} can be drawn only from one or more of its own options")
