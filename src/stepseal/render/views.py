"""One view of a model."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stepseal.errors import UsageError
from stepseal.geometry.surface import Surface
from stepseal.render.backdrop import backdrop, develop
from stepseal.render.camera import Camera, Size, fitted, orbiting
from stepseal.render.lights import light_table, sun_for
from stepseal.render.raster import POINT, ROWS, gather, project, rasterise, resolve
from stepseal.render.shade import shade
from stepseal.render.shadows import FINE, Shadows, cast, no_shadows
from stepseal.render.stage import Box, Mesh, Points, Stage, extent, prepare

Pixels = NDArray[np.uint8]

YAW, PITCH = 30.0, 20.0
_OTHER_SIDES = ((YAW, 50.0), (210.0, PITCH), (75.0, PITCH), (285.0, PITCH), (YAW, -40.0))
_SAMPLES = np.array([[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]])
_SEE_THROUGH_LAYERS = 5
_CHUNK = 8000  # fragments shaded at once: few enough to stay in the CPU's cache
_FLUSH = 0.004  # of a model's size: no deeper than this is on the ground, not under it


class Shot(NamedTuple):
    pictures: Pixels  # [light, y, x, rgb]
    cover: Pixels  # [y, x]; 0 where nothing was drawn

    @property
    def coverage(self) -> float:
        return int(np.count_nonzero(self.cover)) / self.cover.size


def draw_view(
    surfaces: Sequence[Surface] | Stage,
    *,
    yaw: float = YAW,
    pitch: float = PITCH,
    zoom: float = 1.0,
    light: str = "day",
    size: int | Size = 512,
    frame: Box | None = None,
    bare: bool = False,
) -> Pixels:
    """An RGB picture [y, x, 3] from `yaw` degrees round from +Z toward +X and `pitch` above.

    `size` is a side or (width, height). `frame` is a (low, high) box to look at in place of the
    whole model. `bare` leaves out the ground, sky and shadows: with a frame, the pixels then
    depend on nothing but the faces that are seen.
    """
    size = (size, size) if isinstance(size, int) else (int(size[0]), int(size[1]))
    if min(size) < 1 or not zoom > 0 or not math.isfinite(yaw + pitch + zoom):
        raise UsageError("a view needs finite angles, and a size and a zoom above zero")
    box = None if frame is None else np.array(frame, np.float64)
    anchor = box[0] if bare and box is not None else None
    stage = surfaces if isinstance(surfaces, Stage) else prepare(surfaces, anchor)
    centre, radius = enclosing_sphere(stage.points if box is None else box - stage.origin)
    camera = orbiting(centre, radius, float(yaw), float(pitch), zoom, size)
    if bare:
        return shoot(stage, camera, [light]).pictures[0]
    return shoot(stage, camera, [light], own_shadow(stage, yaw), grid_step(stage.size)).pictures[0]


def enclosing_sphere(points: Points) -> tuple[Points, float]:
    low, high = extent(points)
    centre = (low + high) / 2
    x, y, z = (points - centre).T
    return centre, math.sqrt((x * x + y * y + z * z).max())


def grid_step(size: Points) -> float:
    """A metre, or the power of ten that gives a very small or very large model some lines."""
    longest, step = float(size.max()), 1.0
    while 0 < longest < 0.4 * step:
        step /= 10
    while longest > 40 * step:
        step *= 10
    return step


def own_mesh(stage: Stage) -> Mesh:
    return stage.mesh._replace(faces=stage.mesh.faces[: stage.face_count])


def own_shadow(stage: Stage, yaw: float, detail: int = FINE) -> Shadows:
    return cast(own_mesh(stage), stage.points, sun_for(yaw), detail)


def showing_side(stage: Stage) -> tuple[float, float]:
    """The usual yaw and pitch, unless the model is flat or one-sided and another shows far more."""

    def coverage(side: tuple[float, float], pixels: int) -> float:
        return shoot(stage, fitted(stage.points, *side, (pixels, pixels)), []).coverage

    # Foreshortening alone makes a pole look fuller from above.
    far_more = 4 if stage.size[1] > max(stage.size[0], stage.size[2]) else 2
    for pixels in (48, 640):  # the second finds a model as thin as a wire
        usual = coverage((YAW, PITCH), pixels)
        if usual > 0.2:
            break
        others = [coverage(side, pixels) for side in _OTHER_SIDES]
        if max(others) > far_more * usual:
            # The first good one: a view from above is worth more than a fuller one from below.
            return next(
                s for s, c in zip(_OTHER_SIDES, others, strict=True) if c > 0.7 * max(others)
            )
        if usual:
            break
    return YAW, PITCH


def shoot(
    stage: Stage,
    camera: Camera,
    lights: Sequence[str],
    shadows: Shadows | None = None,
    grid: float = 0.0,
    with_figure: bool = False,
    cull: bool = True,
    veil: float = 0.0,
) -> Shot:
    """One picture for each light. A `grid` of 0 leaves out the ground and the sky.

    `veil` is how much the ground hides of what lies under it.
    """
    table = light_table(lights).reshape(-1, 7, 3)
    mesh = stage.mesh if with_figure else own_mesh(stage)
    positions = stage.positions if with_figure else stage.points
    projected = np.empty((len(positions), 4))
    project(positions, camera.matrix(), projected)
    fragments = _fragments(mesh, projected, camera, cull, stage.blends)
    width, height = camera.size
    shot = Shot(np.empty((len(table), height, width, 3), np.uint8), np.zeros((height, width), "u1"))
    shot.cover[fragments[:, 3].astype(np.intp), fragments[:, 2].astype(np.intp)] = 255
    if not len(table):
        return shot
    shadows = shadows or no_shadows()
    colours = np.empty((len(table), 3, len(fragments)), np.float32)
    area_scale = 1e6 / (camera.distance * camera.distance)
    under = -_FLUSH * float(stage.size.max())
    with np.errstate(all="ignore"):  # a broken number ends as a black pixel
        for start in range(0, len(fragments), _CHUNK):
            some = fragments[start : start + _CHUNK]
            surface = np.empty((ROWS, len(some)), np.float32)
            gather(*mesh, positions, projected, some, area_scale, np.zeros((5, 2)), surface)
            shaded = shade(stage, camera, shadows, table, some[:, 0], surface)
            for whole, part in zip(colours, shaded, strict=True):
                whole[:, start : start + _CHUNK] = part
            if veil and camera.eye[1] > 0:
                some[surface[POINT + 1] < under, 1] *= 1 - veil
        behind = backdrop(camera, shadows, grid, haze_for(stage, camera, with_figure), stage.origin)
        for light, colour, picture in zip(table, colours, shot.pictures, strict=True):
            develop(behind, light, fragments, colour, picture)
    return shot


def haze_for(stage: Stage, camera: Camera, with_figure: bool) -> float:
    return max(camera.distance * 5, with_figure * (40 + 2 * float(stage.size.max())))


def _fragments(mesh: Mesh, projected: Points, camera: Camera, cull: bool, blends: bool) -> Points:
    """As `raster.resolve` lists them. Only the part of the picture with the mesh is searched."""
    near, start, end = camera.distance / 100, np.zeros(2), np.array(camera.size, float)
    if projected[:, 2].min() > near:
        low, high = extent(projected[:, :2] / projected[:, 2:3])
        start, end = np.floor(low).clip(0, end), np.ceil(high).clip(0, end)
    (left, top), (width, height) = start.astype(int).tolist(), (end - start).astype(int).tolist()
    shape = (1 + _SEE_THROUGH_LAYERS * blends, len(_SAMPLES), height, width)
    seen, depths = np.zeros(shape, np.int32), np.zeros(shape, np.float32)
    alphas = np.zeros(shape, np.float32) if blends else depths  # unused without glass
    rasterise(*mesh, projected, near, cull, _SAMPLES, left, top, seen, depths, alphas)
    fragments = np.zeros((np.count_nonzero(seen), 4))
    return fragments[: resolve(_SAMPLES, left, top, seen, depths, alphas, fragments)]
