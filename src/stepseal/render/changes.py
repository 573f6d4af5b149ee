"""A band that shows the version in the game beside the new one, with what differs in words."""

from collections.abc import Sequence

import numpy as np

from stepseal.render.canvas import ACCENT, FAINT_INK, GUTTER, INK, Canvas
from stepseal.render.comparison import OLD, outline, side_by_side, together
from stepseal.render.stage import Stage
from stepseal.render.views import Pixels
from stepseal.wording import and_more

Rows = Sequence[tuple[str, str]]  # a caption and its text

_VIEW = (280, 280)
_HEADER, _ROW, _CAPTION = 40, 28, 100
_MOST_ROWS = 24
_ALARM = (248, 113, 113)
_COLOURS = {"Lost": _ALARM, "Unknown": _ALARM, "Not drawn": _ALARM}


def draw_band(old: Stage | None, new: Stage, title: str, rows: Rows, width: int) -> Pixels:
    """`old` is None when its files are gone."""
    rows = _few(rows)
    canvas = Canvas(width, _HEADER + max(_VIEW[1], _ROW * len(rows)) + GUTTER)
    canvas.write(title, GUTTER + 10, 9, 20, INK, room=2 * _VIEW[0])
    columns = [GUTTER + column * (_VIEW[0] + GUTTER) for column in range(4)]
    stages = together(old, new)[0] if old else (new,)
    views, _ = side_by_side(stages, _VIEW)
    canvas.place(views[-1], columns[1], _HEADER, "New")
    if old:
        canvas.place(views[0], columns[0], _HEADER, "Old")
        picture = outline(stages, (90.0, 0.0), _VIEW)[0]
        canvas.place(picture, columns[2], _HEADER, "Side")
        key = columns[3] - 12
        key -= canvas.write("only new", key, 14, 16, ACCENT, from_right=True) + 16
        canvas.write("only old", key, 14, 16, OLD, from_right=True)
    else:
        for line, words in enumerate(("The old version's files", "are gone: it can't be drawn.")):
            canvas.write(words, columns[0] + 20, _HEADER + 110 + line * _ROW, 18, OLD)
    _write_rows(canvas, rows, columns[3 if old else 2] + 12, _HEADER, width)
    return np.asarray(canvas.image)


def draw_rows(rows: Rows, width: int) -> Pixels:
    """The words alone, to go under a larger picture."""
    rows = _few(rows)
    canvas = Canvas(width, _ROW * len(rows) + 12)
    _write_rows(canvas, rows, GUTTER + 10, 4, width)
    return np.asarray(canvas.image)


def _few(rows: Rows) -> Rows:
    more = len(rows) - _MOST_ROWS
    return rows if more <= 0 else [*rows[:_MOST_ROWS], ("", f"{and_more(more)}, in the record")]


def _write_rows(canvas: Canvas, rows: Rows, x: int, top: int, width: int) -> None:
    for row, (caption, text) in enumerate(rows):
        y = top + row * _ROW
        canvas.write(caption, x, y, 18, _COLOURS.get(caption, FAINT_INK))
        canvas.write(text, x + _CAPTION, y, 18, INK, room=width - x - _CAPTION - 12)
