"""Which views a sheet has, and where they go. Any painter can draw them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stepseal.geometry.surface import Surface
from stepseal.render.camera import Camera, Size, fitted
from stepseal.render.canvas import GUTTER, dimensions, metres
from stepseal.render.stage import Points, Stage, prepare
from stepseal.render.street import standing
from stepseal.render.views import PITCH, grid_step, showing_side

WIDTH = 1536
FITTED = 560
FRAMES = 6  # in the row of clips
_STREETS = ((2, 416), (5, 280), (12, 260))  # metres, and the view's width
_HALF, _LOW = (FITTED - GUTTER) // 2, 212
_PLANS = (("Front", 0, 0, [0, 1]), ("Side", -90, 0, [2, 1]), ("Top", 0, 90, [0, 2]))
_PLAN_LENS = 0.03  # all but orthographic
_FRAME = ((WIDTH - GUTTER) // FRAMES - GUTTER, 196)
_WORN = ((WIDTH - GUTTER) // 4 - GUTTER, 280)


class Pose(NamedTuple):
    """The model at one moment of a clip."""

    clip: str
    number: int  # of the clip, in the file
    time: float
    surfaces: Sequence[Surface]


class Worn(NamedTuple):
    """A held or worn model on its wearer."""

    caption: str
    model: Sequence[Surface]
    wearer: Sequence[Surface]
    deepest: Points | None  # where it goes farthest into the wearer


@dataclass(frozen=True, eq=False)
class View:
    stage: Stage
    camera: Camera
    lights: tuple[str, ...] = ("day",)
    grid: float = 0.0  # 0 for a plain backdrop
    veil: float = 0.0  # how much the ground hides of what is under it
    figure: bool = False
    pose: Pose | None = None


class Panel(NamedTuple):
    view: View
    x: int
    y: int  # of its first light's picture; each other is below the last
    labels: tuple[str, ...]
    is_plan: bool = False
    ring: Points | None = None  # a place to point out


def stand(surfaces: Sequence[Surface], lifted: bool = False) -> Stage:
    """The model over the stage's middle, at its own height if one view can show that and y = 0."""
    stage = prepare(surfaces)
    x, bottom, z = stage.origin
    size = float(stage.size.max())
    if lifted or not -stage.size[1] - size <= bottom <= max(2 * size, min(3, 8 * size)):
        return stage
    return stage.about(np.array([x, 0, z]))


def front_arrow(stage: Stage) -> Points:
    """Its tail and its tip, on the ground before the model."""
    reach = float(stage.size.max()) or 1.0
    low, high = stage.bounds
    x = -stage.origin[0] if low[0] <= -stage.origin[0] <= high[0] else 0
    return np.array([(x, 0, high[2] + reach * share) for share in (0.04, 0.2)])


def portrait(stage: Stage, size: Size, side: tuple[float, float]) -> View:
    """The fitted view: the model, with the ground under it and the arrow."""
    points = np.concatenate([stage.points, front_arrow(stage)])
    # A floor tile lies wholly under the ground, and must still be seen in its own colours.
    veil = 0.45 if stage.bounds[1][1] > 0.1 * stage.size[1] else 0.0
    return View(stage, fitted(points, *side, size), grid=grid_step(stage.size), veil=veil)


def main_panels(stage: Stage, in_scene: bool = False) -> list[Panel]:
    """The fitted view first. `in_scene`: the game's scene will stand in for day and the grid."""
    yaw, pitch = side = showing_side(stage)
    grid, below = grid_step(stage.size), FITTED + GUTTER
    turned = "from below" if pitch < 0 else "from behind" if 90 < yaw < 270 else ""
    day, ground = ("in the scene",) * 2 if in_scene else ("day", f"{metres(grid)} grid")
    label = ", ".join(filter(None, ["Fitted", turned, ground, _misplacement(stage)]))
    behind = fitted(stage.points, yaw + 180, max(pitch, PITCH), (_HALF, _LOW))
    night = View(stage, fitted(stage.points, *side, (_HALF, _LOW)), ("night",), grid)
    panels = [
        Panel(portrait(stage, (FITTED, FITTED), side), GUTTER, 0, (label,)),
        Panel(View(stage, behind, grid=grid), GUTTER, below, ("Other side",)),
        Panel(night, 2 * GUTTER + _HALF, below, ("Night",)),
    ]
    x = 2 * GUTTER + FITTED
    for gap, width in _STREETS:
        camera = standing(stage.size, yaw, gap, (width, _HALF), float(stage.bounds[1][1]))
        view = View(stage, camera, ("day", "night"), 1.0, veil=0.85, figure=True)
        panels.append(Panel(view, x, 0, (f"{gap} m, {day}", f"{gap} m, night")))
        x += width + GUTTER
    return panels + _plans(stage, 2 * GUTTER + FITTED, below)


