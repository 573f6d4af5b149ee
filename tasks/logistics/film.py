"""A short film of the deliveries, drawn from the snapshot and the inventory alone."""

from pathlib import Path

from PIL import Image, ImageDraw

from kernels.logistics import kernel
from kernels.logistics.post import Post

SCALE = 20  # pixels a cell
CAPTION_HEIGHT = 16
COLOURS = {
    "#": (44, 52, 48),
    ".": (214, 208, 190),
    "S": (240, 180, 70),
    "D": (110, 200, 130),
    kernel.IDLE: (130, 130, 140),
    kernel.TO_SOURCE: (30, 90, 220),
    kernel.TO_DESTINATION: (205, 60, 30),
}
INK = {name: index for index, name in enumerate(COLOURS)}


class Film:
    """With no path, it draws nothing."""

    def __init__(self, path: Path | None, map_text: str) -> None:
        self.path = path
        self._frames: list[Image.Image] = []
        rows = map_text.split()
        self._map = Image.new("P", (len(rows[0]) * SCALE, len(rows) * SCALE + CAPTION_HEIGHT))
        self._map.putpalette([channel for colour in COLOURS.values() for channel in colour])
        for y, row in enumerate(rows):
            for x, kind in enumerate(row):
                self._map.paste(INK[kind], (x * SCALE, y * SCALE, (x + 1) * SCALE, (y + 1) * SCALE))

    def watch(self, post: Post) -> None:
        if self.path is None:
            return
        frame = self._map.copy()
        pen = ImageDraw.Draw(frame)
        for cell, parcels in post.inventory().items():
            pen.text(_centre(*cell), str(parcels), INK["#"], anchor="mm")
        for worker, x, y, state, _job in post.worker_snapshot().astype(int).tolist():
            pen.circle(_centre(x, y), SCALE * 0.4, INK[state])
            pen.text(_centre(x, y), str(worker), INK["."], anchor="mm")
        caption = (
            f"tick {post.tick}  |  grey: idle, blue: fetching, red: carrying from orange to green"
        )
        pen.text((4, frame.height - CAPTION_HEIGHT), caption, INK["."])
        self._frames.append(frame)

    def save(self) -> None:
        if self.path and self._frames:
            first, *rest = self._frames + self._frames[-1:] * 12
            first.save(self.path, save_all=True, append_images=rest, duration=80, loop=0)


def _centre(x: int, y: int) -> tuple[float, float]:
    return (x + 0.5) * SCALE, (y + 0.5) * SCALE
