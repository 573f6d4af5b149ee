"""The lights. All share their directions, so one pass over the pixels can paint several."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from stepseal.errors import UsageError
from stepseal.render.exact import Vector, direction

# Rows of a light, each linear RGB. The last three are seen, and the others shine.
SUN, SKY, BOUNCE, FILL, ZENITH, HORIZON, GROUND = range(7)

_DAY = ((0.95, 0.87, 0.73), (0.36, 0.40, 0.48), (0.21, 0.19, 0.17), (0.17, 0.18, 0.20))
_NIGHT = ((0.24, 0.31, 0.48), (0.06, 0.085, 0.15), (0.03, 0.035, 0.06), (0.21, 0.15, 0.08))
_LIGHTS = {
    "day": (*_DAY, (0.20, 0.38, 0.72), (0.74, 0.79, 0.85), (0.63, 0.595, 0.53)),
    "night": (*_NIGHT, (0.003, 0.005, 0.016), (0.022, 0.034, 0.07), (0.11, 0.115, 0.12)),
}


def light_table(names: Sequence[str]) -> NDArray[np.float64]:
    for name in names:
        if name not in _LIGHTS:
            raise UsageError(f"there is no light called {name!r}; use {' or '.join(_LIGHTS)}")
    return np.array([_LIGHTS[name] for name in names])


def sun_for(yaw: float) -> Vector:
    """Lights turn with the camera, as over a turntable, so no side is seen only in shade."""
    return direction(yaw - 48, 44)


def fill_for(yaw: float, pitch: float) -> Vector:
    return direction(yaw + 48, min(pitch, 12))
