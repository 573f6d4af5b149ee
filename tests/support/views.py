"""Whether two models look the same, by the rasteriser, which shares no code with the carve."""

import numpy as np
from support.solids import drawn

from stepseal.gltf.scene import bounds
from stepseal.render import draw_view, prepare

SIZE = 96


def directions(count):
    """Yaws and pitches, spread evenly over the sphere."""
    heights = np.linspace(-1, 1, 2 * count + 1)[1::2]
    return zip(np.arange(count) * 137.508 + 11, np.degrees(np.arcsin(heights)), strict=True)


def changed_pixels(before, after, views=14, size=SIZE, **pose):
    """Summed over the views. `pose` is an animation's number and a time."""
    models = drawn(before, **pose), drawn(after, **pose)
    frame = bounds(models[0])
    stages = [prepare(surfaces, frame[0]) for surfaces in models]
    changed = 0
    for yaw, pitch in directions(views):
        one, other = (
            draw_view(stage, yaw=yaw, pitch=pitch, size=size, frame=frame, bare=True)
            for stage in stages
        )
        changed += int((one != other).any(axis=2).sum())
    return changed
