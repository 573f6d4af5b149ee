"""What the benchmarks of whole commands share: timing them in turn, and a table of ratios."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

# Python keeps its bytecode, as it does for users, and no peer reports on its use.
ENVIRONMENT = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"} | {
    "DO_NOT_TRACK": "1"
}
_MEASURE = """
import os, sys, time
started = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - started, usage.ru_maxrss / 1024)
sys.exit(bool(status))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of its largest process


def script(name: str) -> str:
    """A command that is installed beside this Python."""
    return str(Path(sys.executable).with_name(name))


def cost_of(argv: Sequence[str], folder: Path, **variables: str) -> Cost:
    """Linux only. A small process starts it, since a child inherits its parent's peak memory."""
    measure = [sys.executable, "-S", "-c", _MEASURE, *argv]
    env = ENVIRONMENT | variables
    done = subprocess.run(measure, cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(argv)[:200]} failed in {folder}:\n{done.stderr}")
    return Cost(*map(float, done.stdout.split()))


def in_turn(rivals: Sequence[Callable[[], Cost]], rounds: int, warm_up: int = 1) -> list[Cost]:
    """Each rival's median. They take turns, so that a busy spell falls on all of them."""
    samples = [[rival() for rival in rivals] for _ in range(warm_up + rounds)][warm_up:]
    return [Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*samples, strict=True)]


class Table:
    def __init__(self) -> None:
        self.met: list[bool] = []
        print("| Work | Against | Ours | Theirs | Ratio | At most |\n" + "| --- " * 6 + "|")

    def row(
        self, work: str, peer: str, ours: float, theirs: float, most: float | None, unit: str = "s"
    ) -> None:
        ratio, target = ours / theirs, ""
        if most is not None:
            self.met.append(ratio <= most)
            target = f"{most:g}" + ("" if ratio <= most else ", missed")
        figures = " | ".join(f"{value:.{3 * (unit == 's')}f} {unit}" for value in (ours, theirs))
        print(
            f"| {work} | {peer} | {figures} | {ratio:.{2 + (ratio < 0.1)}f} | {target} |",
            flush=True,
        )
