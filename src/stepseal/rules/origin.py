"""An origin far from the model, or half way up a figure that should stand on it."""

from collections.abc import Iterator

import numpy as np

from stepseal.geometry.transforms import lengths
from stepseal.rules.subject import Subject

_GRID = 4.0  # metres; a piece of a modular kit may sit anywhere in its cell
_FIX = "in Blender, move it to the world's origin and apply the location"


def find(subject: Subject) -> Iterator[str]:
    if subject.policy.get("origin") == "base" or not subject.surfaces:
        return  # the class has a stricter test
    low, high = subject.bounds
    gaps, diagonal = np.maximum(np.maximum(low, -high), 0), lengths(high - low)
    width, height, depth = high - low
    allowed = diagonal if subject.policy.get("kind") == "character" else max(_GRID, diagonal)
    if gaps.max() > allowed or gaps[::2].max() > max(1, 10 * diagonal):
        middle = ", ".join(f"{round(value, 3) + 0:g}" for value in (low + high) / 2)
        yield (
            f"the model is {lengths(gaps):.4g} m from its origin, at ({middle}), so it appears "
            f"away from where it is placed; {_FIX}"
        )
    # What flies or swims is long rather than tall, and a bow or a banner is thin.
    elif (
        subject.is_figure
        and height >= max(0.9 * width, 1.5 * depth)
        and min(width, depth) > 0.1 * height
        and 0.3 * height < -low[1] < 0.8 * height
    ):
        yield (
            f"{-low[1]:.4g} m of the figure's {height:.4g} m is below its origin, so it sinks into "
            "the ground; in Blender, stand its feet on Z = 0 and apply the location"
        )
