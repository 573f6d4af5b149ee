import threading
from contextlib import closing

import pytest

from stepseal.errors import StepsealError
from stepseal.workbench.workers import BatchQueue, LiveQueue, Superseded, WorkItem

WAIT = 60


class PreviewWorker:
    """Its `hold` item lasts until the test frees it, or the queue interrupts it."""

    def __init__(self):
        self.ran, self.interrupted = [], False
        self.started, self.free = threading.Event(), threading.Event()

    def item(self, name):
        return WorkItem(lambda worker, item: worker.ran.append(name))

    def hold(self):
        return WorkItem(lambda worker, item: (self.started.set(), self.free.wait(WAIT)))

    def interrupt(self):
        self.interrupted = True
        self.free.set()

    def close(self):
        self.free.set()


@pytest.fixture
def live():
    with closing(LiveQueue(PreviewWorker(), patience=WAIT)) as queue:
        yield queue


def test_the_newest_live_item_wins_and_the_worker_stays_warm(live):
    (worker,) = live.workers
    held = live.submit(worker.hold())
    assert worker.started.wait(WAIT)
    items = [live.submit(worker.item(name)) for name in "abc"]
    worker.free.set()
    items[-1].result(WAIT)
    assert worker.ran == ["c"] and not worker.interrupted
    assert all(isinstance(item.exception(), Superseded) for item in (held, *items[:-1]))


def test_a_stuck_item_is_ended_only_once_another_waits():
    worker = PreviewWorker()
    with closing(LiveQueue(worker, patience=0)) as queue:
        queue.submit(worker.hold())
        assert worker.started.wait(WAIT) and not worker.free.wait(0.3)
        queue.submit(worker.item("next")).result(WAIT)
    assert worker.interrupted


def test_batches_are_taken_in_turn_and_cancelled_items_never_run(live):
    worker = PreviewWorker()
    with closing(BatchQueue([worker], live)) as queue:
        queue.submit([worker.hold()])
        assert worker.started.wait(WAIT)
        first = queue.submit([worker.item(name) for name in "abcd"])
        queue.submit([worker.item(name) for name in "12"])
        first[1].cancel()
        worker.free.set()
        first[-1].result(WAIT)
    assert "".join(worker.ran) == "a1c2d"


def test_neither_kind_of_queue_is_blocked_by_the_other(live):
    (own,), other = live.workers, PreviewWorker()
    with closing(BatchQueue([other], live)) as queue:
        (held,) = queue.submit([other.hold()])
        assert other.started.wait(WAIT)
        live.submit(own.item("live")).result(WAIT)
        assert not held.done()
        stuck = live.submit(own.hold())
        other.free.set()
        queue.submit([other.item("batch")])[0].result(WAIT)
        assert not stuck.done()


def test_a_failing_item_leaves_the_queue_working(live):
    assert isinstance(live.submit(WorkItem(lambda *_: 1 / 0)).exception(WAIT), ZeroDivisionError)
    assert live.submit(WorkItem(lambda *_: 7)).result(WAIT) == 7


def test_closing_answers_every_item(live):
    held = live.submit(live.workers[0].hold())
    live.close()
    for item in (held, live.submit(WorkItem(print))):
        with pytest.raises(StepsealError, match="closing"):
            item.result(WAIT)
