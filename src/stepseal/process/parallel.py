"""Splits a long list of pure work between this process and workers on the other cores."""

import os
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_LEAST_SHARE = 200  # items; a smaller share is done before its worker has started
_MOST_SHARES = 6  # each costs the memory of a process


def every_core() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def in_shares(
    function: Callable[[Any, Sequence[Item]], list[Answer]],
    common: Any,
    items: Sequence[Item],
    least: int = _LEAST_SHARE,
) -> list[Answer]:
    """`function(common, items)`, for a module-level function that treats each item alone."""
    count = min(every_core(), len(items) // least, _MOST_SHARES)
    if count < 2:
        return function(common, items)
    from concurrent.futures import ThreadPoolExecutor

    from stepseal.process.worker import WorkerPool

    # This process needs no time to start, so it takes more.
    size = (len(items) - least // 2) // count
    theirs = [items[start : start + size] for start in range(0, size * (count - 1), size)]
    target = f"{function.__module__}:{function.__name__}"
    with ThreadPoolExecutor(len(theirs)) as waiters, WorkerPool(len(theirs)) as pool:
        calls = [waiters.submit(pool.call, target, common, share) for share in theirs]
        ours = function(common, items[size * len(theirs) :])
        return [answer for call in calls for answer in call.result()] + ours
