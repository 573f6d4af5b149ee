"""Views, as our own rasteriser draws them."""

from collections.abc import Iterator, Sequence

from stepseal.geometry.surface import Surface
from stepseal.render.layout import FITTED, View, portrait, stand
from stepseal.render.shadows import COARSE, FINE, Shadows
from stepseal.render.stage import Stage
from stepseal.render.street import add_figure
from stepseal.render.views import Pixels, Shot, own_shadow, shoot, showing_side


def paint(views: Sequence[View]) -> Iterator[Shot]:
    shadows: dict[tuple[Stage, float], Shadows] = {}
    peopled: dict[tuple[Stage, float], tuple[Stage, Shadows]] = {}
    for view in views:
        stage, camera, key = view.stage, view.camera, (view.stage, view.camera.yaw)
        if view.grid and key not in shadows:
            shadows[key] = own_shadow(*key, FINE if camera.size[1] > 300 else COARSE)
        shadow = shadows[key] if view.grid else None
        if view.figure:
            if key not in peopled:
                peopled[key] = add_figure(stage, shadows[key], camera.yaw)
            stage, shadow = peopled[key]
        yield shoot(stage, camera, view.lights, shadow, view.grid, view.figure, veil=view.veil)


def fitted_view(surfaces: Sequence[Surface], side: int = FITTED) -> Pixels:
    """A sheet's large view, with no lettering."""
    stage = stand(surfaces)
    return next(paint([portrait(stage, (side, side), showing_side(stage))])).pictures[0]
