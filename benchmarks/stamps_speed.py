"""Stamp tiles beside plain C, and on two threads beside one.

Run `python -m benchmarks.stamps_speed`. It needs gcc and two idle cores; a miss exits with 1.
"""

import ctypes
import itertools
import sys
import time
from collections.abc import Callable

import numpy as np

from benchmarks.native import c_library, median_seconds, verdict
from kernels.stamps import landmarks
from kernels.stamps.density import LEVEL
from kernels.stamps.placement import resolve
from kernels.stamps.records import Layout
from kernels.stamps.tiles import Batch, hashes
from kernels.stamps.world import World

ROUNDS = 101
# With these too, gcc vectorises the loops that numba does, and the bytes stay the same.
VECTORISING = "-fno-math-errno", "-fno-trapping-math"
MOST_TIMES_C, LEAST_ON_TWO_THREADS = 1.25, 1.7
WHOLE_WORLD = list(itertools.product(range(-8, 8), range(-8, 8), range(-3, 4)))


class WorldInC(World):
    """The same threads and allocations, round the C functions."""

    def __init__(self, layout: Layout, library: ctypes.CDLL) -> None:
        super().__init__(layout)
        self.library = library

    def build_share(self, keys: np.ndarray) -> Batch:
        def call(name: str, *arguments: int | np.ndarray) -> None:
            words = (a if isinstance(a, int) else a.ctypes.data for a in (len(keys), *arguments))
            getattr(self.library, name)(*map(ctypes.c_int64, words))

        batch, signs = Batch(keys), np.empty((len(keys), LEVEL), np.int32)
        scene = self.layout.seed, len(self.tree), self.stamps, self.tree
        call("sample_tiles", *scene, batch.keys, batch.density, batch.facts)
        call("count_tiles", batch.facts, batch.density, signs, batch.starts)
        call("mesh_tiles", batch.keys, batch.density, signs, batch.starts, *batch.allocate_mesh())
        return batch


def require_equal_bytes(worlds: list[World], keys: np.ndarray) -> None:
    builds = (list(world.build(keys, workers)) for world in worlds for workers in (1, 2))
    first, *rest = ((hashes(tiles), [tile[:4] for tile in tiles]) for tiles in builds)
    if any(other != first for other in rest):
        raise SystemExit("the tiles differ between numba and C, or between one thread and two")


def compare(name: str, worlds: list[World], keys: np.ndarray) -> list[bool]:
    def rival(world: World, workers: int) -> Callable[[int], int]:
        return lambda _: len(world.build(keys, workers))

    require_equal_bytes(worlds, keys)
    ours, c, vectorised = median_seconds([rival(world, 1) for world in worlds], ROUNDS)
    threaded = [rival(world, workers) for world in worlds[:2] for workers in (1, 2)]
    one, two, c_one, c_two = median_seconds(threaded, ROUNDS, time.perf_counter)
    times = f"{ours / len(keys) * 1e6:.1f} | {c / len(keys) * 1e6:.1f} | {ours / c:.2f}"
    print(f"| {name} | {times} | {ours / vectorised:.2f} | {one / two:.2f} | {c_one / c_two:.2f} |")
    return [ours / c <= MOST_TIMES_C, one / two >= LEAST_ON_TWO_THREADS]


def main() -> int:
    world = World(resolve(0, landmarks.demo()))
    stamped = [tile.key for tile in world.build(WHOLE_WORLD) if tile.candidates]
    print("| Tiles | numba us a tile | C us a tile | numba / C | numba / vectorised C ", end="")
    print("| numba's gain from 2 threads | C's gain |\n" + "| --- " * 7 + "|")
    with c_library("stamps") as plain, c_library("stamps", *VECTORISING) as vectorised:
        worlds = [world, WorldInC(world.layout, plain), WorldInC(world.layout, vectorised)]
        met = compare("Those that stamps meet, 5 times over", worlds, np.array(stamped * 5))
        met += compare("The whole world", worlds, np.array(WHOLE_WORLD))
    return verdict(met)


if __name__ == "__main__":
    sys.exit(main())
