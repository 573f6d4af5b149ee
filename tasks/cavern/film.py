"""Pictures for the traces: a short film of the expedition, and caves side by side."""

from pathlib import Path

from PIL import Image, ImageDraw

from kernels.cavern.expedition import Expedition
from kernels.cavern.player import UNITS_PER_CELL
from tasks.cavern.pilot import shown

SCALE = 5  # pixels a cell
CAPTION_HEIGHT = 16
TICKS_PER_FRAME = 16
COLOURS = {
    "floor": (214, 203, 180),
    "wall": (44, 40, 52),
    "trail": (150, 175, 205),
    "player": (20, 80, 220),
    "marker": (235, 150, 0),
    "closed": (205, 40, 40),
    "open": (20, 160, 70),
}
INK = {name: index for index, name in enumerate(COLOURS)}


def side_by_side(caves: dict[str, bytes], width: int, height: int) -> Image.Image:
    sheet = _canvas(width * len(caves), height)
    for column, (caption, cells) in enumerate(caves.items()):
        sheet.paste(_terrain(cells, width, height), (column * width, 0))
        ImageDraw.Draw(sheet).text((column * width + 4, height), caption, INK["floor"])
    return sheet


def _canvas(width: int, height: int) -> Image.Image:
    canvas = Image.new("P", (width, height + CAPTION_HEIGHT), INK["wall"])
    canvas.putpalette([channel for colour in COLOURS.values() for channel in colour])
    return canvas


def _terrain(cells: bytes, width: int, height: int) -> Image.Image:
    return Image.frombytes("P", (width, height), cells.replace(b"\xff", bytes([INK["wall"]])))


class Film:
    """With no path, it draws nothing."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._frames: list[Image.Image] = []
        self._identity = ""
        self._trail: list[tuple[float, float]] = []

    def watch(self, game: Expedition) -> None:
        if self.path is None:
            return
        if game.identity != self._identity:
            self._identity, self._trail = game.identity, []
        pixels_per_unit = SCALE / UNITS_PER_CELL
        self._trail.append((game.player.x * pixels_per_unit, game.player.y * pixels_per_unit))
        if len(self._trail) % TICKS_PER_FRAME == 1 or game.completed:
            self._frames += [self._draw(game)] * (12 if game.completed else 1)

    def save(self) -> None:
        if self.path and self._frames:
            first, *rest = self._frames
            first.save(self.path, save_all=True, append_images=rest, duration=80, loop=0)

    def _draw(self, game: Expedition) -> Image.Image:
        cells, width, height = shown(game)
        terrain, frame = _terrain(cells, width, height), _canvas(width * SCALE, height * SCALE)
        frame.paste(terrain.resize((width * SCALE, height * SCALE), Image.Resampling.NEAREST))
        pen = ImageDraw.Draw(frame)
        pen.line(self._trail, INK["trail"], width=2)
        things = [(marker, "marker") for marker in game.markers]
        things += [(game.exit, "open" if game.exit_open else "closed")] if game.exit else []
        for (x, y), ink in things:
            pen.circle(((x + 0.5) * SCALE, (y + 0.5) * SCALE), SCALE, INK[ink])
        pen.circle(self._trail[-1], SCALE * 0.6, INK["player"])
        state = "completed" if game.completed else f"markers left: {len(game.markers)}"
        pen.text((4, height * SCALE), f"{game.identity}  |  {state}", INK["floor"])
        return frame
