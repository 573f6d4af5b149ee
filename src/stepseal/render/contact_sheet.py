"""Many models' strips on one picture."""

from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image

from stepseal.render.canvas import ACCENT, FAINT_INK, Canvas

_COLUMNS, _PANEL, _GAP, _HEADER, _LINE = 3, 162, 16, 52, 20
_WIDTH = 3 * _PANEL


class Tile(NamedTuple):
    name: str
    strip: Image.Image  # three square panels
    labels: Sequence[str]  # one for each panel, or none
    verdict: str
    warnings: Sequence[str]


def draw_contact_sheet(tiles: Sequence[Tile], title: str, key: str) -> Image.Image:
    rows = [tiles[start : start + _COLUMNS] for start in range(0, len(tiles), _COLUMNS)]
    heights = [_PANEL + _LINE * (3 + max(len(t.warnings) for t in row)) + 2 * _GAP for row in rows]
    width = _COLUMNS * (_WIDTH + _GAP) + _GAP
    canvas, y = Canvas(width, _HEADER + sum(heights)), _HEADER
    canvas.write(title, _GAP, 10, 26)
    canvas.write(key, width - _GAP, 18, 15, FAINT_INK, from_right=True)
    for row, height in zip(rows, heights, strict=True):
        for column, tile in enumerate(row):
            _draw_tile(canvas, tile, _GAP + column * (_WIDTH + _GAP), y)
        y += height
    return canvas.image


def _draw_tile(canvas: Canvas, tile: Tile, x: int, y: int) -> None:
    strip = tile.strip.resize((_WIDTH, _PANEL), Image.Resampling.LANCZOS)
    for index, label in enumerate(tile.labels):
        canvas.write(label, x + index * _PANEL, y, 13, FAINT_INK)
    y += _LINE
    for index in range(3):
        panel = strip.crop((index * _PANEL, 0, (index + 1) * _PANEL - 2, _PANEL))
        canvas.place(panel, x + index * _PANEL, y)
    y += _PANEL + 3
    canvas.write(tile.name, x, y, 18, room=_WIDTH)
    canvas.write(tile.verdict, x, y + _LINE + 2, 15, FAINT_INK, room=_WIDTH)
    for line, warning in enumerate(tile.warnings, 2):
        canvas.write(warning, x, y + line * _LINE + 2, 15, ACCENT, room=_WIDTH)
