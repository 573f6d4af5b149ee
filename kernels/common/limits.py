"""Range checks. A bool is no number, a float is no integer, and NaN is in no range."""

from numbers import Integral, Real
from typing import Any


def within(value: object, low: int, high: int) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and low <= int(value) <= high


def real_within(value: Any, low: float, high: float) -> bool:
    is_real = isinstance(value, Real) and not isinstance(value, bool)
    return is_real and bool(low <= value <= high)
