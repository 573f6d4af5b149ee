"""Preview workers, and the queues that feed them. The server runs no kit and draws no pixel.

A `LiveQueue` keeps only its newest work. A `BatchQueue` takes one item from each batch in turn.
"""

import contextlib
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, InvalidStateError
from pathlib import Path
from typing import Any, NamedTuple

from stepseal.build.executor import WORKER_VARIABLES
from stepseal.errors import StepsealError
from stepseal.generate.runner import KitRunner
from stepseal.process import Worker

_PAINT_SECONDS = 600  # the first picture after an install compiles the rasteriser
PATIENCE = 3.0  # seconds that an unwanted item may run on, to keep its worker warm
_WATCH_SECONDS = 0.1
_GIVE_WAY_SECONDS = 0.5


class View(NamedTuple):
    yaw: float = 30
    pitch: float = 20
    zoom: float = 1
    light: str = "day"
    figure: bool = False
    width: int = 512
    height: int = 512


class Painted(NamedTuple):
    picture: bytes
    numbers: dict[str, Any]


class PreviewWorker:
    """Each process starts when it is first needed, and again after it has died."""

    def __init__(self) -> None:
        self.kits = KitRunner()
        self._painter = Worker(WORKER_VARIABLES)

    def paint(self, draft: Path, view: View, encoding: str = "JPEG") -> Painted:
        return self._call("painter:paint", draft, view, encoding)

    def carve(self, draft: Path, carving: dict[str, Any], family: dict[str, Any]) -> dict[str, Any]:
        return self._call("carving:carved", draft, carving, family)

    def warm(self) -> None:
        self._call("painter:warm")

    def interrupt(self) -> None:
        """End the kit that is running, from any thread."""
        self.kits.close()

    def close(self) -> None:
        self.kits.close()
        self._painter.close()

    def _call(self, function: str, *arguments: Any) -> Any:
        target = f"stepseal.workbench.{function}"
        return self._painter.call(target, *arguments, timeout=_PAINT_SECONDS)


class Superseded(StepsealError):
    def __init__(self) -> None:
        super().__init__("a newer request took this one's place")


class WorkItem(Future[Any]):
    """Work for a worker. Once it is done or cancelled, nobody wants the work any more."""

    def __init__(self, work: Callable[[PreviewWorker, "WorkItem"], Any]) -> None:
        super().__init__()
        self.work = work

    def fail(self, error: Exception) -> None:
        with contextlib.suppress(InvalidStateError):
            self.set_exception(error)

    def run(self, worker: PreviewWorker) -> None:
        try:
            result = self.work(worker, self)
        except Exception as error:
            self.fail(error)
        except KeyboardInterrupt:  # how stepseal.process stops a thread after a signal
            self.fail(_closing())
        else:
            with contextlib.suppress(InvalidStateError):
                self.set_result(result)


class _Queue:
    """A thread for each worker, taking one item from each waiting batch in turn."""

    def __init__(self, workers: Sequence[PreviewWorker], patience: float = PATIENCE) -> None:
        self.workers = workers
        self._batches: deque[deque[WorkItem]] = deque()
        self._running: dict[PreviewWorker, tuple[WorkItem, float]] = {}
        self._ending: list[PreviewWorker] = []
        self._changed = threading.Condition()
        self._closed = False
        self._patience = self._first_patience = patience
        for worker in workers:
            threading.Thread(target=self._serve, args=(worker,), daemon=True).start()
        threading.Thread(target=self._watch, daemon=True).start()

    def wait_until_idle(self, timeout: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not (self._batches or self._running), timeout)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._fail_all(_closing)
            self._changed.notify_all()
        for worker in self.workers:
            worker.close()

    def _add(self, items: Iterable[WorkItem]) -> None:
        with self._changed:
            self._batches.append(deque(items))
            if self._closed:
                self._fail_all(_closing)
            self._changed.notify_all()

    def _fail_all(self, error: Callable[[], Exception]) -> None:
        for item, _ in self._running.values():
            item.fail(error())
        while self._batches:
            for item in self._batches.pop():
                item.fail(error())

    def _before_each_item(self) -> None:
        pass

    def _serve(self, worker: PreviewWorker) -> None:
        while item := self._take(worker):
            self._before_each_item()
            if not item.done():
                item.run(worker)
            with self._changed:
                del self._running[worker]
                if not item.cancelled() and item.exception() is None:
                    self._patience = self._first_patience
                self._changed.notify_all()

    def _take(self, worker: PreviewWorker) -> WorkItem | None:
        with self._changed:
            while not self._closed:
                if not self._batches or worker in self._ending:
                    self._changed.wait()
                    continue
                batch = self._batches.popleft()
                while batch and batch[0].done():
                    batch.popleft()
                if batch:
                    self._running[worker] = (item := batch.popleft()), time.monotonic()
                    self._batches.extend([batch] if batch else [])
                    return item
                self._changed.notify_all()
        return None

    def _watch(self) -> None:
        """Ends a kit that nobody waits for, if it keeps others waiting."""
        while not self._closed:
            time.sleep(_WATCH_SECONDS)
            with self._changed:
                self._changed.wait_for(lambda: self._closed or (self._batches and self._running))
                self._ending = [
                    worker
                    for worker, (item, started) in self._running.items()
                    if item.done() and time.monotonic() - started > self._patience
                ]
                if self._ending:
                    # Or two pages, taking turns, might cut a slow kit short for ever.
                    self._patience *= 2
            for worker in self._ending:
                worker.interrupt()
            with self._changed:
                self._ending = []
                self._changed.notify_all()


class LiveQueue(_Queue):
    def __init__(self, worker: PreviewWorker, patience: float = PATIENCE) -> None:
        super().__init__([worker], patience)

    def submit(self, item: WorkItem) -> WorkItem:
        """Every earlier item fails with Superseded."""
        with self._changed:
            self._fail_all(Superseded)
            self._add([item])
        return item


class BatchQueue(_Queue):
    def __init__(
        self, workers: Sequence[PreviewWorker], give_way_to: LiveQueue, patience: float = PATIENCE
    ) -> None:
        self._live = give_way_to
        super().__init__(workers, patience)

    def submit(self, items: list[WorkItem]) -> list[WorkItem]:
        """The items make one batch. Cancel those that are no longer wanted."""
        self._add(items)
        return items

    def _before_each_item(self) -> None:
        self._live.wait_until_idle(_GIVE_WAY_SECONDS)


def _closing() -> Exception:
    return StepsealError("the workbench is closing")
