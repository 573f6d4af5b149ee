"""Knobs: the values of a kit that a spec may set."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Within = Mapping[str, Mapping[str, tuple[float, float]]]
Json = Mapping[str, Any]

_NUMBERS = {"num": "number", "whole": "whole number", "seed": "whole number"}


@dataclass(frozen=True)
class Knob:
    facts: Json


def num(
    key: str,
    least: float,
    most: float,
    step: float | None = None,
    default: float | None = None,
    group: str = "",
    help: str = "",
    within: Within | None = None,
) -> Knob:
    """A number. `within={choice: {option: (least, most)}}` gives an option a range of its own."""
    if step is None and _is_number(least) and _is_number(most):
        step = float(f"{(most - least) / 100:.1g}") or 1
    return _ranged("num", key, (least, most), default, step, group, help, within)


def whole(
    key: str,
    least: int,
    most: int,
    step: int = 1,
    default: int | None = None,
    group: str = "",
    help: str = "",
    within: Within | None = None,
) -> Knob:
    """A whole number."""
    return _ranged("whole", key, (least, most), default, step, group, help, within)


def seed(
    key: str = "seed",
    least: int = 0,
    most: int = 999_999,
    step: int = 1,
    default: int | None = None,
    group: str = "",
    help: str = "",
    within: Within | None = None,
) -> Knob:
    """A whole number whose neighbours look nothing like it."""
    if default is None and _is_number(least) and _is_number(most):
        default = min(max(1, least), most)
    return _ranged("seed", key, (least, most), default, step, group, help, within)


def choice(
    key: str, options: Sequence[str], default: str | None = None, group: str = "", help: str = ""
) -> Knob:
    """One of some words; by default the first."""
    words = [] if isinstance(options, str) else list(options)
    if not words or not all(isinstance(word, str) for word in words):
        raise ValueError(f"the options of {key} must be a list of words")
    default = words[0] if default is None else default
    return _knob("choice", key, default, group, help, options=words)


def switch(key: str, default: bool = False, group: str = "", help: str = "") -> Knob:
    """On or off."""
    return _knob("switch", key, default, group, help)


def range_of(knob: Json, values: Json) -> tuple[float, float]:
    """A knob's range under the choices in `values`. Where several rows apply, all must hold."""
    rows = list(_rows(knob, values).values()) or [(knob["least"], knob["most"])]
    return max(row[0] for row in rows), min(row[1] for row in rows)


def fault_of(knob: Json, values: Json, *, ranges: bool = True) -> str | None:
    kind, value = knob["kind"], values[knob["key"]]
    if kind == "choice":
        fits, wanted = value in knob["options"], f"one of {', '.join(knob['options'])}"
    elif kind == "switch":
        fits, wanted = isinstance(value, bool), "true or false"
    else:
        least, most = range_of(knob, values)
        fits = _is_number(value, whole=kind != "num") and (not ranges or least <= value <= most)
        wanted = f"a {_NUMBERS[kind]} from {least} to {most}"
        if rows := _rows(knob, values):
            wanted += f" when {' and '.join(rows)}"
    if fits:
        return None
    shown = json.dumps(value, default=repr, ensure_ascii=False)[:60]
    return f"{knob['key']} is {shown}, and must be {wanted}"


def _rows(knob: Json, values: Json) -> dict[str, Sequence[float]]:
    return {
        f"{key} is {option}": row
        for key, rows in knob.get("within", {}).items()
        for option, row in rows.items()
        if values.get(key) == option
    }


def _is_number(value: Any, *, whole: bool = False) -> bool:
    if isinstance(value, float):
        return math.isfinite(value) and (not whole or value.is_integer())
    return type(value) is int


def _ranged(
    kind: str,
    key: str,
    span: tuple[float, float],
    default: float | None,
    step: float | None,
    group: str,
    help: str,
    within: Within | None,
) -> Knob:
    try:
        table = {by: {o: list(r) for o, r in rows.items()} for by, rows in (within or {}).items()}
    except (AttributeError, TypeError):
        raise ValueError(f"give {key} within={{choice: {{option: (least, most)}}}}") from None
    for row in [list(span), *(row for rows in table.values() for row in rows.values())]:
        numbers = len(row) == 2 and all(_is_number(end, whole=kind != "num") for end in row)
        if not numbers or row[0] > row[1]:
            raise ValueError(f"{key} has the range {row}; give its least, then its most")
    if default is None:
        raise ValueError(f"{key} has no default; write {kind}(key, least, most, step, default)")
    if step is None or not _is_number(step, whole=kind != "num") or step <= 0:
        raise ValueError(f"the step of {key} must be a {_NUMBERS[kind]} above 0")
    facts = {"least": span[0], "most": span[1], "step": step, "within": table}
    return _knob(kind, key, default, group, help, **facts)


def _knob(kind: str, key: str, default: Any, group: str, help: str, **more: Any) -> Knob:
    if not isinstance(key, str) or not all(key.split(".")):
        raise ValueError(f"{key!r} is not a key; give a path such as size.0 or eyes.open")
    facts = {"key": key, "kind": kind, "default": default, "group": str(group), "help": str(help)}
    if fault := fault_of(facts | more, {key: default}):
        raise ValueError(f"the default of {fault}")
    return Knob(facts | more)
