"""Who gets a bench next: the newest job in a live lane, or each batch in its turn."""

import contextlib
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, InvalidStateError
from typing import Any

from stepseal.errors import StepsealError
from stepseal.workbench.bench import Bench

PATIENCE = 3.0  # seconds that an unwanted job may run on, to keep its bench warm
_WATCH_SECONDS = 0.1
_GIVE_WAY_SECONDS = 0.5


class Superseded(StepsealError):
    def __init__(self) -> None:
        super().__init__("a newer job took this one's place")


class Job(Future[Any]):
    """Work for a bench. Once it is settled or cancelled, nobody wants the work any more."""

    def __init__(self, work: Callable[[Bench, "Job"], Any]) -> None:
        super().__init__()
        self.work = work

    def fail(self, error: Exception) -> None:
        with contextlib.suppress(InvalidStateError):
            self.set_exception(error)

    def run(self, bench: Bench) -> None:
        try:
            result = self.work(bench, self)
        except Exception as error:
            self.fail(error)
        except KeyboardInterrupt:  # how stepseal.process stops a thread after a signal
            self.fail(_closing())
        else:
            with contextlib.suppress(InvalidStateError):
                self.set_result(result)


class _Crew:
    """A thread for each bench, taking one job from each waiting batch in turn."""

    def __init__(self, benches: Sequence[Bench], patience: float = PATIENCE) -> None:
        self.benches = benches
        self._batches: deque[deque[Job]] = deque()
        self._running: dict[Bench, tuple[Job, float]] = {}
        self._ending: list[Bench] = []
        self._changed = threading.Condition()
        self._closed = False
        self._patience = self._first_patience = patience
        for bench in benches:
            threading.Thread(target=self._serve, args=(bench,), daemon=True).start()
        threading.Thread(target=self._watch, daemon=True).start()

    def wait_until_idle(self, timeout: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not (self._batches or self._running), timeout)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._fail_all(_closing)
            self._changed.notify_all()
        for bench in self.benches:
            bench.close()

    def _add(self, jobs: Iterable[Job]) -> None:
        with self._changed:
            self._batches.append(deque(jobs))
            if self._closed:
                self._fail_all(_closing)
            self._changed.notify_all()

    def _fail_all(self, error: Callable[[], Exception]) -> None:
        for job, _ in self._running.values():
            job.fail(error())
        while self._batches:
            for job in self._batches.pop():
                job.fail(error())

    def _before_each_job(self) -> None:
        pass

    def _serve(self, bench: Bench) -> None:
        while job := self._take(bench):
            self._before_each_job()
            if not job.done():
                job.run(bench)
            with self._changed:
                del self._running[bench]
                if not job.cancelled() and job.exception() is None:
                    self._patience = self._first_patience
                self._changed.notify_all()

    def _take(self, bench: Bench) -> Job | None:
        with self._changed:
            while not self._closed:
                if not self._batches or bench in self._ending:
                    self._changed.wait()
                    continue
                batch = self._batches.popleft()
                while batch and batch[0].done():
                    batch.popleft()
                if batch:
                    self._running[bench] = (job := batch.popleft()), time.monotonic()
                    self._batches.extend([batch] if batch else [])
                    return job
                self._changed.notify_all()
        return None

    def _watch(self) -> None:
        """Ends a kit that nobody waits for, if it keeps others waiting."""
        while not self._closed:
            time.sleep(_WATCH_SECONDS)
            with self._changed:
                self._changed.wait_for(lambda: self._closed or (self._batches and self._running))
                self._ending = [
                    bench
                    for bench, (job, started) in self._running.items()
                    if job.done() and time.monotonic() - started > self._patience
                ]
                if self._ending:
                    # Or two pages, taking turns, might cut a slow kit short for ever.
                    self._patience *= 2
            for bench in self._ending:
                bench.interrupt()
            with self._changed:
                self._ending = []
                self._changed.notify_all()


class LiveLane(_Crew):
    def __init__(self, bench: Bench, patience: float = PATIENCE) -> None:
        super().__init__([bench], patience)

    def submit(self, job: Job) -> Job:
        """Every earlier job fails with Superseded."""
        with self._changed:
            self._fail_all(Superseded)
            self._add([job])
        return job


class BatchLanes(_Crew):
    def __init__(
        self, benches: Sequence[Bench], give_way_to: LiveLane, patience: float = PATIENCE
    ) -> None:
        self._live = give_way_to
        super().__init__(benches, patience)

    def submit(self, jobs: list[Job]) -> list[Job]:
        """The jobs make one lane. Cancel those that are no longer wanted."""
        self._add(jobs)
        return jobs

    def _before_each_job(self) -> None:
        self._live.wait_until_idle(_GIVE_WAY_SECONDS)


def _closing() -> Exception:
    return StepsealError("the workbench is closing")
