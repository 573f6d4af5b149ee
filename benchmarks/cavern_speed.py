"""The cave beside plain C and the Python oracle, and how soon a cancellation is acknowledged.

Run `python -m benchmarks.cavern_speed`. It needs gcc and two cores, and exits with 1 on a miss.
"""

import ctypes
import random
import sys
import time
from statistics import median

from benchmarks.native import c_library, median_seconds, verdict
from kernels.cavern import oracle
from kernels.cavern.generator import Generator
from kernels.cavern.rules import Settings
from kernels.cavern.worker import Worker

PAIRS = 101
CANCELLATIONS = 120
PATIENCE = 120  # seconds
MOST_TIMES_C, LEAST_TIMES_PYTHON, MOST_CANCEL_SHARE = 1.25, 100, 0.01


def cave_seconds(library: ctypes.CDLL, side: int) -> tuple[float, float, float]:
    """The kernel's, C's and the oracle's CPU time for one cave. Each round has a new seed."""
    generator, generate = Generator(), library.cavern_generate
    generate.argtypes, generate.restype = [ctypes.c_uint32] * 6, ctypes.c_void_p

    def kernel(seed: int) -> bytes:
        return generator.generate(Settings(seed, side, side)).data

    def in_c(seed: int) -> bytes:
        return ctypes.string_at(generate(*Settings(seed, side, side)), side * side)

    def in_python(seed: int) -> bytes:
        return oracle.generate(*Settings(seed, side, side))[0]

    ours, c = median_seconds([kernel, in_c], PAIRS)
    return ours, c, median_seconds([kernel, in_python], 3)[1]


def cancellation_seconds() -> tuple[list[float], list[float]]:
    """Wall time from calling `cancel` until the kernel has stopped, and until the worker is idle.

    A sample counts only if the kernel was seen running on another core just before the call, at a
    point drawn from the whole build. Waiting for a core would measure the scheduler.
    """
    settings, draws = Settings(1, 1024, 1024), random.Random(1)
    stopped: list[float] = []
    idle: list[float] = []
    deadline = time.monotonic() + PATIENCE
    with Worker() as worker:
        while len(stopped) < CANCELLATIONS:
            if time.monotonic() > deadline:
                raise SystemExit("two cores were never free at once; run this on a quieter machine")
            worker.submit(settings)
            time.sleep(draws.uniform(0, 0.006))
            running = _is_running(worker)
            started = time.perf_counter()
            worker.cancel()
            while running and not worker.stopped:
                pass
            acknowledged = time.perf_counter()
            worker.wait_idle(PATIENCE)
            if running:
                stopped.append(acknowledged - started)
                idle.append(time.perf_counter() - started)
    return stopped, idle


def _is_running(worker: Worker) -> bool:
    seen, give_up = worker.progress, time.perf_counter() + 100e-6
    while worker.progress == seen and time.perf_counter() < give_up:
        pass
    return 0 < seen < worker.progress and time.perf_counter() < give_up


def main() -> int:
    met = []
    print("| Cave | numba ms | C ms | Python ms | numba / C | Python / numba |")
    print("| --- | --- | --- | --- | --- | --- |")
    with c_library("cavern") as library:
        for side in (512, 1024):
            ours, c, python = cave_seconds(library, side)
            met += [ours / c <= MOST_TIMES_C, python / ours >= LEAST_TIMES_PYTHON]
            times = f"{ours * 1e3:.2f} | {c * 1e3:.2f} | {python * 1e3:.0f}"
            print(f"| {side} | {times} | {ours / c:.2f} | {python / ours:.0f} |")

    stopped, idle = cancellation_seconds()
    met.append(median(stopped) / ours <= MOST_CANCEL_SHARE)
    print(
        "\n| From `cancel` until | median us | 95th percentile us | max us | median / 1024 cave |"
    )
    print("| --- | --- | --- | --- | --- |")
    for name, samples in (("the kernel acknowledges", stopped), ("the worker is idle", idle)):
        figures = median(samples), sorted(samples)[len(samples) * 95 // 100], max(samples)
        times = " | ".join(f"{figure * 1e6:.1f}" for figure in figures)
        print(f"| {name} | {times} | {figures[0] / ours:.2%} |")
    return verdict(met)


if __name__ == "__main__":
    sys.exit(main())
