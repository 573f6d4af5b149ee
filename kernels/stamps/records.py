"""The stamp vocabulary: requests, resolved records, their limits and their errors.

Every length is a whole number of micrometres. All values are immutable and check themselves when
made, so a refusal leaves nothing half changed.
"""

import re
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

METRE = 1_000_000
VOCABULARY = 1
KINDS = ("carveEllipsoid", "carveArch", "fillPillar", "fillDais")
STRATES = 2
MAX_SEED = 2**53 - 1  # the largest integer that every JSON reader keeps exact
MAX_STAMPS = 1024
MAX_COORDINATE = 1000 * METRE
# Density is clamped at 1 m, so a surface further off changes nothing. The rest covers rounding.
SUPPORT = METRE + 1000

Vector = tuple[int, int, int]


class Error(IntEnum):
    SEED = 1
    ID = 2
    KIND = 3
    STRATE = 4
    RANGE = 5
    CAPACITY = 6
    PLACEMENT = 7
    DOCUMENT = 8
    VIEW = 9


class Refused(ValueError):
    def __init__(self, error: Error, reason: str) -> None:
        super().__init__(error, reason)
        self.error, self.reason = error, reason

    def __str__(self) -> str:
        return f"error {self.error:d} ({self.error.name}): {self.reason}"


def check_integer(name: str, value: object, low: int, high: int, error: Error) -> None:
    if type(value) is not int or not low <= value <= high:
        raise Refused(error, f"{name} must be an integer from {low} to {high}, not {value!r}")


def _check_vector(name: str, value: object, low: int, high: int) -> None:
    if not isinstance(value, tuple) or len(value) != 3:
        raise Refused(Error.RANGE, f"{name} must be a tuple of three integers, not {value!r}")
    for part in value:
        check_integer(f"each part of {name}", part, low, high, Error.RANGE)


class Box(NamedTuple):
    """Both corners are inside it."""

    low: Vector
    high: Vector

    @classmethod
    def around(cls, centre: Vector, half: Vector) -> "Box":
        (x, y, z), (a, b, c) = centre, half
        return cls((x - a, y - b, z - c), (x + a, y + b, z + c))

    def meets(self, other: "Box") -> bool:
        return all(self.low[n] <= other.high[n] and other.low[n] <= self.high[n] for n in range(3))


@dataclass(frozen=True)
class Shape:
    """What a request and its record have in common."""

    id: str
    kind: str
    strate: int
    position: Vector
    half_extents: Vector
    smoothing: int = METRE // 2
    amplitude: int = 0
    wavelength: int = 2 * METRE
    yaw: int = 0  # quarter turns about z

    def __post_init__(self) -> None:
        if not (isinstance(self.id, str) and re.fullmatch(r"[A-Za-z0-9/._-]{1,128}", self.id)):
            raise Refused(Error.ID, f"an id is 1 to 128 of A-Z a-z 0-9 / . _ -, not {self.id!r}")
        if self.kind not in KINDS:
            raise Refused(Error.KIND, f"{self.id}: {self.kind!r} is none of {', '.join(KINDS)}")
        check_integer(f"{self.id}: strate", self.strate, 0, STRATES - 1, Error.STRATE)
        _check_vector(f"{self.id}'s position", self.position, -MAX_COORDINATE, MAX_COORDINATE)
        _check_vector(f"{self.id}'s half_extents", self.half_extents, METRE // 2, 32 * METRE)
        check_integer(f"{self.id}: smoothing", self.smoothing, 0, 4 * METRE, Error.RANGE)
        check_integer(f"{self.id}: amplitude", self.amplitude, 0, 2 * METRE, Error.RANGE)
        check_integer(f"{self.id}: wavelength", self.wavelength, METRE, 64 * METRE, Error.RANGE)
        check_integer(f"{self.id}: yaw", self.yaw, 0, 3, Error.RANGE)

    @property
    def carves(self) -> bool:
        return self.kind.startswith("carve")

    @property
    def reach(self) -> Vector:
        """How far from its centre it can change the density, with smoothing and roughness."""
        u, v, z = self.half_extents
        # Along the longer axis of an ellipse, the distance grows more slowly than the way gone.
        scales = {
            "carveEllipsoid": (min(u, v, z),) * 3,
            "carveArch": (min(u, z), v, z),
        }.get(self.kind, (min(u, v), min(u, v), z))
        margin = SUPPORT + self.smoothing + self.amplitude
        u, v, z = (h + margin * h // s for h, s in zip(self.half_extents, scales, strict=True))
        return (v, u, z) if self.yaw % 2 else (u, v, z)


@dataclass(frozen=True)
class Request(Shape):
    spread: Vector = (0, 0, 0)  # how far from `position` it may be placed, either way

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_vector(f"{self.id}'s spread", self.spread, 0, MAX_COORDINATE)


@dataclass(frozen=True)
class Stamp(Shape):
    seed: int = 0  # of its roughness

    def __post_init__(self) -> None:
        super().__post_init__()
        check_integer(f"{self.id}: seed", self.seed, 0, MAX_SEED, Error.SEED)

    @property
    def bounds(self) -> Box:
        return Box.around(self.position, self.reach)


@dataclass(frozen=True)
class Layout:
    """A terrain's seed, and its stamps in order of id. See `placement.resolve`."""

    seed: int
    stamps: tuple[Stamp, ...] = ()

    def __post_init__(self) -> None:
        check_integer("the seed", self.seed, 0, MAX_SEED, Error.SEED)
        if not (isinstance(self.stamps, tuple) and all(type(s) is Stamp for s in self.stamps)):
            raise Refused(Error.KIND, "a layout holds a tuple of Stamps; resolve requests first")
        check_ids([stamp.id for stamp in self.stamps])


def check_ids(ids: list[str]) -> None:
    check_integer("the number of stamps", len(ids), 0, MAX_STAMPS, Error.CAPACITY)
    for earlier, later in pairwise(ids):
        if earlier >= later:
            fault = "is used twice" if earlier == later else f"must come before {earlier}"
            raise Refused(Error.ID, f"the id {later} {fault}")
