import threading
from contextlib import closing

import pytest

from stepseal.errors import StepsealError
from stepseal.workbench.lanes import BatchLanes, Job, LiveLane, Superseded

WAIT = 60


class Bench:
    """Its `hold` job lasts until the test frees it, or the lane interrupts it."""

    def __init__(self):
        self.ran, self.interrupted = [], False
        self.started, self.free = threading.Event(), threading.Event()

    def job(self, name):
        return Job(lambda bench, job: bench.ran.append(name))

    def hold(self):
        return Job(lambda bench, job: (self.started.set(), self.free.wait(WAIT)))

    def interrupt(self):
        self.interrupted = True
        self.free.set()

    def close(self):
        self.free.set()


@pytest.fixture
def live():
    with closing(LiveLane(Bench(), patience=WAIT)) as lane:
        yield lane


def test_the_newest_live_job_wins_and_the_bench_stays_warm(live):
    (bench,) = live.benches
    held = live.submit(bench.hold())
    assert bench.started.wait(WAIT)
    jobs = [live.submit(bench.job(name)) for name in "abc"]
    bench.free.set()
    jobs[-1].result(WAIT)
    assert bench.ran == ["c"] and not bench.interrupted
    assert all(isinstance(job.exception(), Superseded) for job in (held, *jobs[:-1]))


def test_a_stuck_job_is_ended_only_once_another_waits():
    bench = Bench()
    with closing(LiveLane(bench, patience=0)) as lane:
        lane.submit(bench.hold())
        assert bench.started.wait(WAIT) and not bench.free.wait(0.3)
        lane.submit(bench.job("next")).result(WAIT)
    assert bench.interrupted


def test_batches_are_taken_in_turn_and_cancelled_jobs_never_run(live):
    bench = Bench()
    with closing(BatchLanes([bench], live)) as lanes:
        lanes.submit([bench.hold()])
        assert bench.started.wait(WAIT)
        first = lanes.submit([bench.job(name) for name in "abcd"])
        lanes.submit([bench.job(name) for name in "12"])
        first[1].cancel()
        bench.free.set()
        first[-1].result(WAIT)
    assert "".join(bench.ran) == "a1c2d"


def test_neither_kind_of_lane_is_blocked_by_the_other(live):
    (own,), other = live.benches, Bench()
    with closing(BatchLanes([other], live)) as lanes:
        (held,) = lanes.submit([other.hold()])
        assert other.started.wait(WAIT)
        live.submit(own.job("live")).result(WAIT)
        assert not held.done()
        stuck = live.submit(own.hold())
        other.free.set()
        lanes.submit([other.job("batch")])[0].result(WAIT)
        assert not stuck.done()


def test_a_failing_job_leaves_the_lane_working(live):
    assert isinstance(live.submit(Job(lambda *_: 1 / 0)).exception(WAIT), ZeroDivisionError)
    assert live.submit(Job(lambda *_: 7)).result(WAIT) == 7


def test_closing_answers_every_job(live):
    held = live.submit(live.benches[0].hold())
    live.close()
    for job in (held, live.submit(Job(print))):
        with pytest.raises(StepsealError, match="closing"):
            job.result(WAIT)
