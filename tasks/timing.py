"""The clock of the speed workloads."""

import time
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")

AT_LEAST = 0.15  # seconds; Windows counts CPU time in steps of 16 ms


def mean_cpu_time(work: Callable[[], Result]) -> tuple[Result, float]:
    """Repeat short work. CPU time leaves out the pauses of a busy machine."""
    started, calls = time.thread_time(), 0
    while True:
        result, calls = work(), calls + 1
        if (elapsed := time.thread_time() - started) >= AT_LEAST:
            return result, elapsed / calls
