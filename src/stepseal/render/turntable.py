"""A film of a model turning once."""

import io

import numpy as np
from PIL import Image

from stepseal.render.camera import orbiting
from stepseal.render.stage import Stage
from stepseal.render.views import (
    Shot,
    enclosing_sphere,
    grid_step,
    own_shadow,
    shoot,
    showing_side,
)

FRAMES = 36
_SIZE = (384, 384)
_FRAME_MS = 80


def turntable(stage: Stage) -> list[Shot]:
    start, pitch = showing_side(stage)
    centre, radius = enclosing_sphere(stage.points)
    grid, shots = grid_step(stage.size), []
    for frame in range(FRAMES):
        yaw = start + 360 * frame / FRAMES
        camera = orbiting(centre, radius, yaw, pitch, 1.0, _SIZE)
        shots.append(shoot(stage, camera, ["day"], own_shadow(stage, yaw), grid))
    return shots


def gif_bytes(shots: list[Shot]) -> bytes:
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
