"""What the workload's background campaigns leave out."""

import threading

import pytest

from kernels.cavern import oracle
from kernels.cavern.rules import Error, Settings
from kernels.cavern.worker import Worker
from tasks.cavern.waiting import PATIENCE, wait_until

TINY = Settings(4, 12, 10, 50, 2, 2)
CHECKPOINTS = 35  # 10 rows filled, 3 frames, 2 steps, 8 rows labelled twice, and 4 more


@pytest.fixture
def worker():
    with Worker() as worker:
        yield worker


def finish(worker, settings=TINY):
    ticket = worker.submit(settings)
    assert worker.wait_idle(PATIENCE)
    assert worker.poll() == ticket
    return worker.published(ticket.request_id).cells


def test_cancelling_at_every_checkpoint_stops_there_and_spoils_nothing(worker):
    for checkpoint in range(1, CHECKPOINTS + 1):
        worker.debug_hold(checkpoint)
        worker.submit(TINY._replace(seed=checkpoint))
        wait_until(lambda at=checkpoint: worker.progress == at, "the hold")
        assert not worker.stopped
        before = [array[:200].tobytes() for array in worker._workspace.arrays]
        worker.cancel()
        assert worker.wait_idle(PATIENCE) and worker.stopped and worker.poll() is None
        assert before == [array[:200].tobytes() for array in worker._workspace.arrays]
        worker.debug_hold(CHECKPOINTS + 1)  # never reached, so the loop has tried them all
        assert finish(worker) == oracle.generate(*TINY)[0]


def test_cancelling_drops_a_finished_record_but_not_the_published_cave(worker):
    cells = finish(worker)
    worker.submit(TINY._replace(seed=9))
    assert worker.wait_idle(PATIENCE)
    worker.cancel()
    assert worker.poll() is None
    assert worker.published(1).cells == cells
    assert worker.published(2) is None


def test_refused_settings_take_no_id_and_replace_no_request(worker):
    worker.debug_hold(1)
    worker.submit(TINY)
    wait_until(lambda: worker.progress, "the hold")
    pending = worker.submit(TINY)
    assert worker.submit(TINY._replace(fill_percent=101)) == (0, Error.FILL)
    worker.debug_hold(0)
    assert worker.wait_idle(PATIENCE)
    assert worker.poll() == pending
    assert worker.submit(TINY).request_id == 3


def test_destroy_ends_the_thread_and_is_final(worker):
    before = set(threading.enumerate())
    finish(worker)
    (thread,) = set(threading.enumerate()) - before
    assert worker.destroy()[:2] == worker.destroy()[:2] == (True, 0)
    assert not thread.is_alive()
    assert worker.submit(TINY) == (0, Error.WORKSPACE)


def test_a_thread_that_cannot_start_is_reported_and_leaks_nothing(worker, monkeypatch):
    def refuse(_thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert worker.submit(TINY) == (0, Error.WORKSPACE)
    assert worker.destroy()[:2] == (True, 0)
