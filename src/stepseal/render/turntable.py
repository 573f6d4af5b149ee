"""A film of a model turning once."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from stepseal.render.camera import orbiting
from stepseal.render.layout import View
from stepseal.render.stage import Stage
from stepseal.render.views import Shot, enclosing_sphere, grid_step, showing_side

FRAMES = 36
_SIZE = (384, 384)
_FRAME_MS = 80


def turntable(stage: Stage) -> list[View]:
    start, pitch = showing_side(stage)
    centre, radius = enclosing_sphere(stage.points)
    yaws = (start + 360 * frame / FRAMES for frame in range(FRAMES))
    cameras = (orbiting(centre, radius, yaw, pitch, 1.0, _SIZE) for yaw in yaws)
    return [View(stage, camera, grid=grid_step(stage.size)) for camera in cameras]


def gif_bytes(shots: Sequence[Shot]) -> bytes:
    """One palette for all frames, so that colours don't flicker."""
    frames = [shot.pictures[0] for shot in shots]
    palette = Image.fromarray(np.concatenate([frame[::2, ::2] for frame in frames[::3]])).quantize(
        method=Image.Quantize.MEDIANCUT
    )
    first, *rest = (Image.fromarray(frame).quantize(palette=palette) for frame in frames)
    out = io.BytesIO()
    first.save(
        out, "GIF", save_all=True, append_images=rest, duration=_FRAME_MS, loop=0, optimize=False
    )
    return out.getvalue()
