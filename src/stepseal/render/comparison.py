"""Two models side by side, through one camera."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stepseal.render.camera import Camera, fitted
from stepseal.render.canvas import ACCENT, FAINT_INK, GUTTER, INK, Canvas, metres
from stepseal.render.stage import Points, Stage
from stepseal.render.views import Pixels, grid_step, own_shadow, shoot, showing_side

_VIEW, _OUTLINE = (600, 604), (300, 200)
_HEADER, _ROW = 60, 30
_OUTLINE_SIDES = {"Front": (0.0, 0.0), "Side": (90.0, 0.0), "Top": (0.0, 90.0)}
OLD = (96, 165, 250)
# For pixels that show neither model, the old one, the new one, and both.
_OVERLAY = np.array([(36, 40, 49), OLD, ACCENT, (200, 205, 213)], np.uint8)


Size = tuple[int, int]


class Overlay(NamedTuple):
    picture: Pixels
    shared: int  # pixels that both cover
    joint: int  # pixels that either covers


class Entrant(NamedTuple):
    name: str
    stage: Stage
    facts: Mapping[str, str]  # caption -> value


@dataclass(frozen=True, eq=False)
class Comparison:
    image: Pixels
    views: Pixels  # the old and the new model, unlabelled
    overlap: float  # of the silhouettes from front, side and top: shared area over joint area


def draw_comparison(old: Entrant, new: Entrant) -> Comparison:
    stages, aligned = together(old.stage, new.stage)
    views, grid = side_by_side(stages, _VIEW)
    table_top = _HEADER + _VIEW[1] + 14
    canvas = Canvas(2 * _VIEW[0] + _OUTLINE[0] + 4 * GUTTER, table_top + _ROW * len(new.facts) + 8)
    for column, (entrant, role, colour) in enumerate(((old, "Old", OLD), (new, "New", ACCENT))):
        x = GUTTER + column * (_VIEW[0] + GUTTER)
        canvas.place(views[column], x, _HEADER, f"{role}, {metres(grid)} grid")
        canvas.write(entrant.name, x + 10, 14, 28, colour, room=_VIEW[0] - 20)
        for row, (caption, value) in enumerate(entrant.facts.items()):
            canvas.write(caption, x + 10, table_top + row * _ROW, 18, FAINT_INK)
            canvas.write(value, x + 130, table_top + row * _ROW, 18, INK, room=_VIEW[0] - 140)
    overlap = _draw_outlines(canvas, stages, table_top)
    note = "placed by their origins" if aligned else "origins far apart: each is centred"
    canvas.write(note, 3 * GUTTER + 2 * _VIEW[0] + 8, table_top + 3 * _ROW, 18, FAINT_INK)
    return Comparison(np.asarray(canvas.image), np.stack(views), overlap)


def side_by_side(stages: Sequence[Stage], size: Size) -> tuple[list[Pixels], float]:
    """Each through the camera that suits the last, and the step of their grid."""
    yaw, pitch = showing_side(stages[-1])
    camera = fitted(_points(stages), yaw, pitch, size)
    grid = grid_step(np.maximum.reduce([stage.size for stage in stages]))
    return [shoot(s, camera, ["day"], own_shadow(s, yaw), grid).pictures[0] for s in stages], grid


def outline(stages: Sequence[Stage], side: tuple[float, float], size: Size) -> Overlay:
    """The old and the new silhouette, one over the other."""
    camera = fitted(_points(stages), *side, size, lens=0.02)  # all but orthographic
    old, new = (_silhouette(stage, camera) for stage in stages)
    shared, joint = int(np.count_nonzero(old & new)), int(np.count_nonzero(old | new))
    return Overlay(_OVERLAY[old + 2 * new], shared, joint)


def _points(stages: Sequence[Stage]) -> Points:
    return np.concatenate([stage.points for stage in stages])


def together(old: Stage, new: Stage) -> tuple[tuple[Stage, Stage], bool]:
    """As the game would swap them, origin on origin, unless one view couldn't then show both."""
    if np.abs(old.origin - new.origin).max() > max(old.size.max(), new.size.max()):
        return (old, new), False
    origin = np.minimum(old.origin, new.origin)
    return (old.about(origin), new.about(origin)), True


def _draw_outlines(canvas: Canvas, stages: tuple[Stage, Stage], key: int) -> float:
    x, shared, joint = 3 * GUTTER + 2 * _VIEW[0], 0, 0
    for row, (label, side) in enumerate(_OUTLINE_SIDES.items()):
        overlay = outline(stages, side, _OUTLINE)
        shared, joint = shared + overlay.shared, joint + overlay.joint
        canvas.place(overlay.picture, x, _HEADER + row * (_OUTLINE[1] + 2), label)
    overlap = shared / joint if joint else 0.0
    canvas.write(f"Silhouettes overlap {overlap:.0%}", x + 8, 20, 20)
    for row, words in enumerate(("only the old", "only the new", "both")):
        red, green, blue = map(int, _OVERLAY[row + 1])
        canvas.write(words, x + 8, key + row * _ROW, 18, (red, green, blue))
    return overlap


def _silhouette(stage: Stage, camera: Camera) -> Pixels:
    return (shoot(stage, camera, [], cull=False).cover > 0).view(np.uint8)
