"""What a designer authors for the bunny mark: its limits, and how it is saved."""

import math
from pathlib import Path
from typing import NamedTuple

from kernels.common import documents
from kernels.common.limits import real_within, within

MAX_COUNT = 1_000_000
MAX_SPEED = 16
MAX_GRAVITY = 10_000
FOOTPRINT = 14  # pixels across, at a scale of 1
SCALE_BOUND = 1.5  # every bunny's own scale is below this


class Preset(NamedTuple):
    population: int = 1000
    speed: float = 1.0
    gravity: float = 750.0  # pixels a second, each second; positive is down
    seed: int = 1
    texture: str = "bunny"  # this and the draw scale are for whoever draws
    draw_scale: float = 1.0

    @property
    def margin(self) -> int:
        """Nothing is drawn further than this many pixels outside the bounds."""
        return math.ceil(FOOTPRINT * self.draw_scale * SCALE_BOUND / 2)

    def checked(self) -> "Preset":
        """Itself, or a ValueError that names the first field that is out of range."""
        low, high = -MAX_GRAVITY, MAX_GRAVITY
        rules = [
            (within(self.population, 1, MAX_COUNT), f"an integer from 1 to {MAX_COUNT}"),
            (real_within(self.speed, 0, MAX_SPEED), f"a number from 0 to {MAX_SPEED}"),
            (real_within(self.gravity, low, high), f"a number from {low} to {high}"),
            (within(self.seed, 0, 2**32 - 1), f"an integer from 0 to {2**32 - 1}"),
            (isinstance(self.texture, str) and self.texture != "", "a name"),
            (real_within(self.draw_scale, 1 / 16, 16), "a number from 0.0625 to 16"),
        ]
        for field, value, (holds, expected) in zip(self._fields, self, rules, strict=True):
            if not holds:
                raise ValueError(f"{field}: expected {expected}, got {value!r}")
        return self


def save_preset(path: Path | str, preset: Preset) -> None:
    documents.save(path, preset.checked()._asdict())


def load_preset(path: Path | str) -> Preset:
    return Preset(**documents.load(path, *Preset._fields)).checked()
