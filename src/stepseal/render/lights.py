"""The lights. All share their directions, so one pass over the pixels can paint several."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from stepseal.errors import UsageError
from stepseal.render.exact import Vector, direction

# Rows of a light, each linear RGB. The last three are seen, and the others shine.
SUN, SKY, BOUNCE, FILL, ZENITH, HORIZON, GROUND = range(7)

_DAY = ((0.95, 0.87, 0.73), (0.36, 0.40, 0.48), (0.19, 0.18, 0.16), (0.17, 0.18, 0.20))
_NIGHT = ((0.24, 0.31, 0.48), (0.06, 0.085, 0.15), (0.03, 0.035, 0.06), (0.21, 0.15, 0.08))
# The ground and the sky are middle tones, so that both a white and a black model stand out.
_LIGHTS = {
    "day": (*_DAY, (0.13, 0.27, 0.56), (0.44, 0.53, 0.64), (0.27, 0.265, 0.235)),
    "night": (*_NIGHT, (0.014, 0.022, 0.055), (0.045, 0.065, 0.12), (0.2, 0.2, 0.19)),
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
