"""Maths made only of + - * / and sqrt, which IEEE 754 rounds alike everywhere.

The C library's sin, cos and pow differ between CPUs, and the built-in sum() of floats changed in
Python 3.12, so none of them is used anywhere in this package.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

Point = Sequence[float]
Quaternion = tuple[float, float, float, float]
T = TypeVar("T")

_RADIANS = math.pi / 180
_MASK = (1 << 64) - 1
_GOLDEN = 0x9E3779B97F4A7C15
_new = tuple.__new__


def sin(degrees: float) -> float:
    turn = abs(degrees) % 360.0
    sign = -1.0 if (degrees < 0) != (turn > 180) else 1.0
    turn %= 180.0
    turn = min(turn, 180 - turn)
    if turn <= 45:
        return sign * turn * _RADIANS * _series(turn * _RADIANS, 17)
    return sign * _series((90 - turn) * _RADIANS, 16)


def cos(degrees: float) -> float:
    return sin(90 - abs(degrees) % 360.0)


def _series(x: float, last: int) -> float:
    """Taylor's series for cos x (an even `last`) or sin x / x; good to 1e-17 up to 45 degrees."""
    total, square = 1.0, x * x
    for n in range(last, 1, -2):
        total = 1 - total * square / (n * (n - 1))
    return total


def lerp(start: float, end: float, share: float) -> float:
    return start + (end - start) * share


class Vec(NamedTuple):
    """A point or a direction. Wherever one is wanted, any three numbers will do."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0

    def __add__(self, other: Point) -> Vec:  # type: ignore[override]
        return _new(Vec, (self[0] + other[0], self[1] + other[1], self[2] + other[2]))

    def __radd__(self, other: Point) -> Vec:
        return self + other

    def __sub__(self, other: Point) -> Vec:
        return _new(Vec, (self[0] - other[0], self[1] - other[1], self[2] - other[2]))

    def __rsub__(self, other: Point) -> Vec:
        return -self + other

    def __mul__(self, factor: float) -> Vec:  # type: ignore[override]
        return _new(Vec, (self[0] * factor, self[1] * factor, self[2] * factor))

    def __rmul__(self, factor: float) -> Vec:  # type: ignore[override]
        return self * factor

    def __truediv__(self, divisor: float) -> Vec:
        return _new(Vec, (self[0] / divisor, self[1] / divisor, self[2] / divisor))

    def __neg__(self) -> Vec:
        return self * -1.0

    def dot(self, other: Point) -> float:
        return self[0] * other[0] + self[1] * other[1] + self[2] * other[2]

    def cross(self, other: Point) -> Vec:
        (x, y, z), (u, v, w) = self, other
        return _new(Vec, (y * w - z * v, z * u - x * w, x * v - y * u))

    def length(self) -> float:
        return math.sqrt(self.dot(self))

    def unit(self) -> Vec:
        """Of length 1; a zero vector stays zero."""
        return self / (self.length() or 1.0)

    def towards(self, other: Point, share: float) -> Vec:
        return self + (other - self) * share

    def turned(self, x: float = 0, y: float = 0, z: float = 0) -> Vec:
        """About the X axis, then Y, then Z; anticlockwise, seen from each axis's tip."""
        return rotated(self, quaternion((x, y, z)))


def quaternion(turn: Point) -> Quaternion:
    (sx, cx), (sy, cy), (sz, cz) = ((sin(angle / 2), cos(angle / 2)) for angle in turn)
    return (
        sx * cy * cz - cx * sy * sz,
        cx * sy * cz + sx * cy * sz,
        cx * cy * sz - sx * sy * cz,
        cx * cy * cz + sx * sy * sz,
    )


def rotated(point: Vec, rotation: Quaternion) -> Vec:
    axis = _new(Vec, rotation[:3])
    twice = axis.cross(point) * 2
    return point + twice * rotation[3] + axis.cross(twice)


def _scramble(state: int) -> int:
    """The output function of SplitMix64 (Steele, Lea and Flood, 2014)."""
    state &= _MASK
    state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 & _MASK
    state = (state ^ state >> 27) * 0x94D049BB133111EB & _MASK
    return state ^ state >> 31


class Random:
    """Seeded draws that no version of Python will change."""

    def __init__(self, seed: int) -> None:
        self._state = _scramble(int(seed))

    def uniform(self, least: float = 0.0, most: float = 1.0) -> float:
        self._state += _GOLDEN
        return lerp(least, most, (_scramble(self._state) >> 11) / (1 << 53))

    def whole(self, least: int, most: int) -> int:
        """Both ends can be drawn."""
        return least + int(self.uniform() * (most - least + 1))

    def choice(self, options: Sequence[T]) -> T:
        return options[self.whole(0, len(options) - 1)]

    def direction(self) -> Vec:
        height, turn = self.uniform(-1, 1), self.uniform(0, 360)
        radius = math.sqrt(1 - height * height)
        return Vec(radius * cos(turn), height, radius * sin(turn))


def noise(point: Point, seed: int = 0) -> float:
    """Smooth noise from -1 to 1, with features about one unit across."""
    cell = [math.floor(value) for value in point]
    start = _scramble(int(seed) + _GOLDEN)
    values = [
        (_scramble(start + x * _GOLDEN + y * 0xC2B2AE3D27D4EB4F + z * 0x165667B19E3779F9) >> 11)
        / (1 << 52)
        for z in (cell[2], cell[2] + 1)
        for y in (cell[1], cell[1] + 1)
        for x in (cell[0], cell[0] + 1)
    ]
    for value, corner in zip(point, cell, strict=True):
        share = value - corner
        eased = share * share * (3 - 2 * share)
        values = [lerp(values[i], values[i + 1], eased) for i in range(0, len(values), 2)]
    return values[0] - 1
