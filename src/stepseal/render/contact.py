"""Many thumbnails on one page, to be read together."""

import io
import math
from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image, ImageOps

from stepseal.render.canvas import FAINT_INK, Canvas, png_bytes

_SIDE, _GAP, _CAPTION, _HEADER = 240, 8, 30, 52
_MOST_ACROSS = 6


class Thumbnail(NamedTuple):
    label: str
    picture: bytes | None  # encoded; None if there is none
    before: bytes | None = None


def contact_sheet(thumbnails: Sequence[Thumbnail], title: str = "") -> bytes:
    """A PNG. If any thumbnail has a `before`, all are shown as pairs."""
    paired = any(each.before is not None for each in thumbnails)
    wide = (2 * _SIDE + 2 if paired else _SIDE) + _GAP
    across = max(1, min(len(thumbnails), _MOST_ACROSS // (1 + paired)))
    top, tall = _HEADER if title else _GAP, _SIDE + _CAPTION + _GAP
    canvas = Canvas(_GAP + across * wide, top + math.ceil(len(thumbnails) / across) * tall)
    canvas.write(title, _GAP + 4, 12, 24, room=across * wide - 8)
    for number, each in enumerate(thumbnails):
        x, y = _GAP + number % across * wide, top + number // across * tall
        if paired:
            _place(canvas, each.before, x, y, "Before")
        _place(canvas, each.picture, x + paired * (_SIDE + 2), y, "After" * paired)
        canvas.write(each.label, x + 4, y + _SIDE + 6, 16, room=wide - _GAP - 8)
    return png_bytes(canvas.image)


def _place(canvas: Canvas, encoded: bytes | None, x: int, y: int, label: str) -> None:
    try:
        picture = Image.open(io.BytesIO(encoded or b""), formats=["PNG"]).convert("RGB")
    except (OSError, SyntaxError):  # thumbnails live in a cache, which may be gone or damaged
        canvas.place(Image.new("RGB", (_SIDE, _SIDE), (36, 40, 49)), x, y, label)
        canvas.write("no picture", x + _SIDE // 2 - 36, y + _SIDE // 2 - 10, 16, FAINT_INK)
    else:
        canvas.place(ImageOps.pad(picture, (_SIDE, _SIDE)), x, y, label)
