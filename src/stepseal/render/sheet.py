"""The sheet that someone reads before a model may be installed."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stepseal.geometry.surface import Surface
from stepseal.render.camera import fitted
from stepseal.render.canvas import FAINT_INK, GUTTER, Canvas, dimensions, metres
from stepseal.render.figure import HEIGHT
from stepseal.render.shadows import Shadows
from stepseal.render.stage import Stage, prepare
from stepseal.render.street import add_figure, standing
from stepseal.render.views import PITCH, Pixels, grid_step, own_shadow, shoot, showing_side

DISTANCES = (2, 5, 12)
_HEADER = 60
_LARGE, _SMALL, _STREET = (640, 640), (318, 246), (440, 294)
_WIDTH = _LARGE[0] + 2 * _STREET[0] + 4 * GUTTER
_HEIGHT = _HEADER + 3 * (_STREET[1] + GUTTER)


@dataclass(frozen=True, eq=False)
class Sheet:
    image: Pixels
    blank: bool  # the fitted day view holds no pixel of the model
    fitted: Pixels  # that view, unlabelled
    coverage: float  # the share of it that the model fills
    digest: str  # of the views, before any lettering


class _Panel(NamedTuple):
    pixels: Pixels
    x: int
    y: int
    label: str


def draw_sheet(surfaces: Sequence[Surface], title: str) -> Sheet:
    stage = prepare(surfaces)
    yaw, pitch = showing_side(stage)
    shadow, grid = own_shadow(stage, yaw), grid_step(stage.size)
    large = shoot(stage, fitted(stage.points, yaw, pitch, _LARGE), ["day"], shadow, grid)
    side = "from below" if pitch < 0 else "from behind" if 90 < yaw < 270 else ""
    scale = "" if grid == 1 else f"{metres(grid)} grid"
    label = ", ".join(filter(None, ["Fitted", side, "day", scale]))
    panels = [
        _Panel(large.pictures[0], GUTTER, _HEADER, label),
        *_small_panels(stage, shadow, yaw, pitch),
        *_street_panels(stage, shadow, yaw),
    ]
    canvas, digest = Canvas(_WIDTH, _HEIGHT), hashlib.sha256()
    for panel in panels:
        digest.update(panel.pixels.data)
        canvas.place(*panel)
    _write_header(canvas, stage, title)
    return Sheet(
        np.asarray(canvas.image),
        large.coverage == 0,
        large.pictures[0],
        large.coverage,
        digest.hexdigest(),
    )


def _small_panels(stage: Stage, shadow: Shadows, yaw: float, pitch: float) -> list[_Panel]:
    grid, top = grid_step(stage.size), _HEADER + _LARGE[1] + GUTTER
    behind = fitted(stage.points, yaw + 180, max(pitch, PITCH), _SMALL)
    back = shoot(stage, behind, ["day"], own_shadow(stage, yaw + 180), grid)
    night = shoot(stage, fitted(stage.points, yaw, pitch, _SMALL), ["night"], shadow, grid)
    return [
        _Panel(back.pictures[0], GUTTER, top, "Other side" + ": not drawn" * (not back.coverage)),
        _Panel(night.pictures[0], 2 * GUTTER + _SMALL[0], top, "Night"),
    ]


def _street_panels(stage: Stage, shadow: Shadows, yaw: float) -> list[_Panel]:
    peopled, shadows = add_figure(stage, shadow, yaw)
    lights, panels = ("day", "night"), []
    for row, gap in enumerate(DISTANCES):
        camera = standing(stage.size, yaw, gap, _STREET)
        shot = shoot(peopled, camera, lights, shadows, 1.0, with_figure=True)
        for column, light in enumerate(lights):
            x = _LARGE[0] + 2 * GUTTER + column * (_STREET[0] + GUTTER)
            y = _HEADER + row * (_STREET[1] + GUTTER)
            panels.append(_Panel(shot.pictures[column], x, y, f"{gap} m, {light}"))
    return panels


def _write_header(canvas: Canvas, stage: Stage, title: str) -> None:
    plural = "s" * (stage.face_count != 1)
    facts = f"{stage.face_count:,} triangle{plural}     {dimensions(stage.size)}"
    key = f"width x height x depth     figure {HEIGHT} m     grid 1 m"
    used = canvas.write(facts, _WIDTH - 14, 9, 20, from_right=True)
    canvas.write(key, _WIDTH - 14, 36, 13, FAINT_INK, from_right=True)
    canvas.write(title, 14, 12, 30, room=_WIDTH - max(used, 340) - 60)
