"""What the benchmarks against C share: building the yardstick, and timing rivals in turn."""

import ctypes
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from stepseal import process

GCC = ["gcc", "-O3", "-march=native", "-ffp-contract=off", "-shared", "-fPIC"]


@contextmanager
def c_library(name: str, *flags: str) -> Iterator[ctypes.CDLL]:
    """Build and load benchmarks/c/<name>.c."""
    source = Path(__file__).resolve().parent / "c" / f"{name}.c"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        library = str(Path(folder, f"{name}.so"))
        built = process.run([*GCC, source, "-o", library, "-lm", *flags], cwd=Path(folder))
        if built.code:
            raise SystemExit(f"gcc could not build {source}:\n{built.output}")
        yield ctypes.CDLL(library)


def median_seconds(
    rivals: Sequence[Callable[[int], object]],
    rounds: int,
    clock: Callable[[], float] = time.thread_time,
) -> list[float]:
    """Each rival's median time. All are called with the round's number, and must answer alike.

    They take turns, in an order that flips each round, so that a busy spell falls on all of them.
    """
    samples: list[list[float]] = [[] for _ in rivals]
    order = list(zip(rivals, samples, strict=True))
    for number in range(rounds):
        answers = []
        for rival, times in reversed(order) if number % 2 else order:
            started = clock()
            answer = rival(number)
            times.append(clock() - started)
            answers.append(answer)
        if any(answer != answers[0] for answer in answers):
            raise SystemExit(f"the rivals' answers differ in round {number}")
    return [median(times) for times in samples]


def verdict(met: Sequence[bool]) -> int:
    """Print whether every target was met, and return the exit code."""
    print("\nEvery target is met." if all(met) else "\nA target is missed.")
    return 0 if all(met) else 1
