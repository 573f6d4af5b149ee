"""The sheet that someone reads before a model may be installed."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from stepseal.geometry.surface import Surface
from stepseal.render import layout, marks
from stepseal.render.canvas import (
    ACCENT,
    CARD,
    FAINT_INK,
    GUTTER,
    INK,
    Canvas,
    dimensions,
    wrapped,
)
from stepseal.render.figure import HEIGHT
from stepseal.render.layout import WIDTH, Panel
from stepseal.render.painter import paint
from stepseal.render.views import Pixels, Shot
from stepseal.wording import shortened

_HEADER, _MARGIN, _TEXT, _LINE = 60, 14, 16, 22
_WARNING_PAPER = (66, 48, 18)
_MOST_WARNINGS = 6
MOST_LINES = 6  # under a heading


@dataclass(frozen=True, eq=False)
class Words:
    title: str
    warnings: Sequence[str] = ()
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)  # heading -> paragraphs
    painter: str = "drawn by stepseal"


@dataclass(frozen=True, eq=False)
class Sheet:
    image: Pixels
    blank: bool  # the fitted day view holds no pixel of the model
    fitted: Pixels  # that view, unlabelled
    coverage: float  # the share of it that the model fills
    digest: str  # of the views, before any lettering


def draw_sheet(surfaces: Sequence[Surface], title: str) -> Sheet:
    """The views alone, for surfaces that come from no file."""
    panels = layout.main_panels(layout.stand(surfaces))
    return compose(panels, list(paint([panel.view for panel in panels])), Words(title))


def compose(
    panels: Sequence[Panel], shots: Sequence[Shot], words: Words, band: Pixels | None = None
) -> Sheet:
    """From the top: the name, warnings, a shot for each panel, any `band`, and the facts."""
    warnings = [
        wrapped(warning, _TEXT, WIDTH - 4 * _MARGIN, 2)
        for warning in shortened(words.warnings, _MOST_WARNINGS)
    ]
    room = (WIDTH - GUTTER) // max(len(words.columns), 1) - GUTTER
    columns = {name: _lines(text, room - 2 * _MARGIN) for name, text in words.columns.items()}
    top = _HEADER + (sum(map(len, warnings)) * _LINE + 16 + GUTTER if warnings else 0)
    band_top = top + layout.bottom(panels)
    facts_top = band_top + (0 if band is None else len(band) + GUTTER)
    facts_height = max(((len(lines) + 2) * _LINE for lines in columns.values()), default=-GUTTER)
    canvas = Canvas(WIDTH, facts_top + facts_height + GUTTER)
    _write_header(canvas, panels[0], words)
    _write_warnings(canvas, warnings, top)
    digest = hashlib.sha256()
    for panel, shot in zip(panels, shots, strict=True):
        digest.update(shot.pictures.data)
        _place(canvas, panel, shot, top)
    marks.mark_fitted(canvas, panels[0], top)
    if band is not None:
        canvas.place(band, GUTTER, band_top)
    for column, (heading, lines) in enumerate(columns.items()):
        x = GUTTER + column * (room + GUTTER)
        canvas.fill(x, facts_top, room, facts_height, CARD)
        for row, line in enumerate([heading, *lines]):
            y, ink = facts_top + 9 + row * _LINE + 3 * bool(row), INK if row else marks.FRONT
            canvas.write(line, x + _MARGIN, y, _TEXT, ink, room=room - 2 * _MARGIN)
    coverage, fitted = shots[0].coverage, shots[0].pictures[0]
    return Sheet(np.asarray(canvas.image), not coverage, fitted, coverage, digest.hexdigest())


def _lines(paragraphs: Sequence[str], room: int) -> list[str]:
    """Each paragraph has a line, and the first ones may run on into what is left."""
    lines: list[str] = []
    kept = shortened(paragraphs, MOST_LINES - 1) if paragraphs[MOST_LINES:] else paragraphs
    for done, paragraph in enumerate(kept, 1):
        lines += wrapped(paragraph, _TEXT, room, MOST_LINES - len(lines) - len(kept) + done)
    return lines


def _place(canvas: Canvas, panel: Panel, shot: Shot, top: int) -> None:
    width, height = panel.view.camera.size
    for row, (picture, label) in enumerate(zip(shot.pictures, panel.labels, strict=True)):
        is_lost = not (panel.is_plan or shot.cover.any())
        y = top + panel.y + row * (height + GUTTER)
        canvas.place(picture, panel.x, y, label + ": not drawn" * is_lost)
    if pose := panel.view.pose:
        canvas.tag(f"{pose.time:.2f} s", panel.x + 6, top + panel.y + height - 30, width, FAINT_INK)
    if panel.is_plan:
        marks.mark_plan(canvas, panel, top)
    marks.mark_ring(canvas, panel, top)


def _write_header(canvas: Canvas, first: Panel, words: Words) -> None:
    stage, right = first.view.stage, WIDTH - _MARGIN
    facts = (
        f"{stage.face_count:,} triangle{'s' * (stage.face_count != 1)}     {dimensions(stage.size)}"
    )
    key = f"origin     figure {HEIGHT} m     width x height x depth     {words.painter}"
    used = canvas.write(facts, right, 7, 22, from_right=True)
    keyed = canvas.write(key, right, 36, 14, FAINT_INK, room=800, from_right=True)
    marks.dot(canvas, (right - keyed - 10, 45))
    canvas.write(words.title, _MARGIN, 12, 30, room=WIDTH - max(used, keyed) - 70)


def _write_warnings(canvas: Canvas, warnings: list[list[str]], bottom: int) -> None:
    if warnings:
        canvas.fill(GUTTER, _HEADER, WIDTH - 2 * GUTTER, bottom - _HEADER - GUTTER, _WARNING_PAPER)
    y = _HEADER + 9
    for lines in warnings:
        marks.polygon(canvas, [(14, y + 16), (30, y + 16), (22, y + 2)], ACCENT)
        for line in lines:
            canvas.write(line, 40, y, _TEXT, room=WIDTH - 40 - _MARGIN)
            y += _LINE
