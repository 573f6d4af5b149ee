"""How much a model has visibly changed: two versions through the same cameras, pixel by pixel."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from stepseal.render.camera import fitted
from stepseal.render.stage import Points, Stage
from stepseal.render.views import PITCH, Pixels, grid_step, own_shadow, shoot, showing_side

SIDE = 256
PLAIN = 8  # of 255, in any channel: a smaller step is hard to see
_MARKS = np.array([(0, 0, 0), (90, 200, 255), (255, 40, 160)], np.uint8)  # none, faint, plain

Side = tuple[float, float]  # yaw and pitch


class Difference(NamedTuple):
    strip: Pixels  # before, after and the changed pixels, from the side that shows most of them
    changed: int  # pixels that differ at all, over all the sides
    share: float  # of the model's pixels, those that differ plainly


def draw_difference(old: Stage, new: Stage) -> Difference:
    """Origin on origin, as the game would swap them, so a model that has moved has changed."""
    sides = _sides(new)
    origin = np.minimum(old.origin, new.origin)
    pair = old.about(origin), new.about(origin)
    points = np.concatenate([stage.points for stage in pair])
    levels, covered = zip(*(_levels(pair, points, side) for side in sides), strict=True)
    weights = [int((level.astype(np.int64) ** 8).sum()) for level in levels]
    # The usual side, unless another shows the change far better.
    best = next(index for index, weight in enumerate(weights) if 2 * weight >= max(weights))
    before, after = (_view(stage, points, sides[best]) for stage in pair)
    plain = sum(int(np.count_nonzero(level == 2)) for level in levels)
    return Difference(
        np.hstack([before, after, _marked(after, levels[best])]),
        sum(int(np.count_nonzero(level)) for level in levels),
        plain / max(1, sum(covered)),
    )


def draw_sides(stage: Stage) -> Pixels:
    """A strip like a difference's, for a model with nothing to hold it against."""
    return np.hstack([_view(stage, stage.points, side) for side in _sides(stage)[:3]])


def _sides(stage: Stage) -> list[Side]:
    yaw, pitch = showing_side(stage)
    round_it = [(yaw + turn, PITCH) for turn in (180, 90, 270)]
    return [(yaw, pitch), *round_it, (yaw, 80.0), (yaw + 45, -55.0)]


def _levels(pair: tuple[Stage, Stage], points: Points, side: Side) -> tuple[Pixels, int]:
    """For each pixel 0, 1 (faint) or 2 (plain); and how many show either model."""
    camera = fitted(points, *side, (SIDE, SIDE))
    old, new = (shoot(stage, camera, ["day"]) for stage in pair)
    step = np.abs(old.pictures[0].astype(np.int16) - new.pictures[0]).max(axis=2)
    is_plain = (step >= PLAIN) | ((old.cover > 0) != (new.cover > 0))
    levels: NDArray[np.uint8] = np.where(is_plain, 2, step > 0).astype(np.uint8)
    return levels, int(np.count_nonzero(old.cover | new.cover))


def _view(stage: Stage, points: Points, side: Side) -> Pixels:
    camera, shadow = fitted(points, *side, (SIDE, SIDE)), own_shadow(stage, side[0])
    return shoot(stage, camera, ["day"], shadow, grid_step(stage.size)).pictures[0]


def _marked(picture: Pixels, levels: Pixels) -> Pixels:
    """In grey, with each mark grown so that a single pixel can be found."""
    grey = np.asarray(Image.fromarray(picture).convert("L").convert("RGB")) // 2
    growth = 7 if np.count_nonzero(levels) < 100 else 3
    grown = np.asarray(Image.fromarray(levels).filter(ImageFilter.MaxFilter(growth)))
    return np.where(grown[..., None] > 0, _MARKS[grown], grey).astype(np.uint8)
