"""The picture of a failed clip check."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw

from stepseal.geometry.surface import Material, Surface
from stepseal.geometry.transforms import Floats, lengths
from stepseal.gltf.scene import bounds
from stepseal.render import draw_view, png_bytes, prepare
from stepseal.render.canvas import GUTTER, Canvas

_SIDE, _HEADER = 400, 44
_RING, _RING_RADIUS = (255, 40, 40), 16
_ORANGE = Material(colour=(1.0, 0.35, 0.02, 1.0), double_sided=True)
_GHOST = Material(colour=(0.15, 0.3, 0.6, 0.25), alpha_mode="BLEND")
_VIEWS = (("front", 0, 5), ("side", -90, 5), ("above", 0, 80))


def draw_clip(
    model: Sequence[Surface], wearer: Sequence[Surface], place: Floats, title: str
) -> bytes:
    """Three sides as the game shows them, then closer and through the wearer.

    Every view is centred on the place, which is ringed.
    """
    low, high = bounds([*model, *wearer])
    reach = lengths(np.maximum(high - place, place - low)) / 2
    rows = (
        ("", prepare([*wearer, *model]), reach),
        (", see-through", prepare([*_in(_GHOST, wearer), *_in(_ORANGE, model)]), reach / 2),
    )
    cell = _SIDE + GUTTER
    canvas = Canvas(3 * cell + GUTTER, _HEADER + 2 * cell)
    canvas.write(title, 12, 10, 20, room=3 * _SIDE - 24)
    for row, (note, stage, half) in enumerate(rows):
        for column, (name, yaw, pitch) in enumerate(_VIEWS):
            frame = (place - half, place + half)
            view = Image.fromarray(draw_view(stage, yaw=yaw, pitch=pitch, size=_SIDE, frame=frame))
            ImageDraw.Draw(view).circle((_SIDE / 2,) * 2, _RING_RADIUS, outline=_RING, width=3)
            x, y = GUTTER + column * cell, _HEADER + row * cell
            canvas.place(view, x, y, name + note)
    return png_bytes(canvas.image)


def _in(material: Material, surfaces: Sequence[Surface]) -> list[Surface]:
    return [replace(surface, material=material, colours=None) for surface in surfaces]
