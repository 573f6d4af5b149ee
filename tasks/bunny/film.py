"""A short film for the trace, drawn from the instance buffer alone, as an engine would draw it."""

from pathlib import Path

from PIL import Image, ImageDraw

from kernels.bunny.mark import Mark
from kernels.bunny.preset import FOOTPRINT, Preset

COUNT = 40  # few enough to follow, and to keep the film small
SHOTS, FRAMES_A_SHOT = 30, 6
ZOOM = 0.5
SKY, FUR, INK = range(3)
PALETTE = [28, 44, 66, 240, 236, 228, 240, 180, 70]
BORDER = 16  # pixels round the bounds, with the caption in the lowest

# Ellipses in a footprint that runs from -1 to 1: a body and two ears.
SHAPE = [(-1, -0.2, 1, 1), (-0.7, -1, -0.35, 0.1), (0.35, -1, 0.7, 0.1)]


def record(path: Path, preset: Preset) -> None:
    mark, shots = Mark(preset._replace(population=COUNT, draw_scale=2)), []
    for number in range(SHOTS):
        if number == SHOTS * 2 // 3:
            mark.retune(preset.speed, -preset.gravity)
        shots.append(_draw(mark))
        mark.advance(FRAMES_A_SHOT)
    shots[0].save(path, save_all=True, append_images=shots[1:], duration=80, loop=0)


def _draw(mark: Mark) -> Image.Image:
    population, right, bottom = mark.population, BORDER + 1280 * ZOOM, BORDER + 720 * ZOOM
    shot = Image.new("P", (int(right) + BORDER, int(bottom) + 2 * BORDER), SKY)
    shot.putpalette(PALETTE)
    pen = ImageDraw.Draw(shot)
    pen.rectangle((BORDER, BORDER, right, bottom), outline=INK)
    half = FOOTPRINT / 2 * population.preset.draw_scale
    for index in range(len(population)):
        xx, _, _, yy, x, y = population.transform(index)
        for left, top, far, low in SHAPE:
            box = (
                x + left * half * xx,
                y + top * half * yy,
                x + far * half * xx,
                y + low * half * yy,
            )
            pen.ellipse([BORDER + value * ZOOM for value in box], FUR)
    caption = f"frame {population.frame}  |  gravity {population.preset.gravity:g}, {mark.history}"
    pen.text((BORDER, bottom + BORDER), caption, INK)
    return shot
