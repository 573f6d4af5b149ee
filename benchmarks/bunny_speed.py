"""The bunny step beside plain C, and the four arms beside each other.

Run `python -m benchmarks.bunny_speed`. It needs gcc, and exits with 1 on a miss.
"""

import ctypes
import sys
from collections.abc import Callable
from functools import partial

from benchmarks.native import c_library, median_seconds, verdict
from kernels.bunny import kernel
from kernels.bunny.arms import ARMS
from kernels.bunny.population import Population
from kernels.bunny.preset import Preset

COUNTS = (1_000, 10_000, 100_000, 1_000_000)
ROUNDS = 101
BUNNIES_A_ROUND = 4_000_000
MOST_TIMES_C = 1.1

Calls = dict[str, Callable[[], object]]


def kernel_calls(population: Population) -> Calls:
    return {
        "step": partial(kernel.step, population.block, population.stride, population.fall),
        "pack": partial(kernel.pack, population.block, population.instances),
    }


def c_calls(library: ctypes.CDLL, population: Population) -> Calls:
    """The arguments are converted once, so that C pays as little for a call as ctypes allows."""
    block = ctypes.c_void_p(population.block.ctypes.data), ctypes.c_size_t(len(population))
    tuning = ctypes.c_float(population.stride), ctypes.c_float(population.fall)
    instances = ctypes.c_void_p(population.instances.ctypes.data)
    return {
        "step": partial(library.bunny_step, *block, *tuning),
        "pack": partial(library.bunny_pack, *block, instances),
    }


def require_equal_bytes(populations: list[Population]) -> None:
    if len({each.block.tobytes() + each.instances.tobytes() for each in populations}) != 1:
        raise SystemExit(f"the bytes differ at {len(populations[0])} bunnies")


def beside_c(library: ctypes.CDLL, count: int) -> dict[str, list[float]]:
    """Seconds for one call of each function: the kernel's, then C's."""
    ours, theirs = (Population(Preset(count)) for _ in range(2))
    for _ in range(300):  # by then every wall but the ceiling has been hit
        for call in (*kernel_calls(ours).values(), *c_calls(library, theirs).values()):
            call()
    require_equal_bytes([ours, theirs])

    # Both are timed on the same memory, as its alignment is worth more than the margin.
    sides, calls = (kernel_calls(ours), c_calls(library, ours)), BUNNIES_A_ROUND // count

    def repeat(call: Callable[[], object], _round: int) -> None:
        for _ in range(calls):
            call()

    rounds = {
        name: median_seconds([partial(repeat, side[name]) for side in sides], ROUNDS)
        for name in ("step", "pack")
    }
    return {name: [each / calls for each in seconds] for name, seconds in rounds.items()}


def arm_seconds(count: int) -> list[float]:
    populations = [Population(Preset(count)) for _ in ARMS]

    def frame(name: str, population: Population, _round: int) -> None:
        ARMS[name](population)

    rivals = [partial(frame, *pair) for pair in zip(ARMS, populations, strict=True)]
    seconds = median_seconds(rivals, 31)
    require_equal_bytes(populations)
    return seconds


def main() -> int:
    met = []
    print("| Bunnies | Function | numba us | C us | numba / C |\n| --- | --- | --- | --- | --- |")
    with c_library("bunny") as library:
        for count in COUNTS:
            for name, (ours, c) in beside_c(library, count).items():
                met.append(name != "step" or ours / c <= MOST_TIMES_C)
                print(f"| {count:,} | {name} | {ours * 1e6:.2f} | {c * 1e6:.2f} | {ours / c:.2f} |")
    print("\n| Arm | us a frame of 10,000 |\n| --- | --- |")
    for name, seconds in zip(ARMS, arm_seconds(10_000), strict=True):
        print(f"| {name} | {seconds * 1e6:.0f} |")
    return verdict(met)


if __name__ == "__main__":
    sys.exit(main())
