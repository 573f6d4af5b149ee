"""The ground and the sky, a row of pixels at a time.

Cameras never roll, so a row is all ground or all sky, and all of it is equally deep.
"""

from typing import NamedTuple

import numpy as np

from stepseal.render.raster import Array, Triple, clamp, helper
from stepseal.render.shadows import Shadows


class Setting(NamedTuple):
    eye: Triple
    corner_ray: Triple  # through the picture's top left corner, one unit deep
    ray_per_x: Triple
    ray_per_y: Triple
    sun: Triple
    fill: Triple
    grid: float  # metres between lines; 0 for no ground and no sky
    haze: float  # the distance at which the ground is half lost


@helper
def _line(place: float, footprint: float) -> float:
    """How much of a pixel the grid lines at whole numbers cover; they fade as they crowd."""
    away = abs(place - np.floor(place + 0.5))
    return clamp(1.1 - away / footprint) * clamp(1 - 3 * footprint)


@helper
def _darken(shadows: Shadows, caster: int, start: Triple, step: Triple, row: Array) -> None:
    """Take a caster's shadow off the ground that runs from `start` by `step` a pixel."""
    cells = shadows.ground.shape[1]
    scale = cells / shadows.places[caster, 2]
    u0 = (start[0] - shadows.places[caster, 0]) * scale - 0.5
    v0 = (start[2] - shadows.places[caster, 1]) * scale - 0.5
    for x in range(row.shape[1]):
        u, v = u0 + x * step[0] * scale, v0 + x * step[2] * scale
        if 0 <= u < cells - 1 and 0 <= v < cells - 1:
            left, top = np.uint32(u), np.uint32(v)
            sun_lost = sky_lost = 0.0
            for down in range(2):
                for across in range(2):
                    weight = (1 - abs(down - (v - top))) * (1 - abs(across - (u - left)))
                    sun_lost += weight * shadows.ground[caster, top + down, left + across, 0]
                    sky_lost += weight * shadows.ground[caster, top + down, left + across, 1]
            row[0, x] *= (1 - 0.85 * sun_lost) * (1 - 0.4 * sky_lost)
            row[1, x] *= 1 - 0.8 * sky_lost


@helper
def backdrop(setting: Setting, shadows: Shadows, y: float, row: Array) -> tuple[float, float]:
    """Fill `row` [(sun, sky), x] with how much of each the ground gives back at height `y`.

    Returns how much of the zenith and of the horizon the whole row shows.
    """
    corner, per_x, per_y, eye = (
        setting.corner_ray,
        setting.ray_per_x,
        setting.ray_per_y,
        setting.eye,
    )
    climb = corner[1] + per_y[1] * y
    if climb > -1e-6 or eye[1] <= 0 or not setting.grid > 0:
        for x in range(row.shape[1]):
            row[0, x] = row[1, x] = 0.0
        rise = abs(climb) / (abs(climb) + 0.3)
        return rise, 1 - rise
    ray_x = corner[0] + per_y[0] * y + per_x[0] / 2
    ray_z = corner[2] + per_y[2] * y + per_x[2] / 2
    reach, slide = -eye[1] / climb, -per_y[1] / climb
    start = eye[0] + ray_x * reach, 0.0, eye[2] + ray_z * reach
    step = per_x[0] * reach, 0.0, per_x[2] * reach
    clear = setting.haze * setting.haze / (setting.haze * setting.haze + reach * reach)
    per_grid = 1 / setting.grid
    for x in range(row.shape[1]):
        wide = abs(per_x[0]) + abs(per_y[0] + (ray_x + per_x[0] * x) * slide)
        deep = abs(per_x[2]) + abs(per_y[2] + (ray_z + per_x[2] * x) * slide)
        across = _line((start[0] + step[0] * x) * per_grid, wide * reach * per_grid)
        along = _line((start[2] + step[2] * x) * per_grid, deep * reach * per_grid)
        lit = (1 - 0.3 * across) * (1 - 0.3 * along) * clear
        row[0, x], row[1, x] = lit * setting.sun[1], lit
    for caster in range(len(shadows.places)):
        _darken(shadows, caster, start, step, row)
    return 0.0, 1 - clear
