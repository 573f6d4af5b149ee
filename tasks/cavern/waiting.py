"""Waits are bounded by the clock, never by a count of tries: a busy machine stretches a try."""

import time
from collections.abc import Callable

from stepseal.workload import require

PATIENCE = 120.0  # seconds


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        require(time.monotonic() < deadline, f"waited {PATIENCE:.0f} s for {what}")
        time.sleep(0.0001)
