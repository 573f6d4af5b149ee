"""What is drawn over a view, whoever painted it: the origin, the ground line and the front."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from PIL import Image, ImageDraw

from stepseal.render.canvas import ACCENT, INK, PAPER, Canvas, Colour
from stepseal.render.layout import Panel, front_arrow

Pixel = tuple[float, float]

FRONT, _RING = (110, 180, 255), (255, 70, 70)
_FINER = 3  # Pillow doesn't smooth shapes, so they are drawn larger and reduced


def mark_fitted(canvas: Canvas, panel: Panel, top: int) -> None:
    stage, camera = panel.view.stage, panel.view.camera
    tail, tip = front_arrow(stage)
    side, neck = np.array([0.3 * (tip - tail)[2], 0, 0]), (tail + tip) / 2
    barbs = [(tail, 1 / 3), (neck, 1 / 3), (neck, 1), (tip, 0), (neck, -1), (neck, -1 / 3)]
    outline = [_seen(panel, at + side * out, top) for at, out in (*barbs, (tail, -1 / 3))]
    if corners := [pixel for pixel in outline if pixel] if all(outline) else []:
        polygon(canvas, corners, FRONT)
        x, y = corners[3][0] - 40, max(y for _, y in corners) + 4
        x = min(max(x, panel.x + 6), panel.x + camera.size[0] - 90)
        canvas.tag("front +Z", int(x), int(min(y, top + panel.y + camera.size[1] - 28)), 90, FRONT)
    if origin := _seen(panel, -stage.origin, top):
        dot(canvas, origin)


def mark_plan(canvas: Canvas, panel: Panel, top: int) -> None:
    stage, camera = panel.view.stage, panel.view.camera
    (width, height), origin = camera.size, _seen(panel, -stage.origin, top)
    if origin is None:
        return
    left, bottom = panel.x, top + panel.y + height
    if not camera.pitch:
        line = round(origin[1])
        under = (left, line, left + width - 1, bottom - 1)
        ImageDraw.Draw(canvas.image, "RGBA").rectangle(under, (*PAPER, 80))
        canvas.fill(left, line, width, 1, INK)
        canvas.write("y = 0", left + 6, line + 2, 14)
    if camera.pitch or camera.yaw:
        # The front is down from above, and to the right from the side.
        x, y = left + width - 16, bottom - 15
        arrow = [(-6, -6), (6, -6), (0, 7)] if camera.pitch else [(-6, -6), (-6, 6), (7, 0)]
        polygon(canvas, [(x + across, y + down) for across, down in arrow], FRONT)
        canvas.write("front", x - 10, y - 9, 14, from_right=True)
    dot(canvas, origin)


def mark_ring(canvas: Canvas, panel: Panel, top: int) -> None:
    if panel.ring is not None and (centre := _seen(panel, panel.ring, top)):
        _circle(canvas, centre, 13, _RING, filled=False)


def dot(canvas: Canvas, centre: Pixel) -> None:
    """The origin."""
    _circle(canvas, centre, 7, PAPER)
    _circle(canvas, centre, 5, ACCENT)


def polygon(canvas: Canvas, corners: Sequence[Pixel], colour: Colour) -> None:
    with _smoothly(canvas, corners, colour) as (draw, finer):
        draw.polygon(finer, 255)


def _circle(canvas: Canvas, at: Pixel, radius: int, colour: Colour, filled: bool = True) -> None:
    box = [(at[0] - radius, at[1] - radius), (at[0] + radius, at[1] + radius)]
    with _smoothly(canvas, box, colour) as (draw, finer):
        draw.ellipse(finer, 255 * filled, 255, 2 * _FINER)


@contextmanager
def _smoothly(
    canvas: Canvas, points: Sequence[Pixel], colour: Colour
) -> Iterator[tuple[ImageDraw.ImageDraw, list[Pixel]]]:
    (left, top), (right, bottom) = (map(int, end(points, axis=0)) for end in (np.min, np.max))
    mask = Image.new("L", ((right - left + 2) * _FINER, (bottom - top + 2) * _FINER))
    yield ImageDraw.Draw(mask), [((x - left) * _FINER, (y - top) * _FINER) for x, y in points]
    canvas.image.paste(colour, (left, top), mask.reduce(_FINER))


def _seen(panel: Panel, point: np.ndarray, top: int) -> Pixel | None:
    """Where on the sheet a point of the stage is; None if it is outside the panel."""
    camera = panel.view.camera
    x, y = camera.pixel(point) or (-1, -1)
    is_inside = 0 <= x < camera.size[0] and 0 <= y < camera.size[1] - 1
    return (panel.x + x, top + panel.y + y) if is_inside else None
