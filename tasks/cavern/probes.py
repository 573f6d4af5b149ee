"""The calls that the kernel and both oracles must answer alike, refusals included."""

import math
import random
from typing import NamedTuple

from kernels.cavern.generator import Generator
from kernels.cavern.rules import FLOOR, MAX_CANDIDATES, WALL, Outcome, Settings

Vector = tuple[float, float, float]


class Refinement(NamedTuple):
    mask: bytes
    width: int
    height: int
    smoothing_steps: int = 2
    minimum_region_size: int = 4


class Placement(NamedTuple):
    """Classified against the last cave that was made."""

    positions: list[Vector]
    radii: list[float]
    origin: Vector = (0, 0, 0)
    cell_size: float = 1.0


Probe = Settings | Refinement | Placement


def ask(generator: Generator, probe: Probe) -> Outcome:
    if isinstance(probe, Settings):
        return generator.generate(probe)
    if isinstance(probe, Refinement):
        return generator.process_mask(*probe)
    return generator.classify_positions(*probe)


def probes_for(settings: Settings) -> list[Probe]:
    draws = random.Random(settings.seed)
    return [
        Placement([(4, 0, 4)], [0.5]),  # before there is any cave
        settings,
        *_refusals(settings),
        *_placements(draws, settings),
        *_limits(settings.seed),
        *(_small_cave(draws) for _ in range(24)),
        *_masks(draws),
    ]


def _refusals(good: Settings) -> list[Probe]:
    mask, place = bytes(64), (4.0, 0.0, 4.0)
    return [
        *(good._replace(width=side) for side in (7, 1025)),
        *(good._replace(height=side) for side in (7, 1025)),
        *(good._replace(smoothing_steps=steps) for steps in (-1, 13)),
        *(good._replace(minimum_region_size=size) for size in (0, good.width * good.height + 1)),
        *(good._replace(fill_percent=percent) for percent in (-1, 101)),
        *(good._replace(seed=seed) for seed in (-1, 2**32)),
        Refinement(mask, 4, 16),
        Refinement(mask, 8, 8, smoothing_steps=13),
        Refinement(mask, 8, 8, minimum_region_size=65),
        *(Refinement(cells, 8, 8) for cells in (b"", mask[1:], mask + b"\0")),
        *(Refinement(cells, 8, 8) for cells in (b"\x01" + mask[1:], mask[1:] + b"\xfe")),
        Placement([place], []),
        Placement([place] * (MAX_CANDIDATES + 1), [0.5] * (MAX_CANDIDATES + 1)),
        *(Placement([place], [0.5], cell_size=size) for size in (0.0, -1.0, math.nan, math.inf)),
    ]


def _placements(draws: random.Random, cave: Settings) -> list[Probe]:
    def scattered(count: int, origin: Vector, size: float) -> Placement:
        # In quarters of a cell, so that many footprints end on an edge, where rounding decides.
        def along(start: float, side: int) -> float:
            return start + draws.randint(-8, 4 * side + 8) * size / 4

        positions: list[Vector] = [
            (along(origin[0], cave.width), draws.randint(-9, 9), along(origin[2], cave.height))
            for _ in range(count)
        ]
        return Placement(
            positions, [draws.randint(0, 4) * size / 4 for _ in positions], origin, size
        )

    x, z = cave.width // 2 + 0.5, cave.height // 2 + 0.5  # always floor
    odd = [math.nan, math.inf, -math.inf, 3e38, -3e38, -0.5, -0.0]
    return [
        Placement([], []),
        scattered(500, (0, 0, 0), 1.0),
        scattered(1500, (-3.7, 2, 11.3), 0.1),
        Placement([(x, 0, z)] * MAX_CANDIDATES, [0.0] * MAX_CANDIDATES),
        Placement([(x, 0, z)] * len(odd), odd),
        *(Placement([(v, 0, z), (x, v, z), (x, 0, v)], [0.5] * 3) for v in odd),
        *(Placement([(x, 0, z)], [0.5], origin=(v, 0, 0)) for v in odd),
        *(Placement([(x, 0, z)], [0.5], cell_size=size) for size in (5e-324, 1e308)),
    ]


def _limits(seed: int) -> list[Probe]:
    return [
        Settings(0, 8, 8, 45, 0, 1),
        Settings(2**32 - 1, 9, 9, 45, 12, 81),
        Settings(seed, 1024, 8, 55, 1, 3),
        Settings(seed, 8, 1024, 55, 1, 3),
        Settings(seed, 20, 20, 0, 3, 400),
        Settings(seed, 20, 20, 100, 3, 1),
    ]


def _small_cave(draws: random.Random) -> Settings:
    ranges = [(0, 2**32 - 1), (8, 40), (8, 40), (35, 65), (0, 4), (1, 12)]
    return Settings(*(draws.randint(low, high) for low, high in ranges))


def _masks(draws: random.Random) -> list[Probe]:
    width, height = 33, 21
    cells = [(x, y) for y in range(height) for x in range(width)]
    patterns = [
        [False for _ in cells],
        [True for _ in cells],
        [(x + y) % 2 == 1 for x, y in cells],  # the most regions there can be
        [x % 2 == 0 and y != height - 2 for x, y in cells],  # a comb, joined only at its foot
        [min(x, y, width - 1 - x, height - 1 - y) % 2 == 0 for x, y in cells],  # nested rings
        [draws.random() < 0.5 for _ in cells],
    ]
    masks = [bytes(WALL if wall else FLOOR for wall in pattern) for pattern in patterns]
    return [Refinement(mask, width, height, *how) for mask in masks for how in ((0, 1), (1, 5))]
