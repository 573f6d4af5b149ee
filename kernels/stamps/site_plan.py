"""The parts of the terrain that no stamp may touch, in micrometres."""

from typing import NamedTuple

from kernels.stamps import density
from kernels.stamps.records import METRE, Box, Vector


def um(x: float, y: float, z: float) -> Vector:
    return round(x * METRE), round(y * METRE), round(z * METRE)


def road_height(x: float) -> float:
    """The walk route follows y = 0: over the surface, down the passage and through the hall."""
    share = min(max((x - density.RAMP_START) / density.RAMP_LENGTH, 0), 1)
    return density.GROUND + share * (density.HALL_FLOOR - density.GROUND)


class Strate(NamedTuple):
    bottom: int
    top: int


HALF_WIDTH = 64  # metres of content either side of the origin, in x and in y
BAND = 3 * METRE  # a strate's lowest part is bedrock, and its highest is ceiling
STRATES = (Strate(0, 32 * METRE), Strate(-24 * METRE, 0))  # the surface, and the hall below it
MOUTHS = tuple(Box.around(um(x, 0, road_height(x) + 2), um(5, 5, 5)) for x in (-18, 10))
CORRIDOR = tuple(
    Box(um(x, -3.5, road_height(x + 4) - 1), um(x + 4, 3.5, road_height(x) + 5))
    for x in range(-HALF_WIDTH, HALF_WIDTH, 4)
)


def broken_guard(bounds: Box, strate: int) -> str | None:
    """The first guard that these bounds break. Touching counts."""
    (bottom, top), (low, high) = STRATES[strate], bounds
    if any(bounds.meets(mouth) for mouth in MOUTHS):
        return "passage mouth"
    if any(bounds.meets(stretch) for stretch in CORRIDOR):
        return "walk corridor"
    if max(-low[0], -low[1], high[0], high[1]) >= HALF_WIDTH * METRE:
        return "content face"
    if high[2] >= top - BAND:
        return "ceiling band"
    return "bedrock band" if low[2] <= bottom + BAND else None
