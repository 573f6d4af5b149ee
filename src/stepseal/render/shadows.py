"""Shadow maps. They lie on the ground, so one map serves the model and the ground under it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stepseal.geometry.compiling import kernel
from stepseal.render.exact import Vector
from stepseal.render.raster import Array, project, rasterise
from stepseal.render.stage import Mesh, Points, extent

FINE, COARSE = 5, 2  # a sun map's cells along one cell of the ground's
_GROUND_CELLS = 96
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


def cast(mesh: Mesh, points: Points, sun: Vector, detail: int) -> Shadows:
    slide_x, slide_z = sun[0] / sun[1], sun[2] / sun[1]
    low, high = extent(points)
    heights = min(low[1], 0), max(high[1], 0)
    xs = [x - y * slide_x for x in (low[0], high[0]) for y in heights]
    zs = [z - y * slide_z for z in (low[2], high[2]) for y in heights]
    side = max(max(xs) - min(xs), max(zs) - min(zs), 1e-30) / (1 - 2 * _MARGIN)
    left, back = (max(xs) + min(xs) - side) / 2, (max(zs) + min(zs) - side) / 2
    top = heights[1] + side

    def depth_map(cells: int, dx: float, dz: float, depth: list[float]) -> NDArray[np.float32]:
        k = cells / side
        matrix = np.array(
            [[k, -k * dx, 0, -k * left], [0, -k * dz, k, -k * back], [0, 0, 0, 1], depth]
        )
        return _depths(mesh, points, matrix, cells)

    drops = depth_map(_GROUND_CELLS * detail, slide_x, slide_z, [0, -1, 0, top])
    undersides = depth_map(_GROUND_CELLS, 0, 0, [0, 1, 0, 3 * side])
    ground = _ground(drops, undersides / np.float32(side) - 3, top)
    return Shadows(np.array([[left, back, side, top]]), drops[None], ground[None])


def sunlit(shadows: Shadows, sun: Vector, points: Array, normals: Array, light: Array) -> None:
    """Take out of `light` the share that shadows keep from each point [xyz, n]."""
    for (left, back, side, top), drops in zip(shadows.places.tolist(), shadows.drops, strict=True):
        cell = side / len(drops)
        x, y, z = points + normals * (2.2 * cell)  # clear of its own face's cells
        u = (x - y * (sun[0] / sun[1]) - left) / cell
        v = (z - y * (sun[2] / sun[1]) - back) / cell
        _shadow(drops, u, v, (top - cell) - y, light)


@kernel
def _shadow(drops: Array, us: Array, vs: Array, depths: Array, light: Array) -> None:
    """A box two cells wide, which touches 3 x 3 of them."""
    last = len(drops) - 1
    for n in range(len(light)):
        u, v, lost = us[n], vs[n], 0.0
        if light[n] > 0 and 1 <= u < last and 1 <= v < last:
            for j in range(3):
                row = np.uint32(v + j - 1)
                tall = 1.5 - abs(row + 0.5 - v) if j != 1 else 1.0
                for i in range(3):
                    column = np.uint32(u + i - 1)
                    wide = 1.5 - abs(column + 0.5 - u) if i != 1 else 1.0
                    drop = drops[row, column]
                    lost += tall * wide * ((drop > 0) & (drop < depths[n]))
            light[n] *= 1 - lost / 4


def _depths(mesh: Mesh, positions: Points, matrix: Points, cells: int) -> NDArray[np.float32]:
    projected = np.empty((len(positions), 4))
    project(positions, matrix, projected)
    shape = (1, 1, cells, cells)
    depths = np.zeros(shape, np.float32)
    seen = np.empty(shape, np.int32)
    rasterise(*mesh, projected, 0.0, False, _CENTRE, 0, 0, seen, depths, depths)
    return depths[0, 0]


def _ground(drops: Any, clearance: Any, top: float) -> NDArray[np.float32]:
    """The sun's shadow, and the dusk under low parts. What is under the ground casts no shadow."""
    step = len(drops) // _GROUND_CELLS
    hit = ((drops > 0) & (drops < np.float32(top))).view(np.uint8)
    rows: Any = sum(hit[n::step] for n in range(step))
    cover: Any = sum(rows[:, n::step] for n in range(step)) / (step * step)
    sun = (cover + 2 * _blur(cover, 1)) / 3
    close = np.where(clearance > -3, 1 / (1 + 14 * np.abs(clearance.astype(np.float64))), 0)
    sky = 0.45 * _blur(close, 1) + 0.55 * _blur(_blur(close, 4), 4)
    lost = 1 - (1 - 0.85 * sun) * (1 - 0.4 * sky), 0.7 * sky
    return np.stack(lost, axis=2).astype(np.float32)


def _blur(values: Points, radius: int) -> Points:
    width = 2 * radius + 1
    for _ in range(2):
        totals = np.zeros((len(values) + width, len(values)))
        totals[radius + 1 : -radius] = values
        totals = totals.cumsum(axis=0)
        values = (totals[width:] - totals[:-width]).T / width
    return values
