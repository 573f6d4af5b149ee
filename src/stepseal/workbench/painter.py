"""Draws drafts with the sheets' own rasteriser and lights. It runs in a worker process."""

import io
from functools import lru_cache
from pathlib import Path
from typing import Any

from PIL import Image

from stepseal.gltf.asset import load
from stepseal.gltf.count import count_triangles
from stepseal.gltf.scene import surfaces
from stepseal.render import Stage, prepare
from stepseal.render.camera import orbiting
from stepseal.render.figure import figure
from stepseal.render.street import add_figure
from stepseal.render.views import Pixels, enclosing_sphere, grid_step, own_shadow, shoot
from stepseal.workbench.drafts import cached_draft
from stepseal.workbench.workers import Painted, View

_SETTINGS: dict[str, dict[str, Any]] = {"JPEG": {"quality": 92, "subsampling": 0}, "PNG": {}}


def paint(draft: Path, view: View, encoding: str) -> Painted:
    stage, numbers = _staged(draft)
    return Painted(_encoded(_pixels(stage, view), encoding), numbers)


def warm() -> None:
    _encoded(_pixels(prepare(figure()), View(width=16, height=16)), "JPEG")


@lru_cache(maxsize=4)
def _staged(draft: Path) -> tuple[Stage, dict[str, Any]]:
    asset = load(cached_draft(draft))
    drawn = surfaces(asset)
    stage = prepare(drawn)
    return stage, {
        "triangles": max(count_triangles(asset.document)),
        "size": [round(float(side), 6) for side in stage.size],
        "parts": len({surface.node for surface in drawn}),
    }


def _pixels(stage: Stage, view: View) -> Pixels:
    shadows, points, grid = own_shadow(stage, view.yaw), stage.points, grid_step(stage.size)
    if view.figure:
        stage, shadows = add_figure(stage, shadows, view.yaw)
        points = stage.positions
    centre, radius = enclosing_sphere(points)
    camera = orbiting(centre, radius, view.yaw, view.pitch, view.zoom, (view.width, view.height))
    return shoot(stage, camera, [view.light], shadows, grid, view.figure).pictures[0]


def _encoded(pixels: Pixels, encoding: str) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, encoding, **_SETTINGS[encoding])
    return file.getvalue()
