"""Shadow maps. They lie on the ground, so one map serves the model and the ground under it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stepseal.render.exact import Vector
from stepseal.render.raster import Array, kernel, project, rasterise
from stepseal.render.stage import Mesh, Points, extent

_CELLS = 640
_GROUND_CELLS = 160
_MARGIN = 0.14  # of a map's side, for the blur to spread into
_CENTRE = np.array([[0.5, 0.5]])


class Shadows(NamedTuple):
    """The first index of each array is the caster."""

    places: NDArray[np.float64]  # x and z of the map's corner, its side, and the top's height
    drops: NDArray[np.float32]  # how far under the top the sun is first stopped; 0 for nowhere
    ground: NDArray[np.float32]  # [caster, z, x, (sun lost, sky lost)]


def no_shadows() -> Shadows:
    return Shadows(
        np.zeros((0, 4)), np.zeros((0, 1, 1), np.float32), np.zeros((0, 1, 1, 2), np.float32)
    )


def both(first: Shadows, second: Shadows) -> Shadows:
    return Shadows(
        np.concatenate([first.places, second.places]),
        np.concatenate([first.drops, second.drops]),
        np.concatenate([first.ground, second.ground]),
    )


def cast(mesh: Mesh, positions: Points, points: Points, sun: Vector) -> Shadows:
    """The shadow of `mesh`, whose faces index `positions` and use only `points` among them."""
    slide_x, slide_z = sun[0] / sun[1], sun[2] / sun[1]
    low, high = extent(points)
    xs = [x - y * slide_x for x in (low[0], high[0]) for y in (0, high[1])]
    zs = [z - y * slide_z for z in (low[2], high[2]) for y in (0, high[1])]
    side = max(max(xs) - min(xs), max(zs) - min(zs), 1e-30) / (1 - 2 * _MARGIN)
    left, back = (max(xs) + min(xs) - side) / 2, (max(zs) + min(zs) - side) / 2
    top = high[1] + side

    def depth_map(cells: int, dx: float, dz: float, depth: list[float]) -> NDArray[np.float32]:
        k = cells / side
        matrix = np.array(
            [[k, -k * dx, 0, -k * left], [0, -k * dz, k, -k * back], [0, 0, 0, 1], depth]
        )
        return _depths(mesh, positions, matrix, cells)

    drops = depth_map(_CELLS, slide_x, slide_z, [0, -1, 0, top])
    undersides = depth_map(_GROUND_CELLS, 0, 0, [0, 1, 0, side])
    ground = _ground(drops, undersides, side, top)
    return Shadows(np.array([[left, back, side, top]]), drops[None], ground[None])


def _depths(mesh: Mesh, positions: Points, matrix: Points, cells: int) -> NDArray[np.float32]:
    projected = np.empty((len(positions), 4))
    project(positions, matrix, projected)
    shape = (1, 1, cells, cells)
    depths = np.zeros(shape, np.float32)
    rasterise(mesh, projected, 0.0, False, _CENTRE, np.zeros(shape, np.int32), depths)
    return depths[0, 0]


def _ground(drops: Any, undersides: Any, side: float, top: float) -> NDArray[np.float32]:
    """The sun's shadow, softer the higher its caster is, and the dusk under low parts."""
    step = _CELLS // _GROUND_CELLS
    hit = (drops > 0).view(np.uint8)
    rows: Any = sum(hit[n::step] for n in range(step))
    cover: Any = sum(rows[:, n::step] for n in range(step)) / (step * step)
    coarse = drops[step // 2 :: step, step // 2 :: step].astype(np.float64)
    heights = np.where(coarse > 0, (top - coarse) / side, 0)
    softness = np.clip(_blur(heights, 3) / (_blur((coarse > 0) * 1.0, 3) + 1e-6) * 3.5, 0, 1)
    sharp = (cover + _blur(cover, 1)) / 2
    sun = sharp + (_blur(cover, 2) - sharp) * softness
    clearance = undersides.astype(np.float64) / side - 1
    close = np.where(undersides > 0, 1 / (1 + 14 * np.abs(clearance)), 0)
    sky = 0.45 * _blur(close, 2) + 0.55 * _blur(close, 8)
    return np.stack([sun, sky], axis=2).astype(np.float32)


def _blur(values: Points, radius: int) -> Points:
    result, spare = values.copy(), np.empty_like(values)
    for _ in range(2):
        _box_and_turn(result, radius, spare)
        _box_and_turn(spare, radius, result)
    return result


@kernel
def _box_and_turn(values: Array, radius: int, out: Array) -> None:
    cells = len(values)
    share = 1 / (2 * radius + 1)
    for y in range(cells):
        total = 0.0
        for x in range(-radius, cells):
            if x + radius < cells:
                total += values[y, x + radius]
            if x > radius:
                total -= values[y, x - radius - 1]
            if x >= 0:
                out[x, y] = total * share
