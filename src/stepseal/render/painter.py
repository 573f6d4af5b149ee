"""Views, as our own rasteriser draws them."""

from collections.abc import Iterator, Sequence
from functools import cache

from stepseal.geometry.surface import Surface
from stepseal.render.layout import FITTED, View, portrait, stand
from stepseal.render.shadows import COARSE, FINE, Shadows
from stepseal.render.stage import Stage
from stepseal.render.street import add_figure
from stepseal.render.views import Pixels, Shot, own_shadow, shoot, showing_side

_SMALL = 300  # pixels high


def paint(views: Sequence[View]) -> Iterator[Shot]:
    """Views of one stage from one side share their shadows."""
    sharp = {(v.stage, v.camera.yaw) for v in views if v.figure or v.camera.size[1] > _SMALL}

    @cache
    def shadow_of(stage: Stage, yaw: float) -> Shadows:
        return own_shadow(stage, yaw, FINE if (stage, yaw) in sharp else COARSE)

    @cache
    def with_figure(stage: Stage, yaw: float) -> tuple[Stage, Shadows]:
        return add_figure(stage, shadow_of(stage, yaw), yaw)

    for view in views:
        stage, camera = view.stage, view.camera
        shadow = shadow_of(stage, camera.yaw) if view.grid else None
        if view.figure:
            stage, shadow = with_figure(stage, camera.yaw)
        yield shoot(stage, camera, view.lights, shadow, view.grid, view.figure, veil=view.veil)


def fitted_view(surfaces: Sequence[Surface], side: int = FITTED) -> Pixels:
    """A sheet's large view, with no lettering."""
    stage = stand(surfaces)
    return next(paint([portrait(stage, (side, side), showing_side(stage))])).pictures[0]
