"""Comparing the shape signatures in records. It needs only the standard library."""

import math
from functools import lru_cache

PREFIX = "1:"
DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_"
CELLS = 144
SCALE = 100  # a cell's digit is this times the square root of its share of the surface
ALIKE = 0.1

_VALUES = bytes(DIGITS.find(chr(code)) % 256 for code in range(256))


def distance(first: str, second: str) -> float:
    """0 for the same shape, about 1.4 for shapes with nothing in common.

    It is infinite if either is not a signature of this format, or is of a model that draws nothing.
    """
    one, other = _cells(first), _cells(second)
    return math.dist(one, other) / SCALE if one and other else math.inf


def resembles(first: str, second: str) -> bool:
    return distance(first, second) <= ALIKE


@lru_cache(maxsize=16384)
def _cells(signature: str) -> tuple[int, ...]:
    cells = signature.removeprefix(PREFIX).encode("ascii", "replace").translate(_VALUES)
    whole = signature.startswith(PREFIX) and len(cells) == CELLS and 255 not in cells
    return tuple(cells) if whole else ()
