"""The ground and the sky, and the finished pixels: the fragments laid over them.

Cameras never roll, so a row is all ground or all sky, and all of it is equally deep.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stepseal.geometry.compiling import kernel
from stepseal.render.camera import Camera
from stepseal.render.exact import LINEAR_LEVELS, TO_SRGB
from stepseal.render.lights import GROUND, HORIZON, SKY, SUN, ZENITH, sun_for
from stepseal.render.shadows import Shadows
from stepseal.render.stage import Points

Array = Any
_BARE = 0.18


class Backdrop(NamedTuple):
    ground: NDArray[np.float32]  # [y, (sun, sky), x]: how much of each the ground gives back
    sky: Points  # [y, (zenith, horizon)]: how much of each a row shows; empty for a bare view


def backdrop(camera: Camera, shadows: Shadows, grid: float, haze: float, shift: Points) -> Backdrop:
    """`grid` is the metres between lines, or 0 for no ground and no sky.

    At `haze` the ground is half lost. Lines cross at minus `shift`, the model's own origin.
    """
    width, height = camera.size
    ground = np.zeros((height, 2, width), np.float32)
    if not grid > 0:
        return Backdrop(ground, np.zeros((0, 2)))
    corner, per_x, per_y = (np.array(ray) for ray in camera.rays())
    rays = corner + per_x / 2 + per_y * (np.arange(height)[:, None] + 0.5)
    climb = rays[:, 1]
    rise = np.abs(climb) / (np.abs(climb) + 0.3)
    sky = np.column_stack([rise, 1 - rise])
    first = int(np.count_nonzero(climb > -1e-6)) if camera.eye[1] > 0 else height
    rays, climb = rays[first:], climb[first:, None]
    reach, slide = -camera.eye[1] / climb, -per_y[1] / climb
    clear = haze * haze / (haze * haze + reach * reach)
    sky[first:] = np.hstack([0 * clear, 1 - clear])
    starts, steps = (camera.eye + rays * reach)[:, ::2], per_x[::2] * reach
    # In grid squares: where a row starts, its step, and the two parts of a pixel's footprint.
    lines = np.stack(
        [(starts + shift[::2] % grid), steps, (per_y + rays * slide)[:, ::2] * reach, steps * slide]
    )
    _rule(np.ascontiguousarray((lines / grid).T, np.float32), clear[:, 0].copy(), ground[first:])
    for place, lost in zip(shadows.places, shadows.ground, strict=True):
        cells = np.hstack([starts - place[:2], steps]) * (len(lost) / place[2])
        _darken(cells, lost, ground[first:])
    ground[first:, 0] *= sun_for(camera.yaw)[1]
    return Backdrop(ground, sky)


def develop(behind: Backdrop, light: Points, fragments: Array, colours: Array, out: Array) -> None:
    """Fill `out` [y, x, rgb] with sRGB. `colours` is [rgb, fragment]."""
    height, width, _ = out.shape
    far = np.full((height, 3), _BARE)
    if len(behind.sky):
        far = behind.sky[:, :1] * light[ZENITH] + behind.sky[:, 1:] * light[HORIZON]
    lit = light[[SUN, SKY]] * light[GROUND]
    row = np.empty((4, width), np.float32)
    _develop(behind.ground, lit.astype("f4"), far.astype("f4"), fragments, colours, row, out)


@kernel
def _rule(lines: Array, clear: Array, ground: Array) -> None:
    """Grid lines, which fade as they crowd."""
    zero, half, one = np.float32(0), np.float32(0.5), np.float32(1)
    for y in range(len(clear)):
        for x in range(ground.shape[2]):
            ground[y, 1, x] = clear[y]
        for axis in range(2):
            start, step = lines[axis, y, 0], lines[axis, y, 1]
            down, skew = lines[axis, y, 2], lines[axis, y, 3]
            for x in range(ground.shape[2]):
                place = start + step * np.float32(x)
                footprint = abs(step) + abs(down + skew * np.float32(x))
                cover = one - abs(place - np.floor(place + half)) / footprint
                fade = np.float32(0.3) - footprint
                cover = cover * fade if (cover > zero) & (fade > zero) else zero
                ground[y, 0, x] = ground[y, 1, x] = ground[y, 1, x] * (one - cover)


@kernel
def _darken(cells: Array, lost: Array, ground: Array) -> None:
    """Take a shadow off the ground. `cells` has each row's start and step in the map `lost`."""
    last = len(lost) - 1
    for y in range(len(cells)):
        for x in range(ground.shape[2]):
            u, v = cells[y, 0] + x * cells[y, 2] - 0.5, cells[y, 1] + x * cells[y, 3] - 0.5
            if 0 <= u < last and 0 <= v < last:
                left, top = np.uint32(u), np.uint32(v)
                u, v = u - left, v - top
                for k in range(2):
                    upper = lost[top, left, k] * (1 - u) + lost[top, left + 1, k] * u
                    lower = lost[top + 1, left, k] * (1 - u) + lost[top + 1, left + 1, k] * u
                    ground[y, k, x] *= 1 - upper * (1 - v) - lower * v


@kernel
def _develop(
    ground: Array, lit: Array, far: Array, fragments: Array, colours: Array, row: Array, out: Array
) -> None:
    zero, one, levels = np.float32(0), np.float32(1), np.float32(LINEAR_LEVELS)
    n = 0
    for y in range(len(out)):
        for k in range(4):
            for x in range(row.shape[1]):
                row[k, x] = 0
        while n < len(fragments) and fragments[n, 3] < y + 1:
            column, share = np.uint32(fragments[n, 2]), fragments[n, 1]
            for k in range(3):
                row[k, column] += colours[k, n] * share
            row[3, column] += share
            n += 1
        for k in range(3):
            sun, sky, haze = lit[0, k], lit[1, k], far[y, k]
            for x in range(row.shape[1]):
                behind = ground[y, 0, x] * sun + ground[y, 1, x] * sky + haze
                value = row[k, x] + (one - row[3, x]) * behind
                value = value if value > zero else zero  # also for NaN
                row[k, x] = (value if value < one else one) * levels + np.float32(0.5)
            for x in range(row.shape[1]):
                out[y, x, k] = TO_SRGB[np.uint32(np.int32(row[k, x]))]