def _misplacement(stage: Stage) -> str:
    if away := _origin_distance(stage):
        return f"origin {metres(away)} away"
    depth = -float(stage.bounds[0][1])
    return f"{metres(depth)} under the ground" if depth > 0.01 * stage.size.max() else ""


def _origin_distance(stage: Stage) -> float:
    """From the model's bounds; 0 if that is less than the model's size."""
    low, high = (corner + stage.origin for corner in stage.bounds)
    distance = math.hypot(*np.maximum(np.maximum(low, -high), 0))
    return distance if distance > stage.size.max() else 0.0


def _plans(stage: Stage, x: int, y: int) -> list[Panel]:
    """Square on, with the origin in the picture however far away it is."""
    points = np.concatenate([stage.points, [-stage.origin]])
    widths = np.diff(np.linspace(x, WIDTH, len(_PLANS) + 1).astype(int)).tolist()
    is_speck = _origin_distance(stage) > 6 * stage.size.max()
    ring = (stage.bounds[0] + stage.bounds[1]) / 2 if is_speck else None
    panels = []
    for (name, yaw, pitch, axes), width in zip(_PLANS, widths, strict=True):
        # With room above for the label.
        camera = fitted(points, yaw, pitch, (width - GUTTER, _LOW), _PLAN_LENS, fill=0.7)
        label = f"{name}, {dimensions(stage.size[axes])}"
        panels.append(Panel(View(stage, camera), x, y, (label,), is_plan=True, ring=ring))
        x += width
    return panels


def pose_panels(rest: Stage, poses: Sequence[Pose], y: int) -> list[Panel]:
    """The frames of one clip share a camera, so that its movement shows."""
    stages = [prepare(pose.surfaces, rest.origin) for pose in poses]
    panels = []
    for column, (pose, stage) in enumerate(zip(poses, stages, strict=True)):
        alike = [s.points for s, p in zip(stages, poses, strict=True) if p.number == pose.number]
        camera = fitted(np.concatenate(alike), 30, 12, _FRAME, fill=0.78)
        view = View(stage, camera, grid=grid_step(rest.size), pose=pose)
        x = GUTTER + column * (_FRAME[0] + GUTTER)
        panels.append(Panel(view, x, y, (pose.clip,)))
    return panels


def worn_panels(worn: Worn, y: int) -> list[Panel]:
    """The whole wearer from two sides, then the model close up from two more."""
    stage = prepare([*worn.model, *worn.wearer])
    model = stage.points[: max(sum(len(surface.positions) for surface in worn.model), 1)]
    ring = None if worn.deepest is None else worn.deepest - stage.origin
    # Close up, look from the side of the wearer that the model is on.
    side = 1 if model[:, 0].min() + model[:, 0].max() > 0 else -1
    views = (
        (stage.points, 30 * side, 12, 0.8, worn.caption),
        (stage.points, 150 * side, 12, 0.8, "From behind"),
        (model, 80 * side, 10, 0.6, "Close, from the side"),
        (model, 30 * side, 55, 0.6, "Close, from above"),
    )
    panels = []
    for column, (points, yaw, pitch, fill, label) in enumerate(views):
        camera = fitted(points, yaw, pitch, _WORN, fill=fill)
        view = View(stage, camera, grid=grid_step(stage.size))
        panels.append(Panel(view, GUTTER + column * (_WORN[0] + GUTTER), y, (label,), ring=ring))
    return panels


def bottom(panels: Sequence[Panel]) -> int:
    return max(p.y + len(p.labels) * (p.view.camera.size[1] + GUTTER) for p in panels)
