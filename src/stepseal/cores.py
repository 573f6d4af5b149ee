"""Splits a long list of pure work between this process and workers on the other cores."""

import contextlib
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import IO, Any, TypeVar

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
    least: int | None = None,
) -> list[Answer]:
    """`function(common, items)`, for a module-level function that treats each item alone."""
    least = least or _LEAST_SHARE
    count = min(every_core(), len(items) // least, _MOST_SHARES)
    if count < 2:
        return function(common, items)
    if _may_fork():
        return _in_forks(partial(function, common), items, count)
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


def _may_fork() -> bool:
    """A fork needn't import anything. It is unsafe beside threads and on macOS."""
    return sys.platform == "linux" and threading.active_count() == 1


def _in_forks(
    work: Callable[[Sequence[Item]], list[Answer]], items: Sequence[Item], count: int
) -> list[Answer]:
    ours, *theirs = (
        items[len(items) * n // count : len(items) * (n + 1) // count] for n in range(count)
    )
    with contextlib.ExitStack() as stack:
        pipes = [stack.enter_context(_forked(partial(work, share))) for share in theirs]
        answers = work(ours)
        for share, pipe in zip(theirs, pipes, strict=True):
            try:
                answers += pickle.load(pipe)
            except (EOFError, pickle.UnpicklingError):
                answers += work(share)  # whatever stopped the fork is raised here
        return answers


@contextlib.contextmanager
def _forked(work: Callable[[], object]) -> Iterator[IO[bytes]]:
    """A pipe that will hold the pickled answer."""
    assert sys.platform == "linux"
    read_end, write_end = os.pipe()
    with open(read_end, "rb") as pipe:
        with open(write_end, "wb") as answer:
            if (pid := os.fork()) == 0:
                try:
                    pipe.close()
                    pickle.dump(work(), answer)
                    answer.flush()
                finally:
                    os._exit(0)
        try:
            yield pipe
        finally:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
