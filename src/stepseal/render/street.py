"""The model as a player meets it: from eye height, beside the scale figure."""

import math
from bisect import bisect
from dataclasses import replace
from functools import lru_cache

import numpy as np

from stepseal.render.camera import GAME_LENS, Camera, Size, vector
from stepseal.render.exact import Vector, cosine, direction, sine
from stepseal.render.figure import HEIGHT, figure
from stepseal.render.shadows import Shadows, both
from stepseal.render.stage import Points, Stage, prepare
from stepseal.render.views import own_shadow

EYE_HEIGHT = 1.6
_ELBOW_ROOM = 0.45
_WIDEST = 1.6  # how far to one side the figure stays in the nearest view


def _gap(size: Points | Vector, place: Points | Vector) -> float:
    """The distance along the ground from a place to the model's bounds."""
    x, z = max(abs(place[0]) - size[0] / 2, 0), max(abs(place[2]) - size[2] / 2, 0)
    return math.sqrt(x * x + z * z)


def _reach(size: Points, yaw: float, gap: float) -> float:
    """How far from the model's middle, toward `yaw`, its bounds are `gap` away."""
    (x, _, z), sides = direction(yaw, 0), vector(size)
    low, high = 0.0, float(size[0] + size[2]) + gap
    for _ in range(48):
        middle = (low + high) / 2
        low, high = (
            (low, middle) if _gap(sides, (x * middle, 0, z * middle)) > gap else (middle, high)
        )
    return low


def figure_place(size: Points, yaw: float) -> Points:
    """Level with the model's near side: beside it, or in front of one too wide for that."""
    forward, right = np.array(direction(yaw, 0)), np.array(direction(yaw + 90, 0))
    start = forward * max(_reach(size, yaw, 0) - 0.4, 0)
    beside = (size[0] * abs(right[0]) + size[2] * abs(right[2])) / 2 + _ELBOW_ROOM
    if beside <= _WIDEST:
        return start + right * max(beside, 0.7)
    for tenths in range(7, 30):
        for side in (1, -1):
            place = start + right * side * tenths / 10
            if _ELBOW_ROOM <= _gap(size, place) < _gap(size, place + forward / 10):
                return place
    # A long wall seen nearly face on: stand close to it, at the end that is farther from the eye.
    wall = forward * _reach(size, yaw, 0)
    place = max(wall + 1.3 * right, wall - 1.3 * right, key=lambda place: _gap(size, place))
    while _gap(size, place) < 0.35:
        place = place + forward * max(0.02, float(size.max()) * 1e-9)
    return place


@lru_cache(maxsize=4)
def _figure_shadow(yaw: float) -> tuple[Shadows, Points]:
    turned = [replace(part, positions=_turned(part.positions, yaw)) for part in figure()]
    alone = prepare(turned, np.zeros(3))
    return own_shadow(alone, yaw), alone.points


def _turned(points: Points, yaw: float) -> Points:
    x, y, z = points.T
    return np.column_stack([x * cosine(yaw) + z * sine(yaw), y, z * cosine(yaw) - x * sine(yaw)])


def add_figure(stage: Stage, shadow: Shadows, yaw: float) -> tuple[Stage, Shadows]:
    place = figure_place(stage.size, yaw)
    own, points = _figure_shadow(yaw)
    moved = own._replace(places=own.places + np.array([place[0], place[2], 0, 0]))
    positions = np.concatenate([stage.positions[: stage.vertex_count], points + place])
    vertices = stage.mesh.vertices.copy()
    normals = vertices[stage.vertex_count :, :3]
    normals[:] = _turned(normals.astype(np.float64), yaw)
    mesh = stage.mesh._replace(vertices=vertices)
    return replace(stage, positions=positions, mesh=mesh), both(shadow, moved)


def standing(size: Points, yaw: float, gap: float, picture: Size, top: float) -> Camera:
    """`gap` metres from the bounds, looking as far up the model as keeps its foot in view."""
    eye = np.array(direction(yaw, 0)) * _reach(size, yaw, gap) + (0, EYE_HEIGHT, 0)
    foot = _degrees(EYE_HEIGHT, gap + 0.1)
    head = _degrees(EYE_HEIGHT - max(top, HEIGHT), gap + 0.4)
    return Camera(eye, yaw, max((foot + head) / 2, foot - 26), GAME_LENS, picture, gap)


def _degrees(rise: float, run: float) -> float:
    """An arctangent to the nearest degree below."""
    return bisect(range(-89, 90), rise / run, key=lambda d: sine(d) / cosine(d)) - 90.0
