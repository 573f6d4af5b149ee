"""The background worker's campaigns.

A computation is held at a checkpoint wherever the outcome would depend on which thread is faster.
"""

import time
from typing import Any

from kernels.cavern.generator import Generator
from kernels.cavern.rules import Error, Grid, Settings
from kernels.cavern.worker import Failure, Worker
from stepseal import workload
from stepseal.workload import require
from tasks.cavern.parts import Parts
from tasks.cavern.waiting import PATIENCE, wait_until

GENERATIONS = 40
CANCEL_ROUNDS = 120
BURST = 50
STORAGE_BUDGET = 12 * 2**20  # the workspace, the waiting record and the one being made


def campaign(parts: Parts, settings: Settings) -> dict[str, Any]:
    worker, generator = parts.worker(), parts.generator()
    series = [settings._replace(seed=settings.seed ^ step) for step in range(GENERATIONS)]
    caves = [_complete(worker, generator, each).cells for each in series]
    _cancel_rounds(worker, settings)
    _burst(worker, generator, settings)
    _hold(worker, settings._replace(width=1024, height=1024), checkpoint=500)
    worker.submit(settings)
    peak_bytes = _destroy(worker)  # with one request active and one pending
    require(peak_bytes <= STORAGE_BUDGET, f"the worker held {peak_bytes} bytes")
    workload.measure(peak_worker_bytes=peak_bytes)
    return {
        "generations": len(caves),
        "caves": workload.digest(*caves),
        "cancel_rounds": CANCEL_ROUNDS,
        "burst": BURST,
    }


def lifecycle_campaign(parts: Parts, settings: Settings) -> list[str]:
    scenarios = [
        retired_mid_computation,
        destroyed_with_unconsumed_record,
        partly_initialised,
        failed_workspace,
        failed_computation,
    ]
    generator = parts.generator()
    for scenario in scenarios:
        worker, replacement = parts.worker(), parts.worker()
        scenario(worker, generator, settings)
        _destroy(worker)
        _complete(replacement, generator, settings)
        _destroy(replacement)
    return [scenario.__name__ for scenario in scenarios]


def retired_mid_computation(worker: Worker, _: Generator, settings: Settings) -> None:
    _hold(worker, settings, checkpoint=5)


def destroyed_with_unconsumed_record(worker: Worker, _: Generator, settings: Settings) -> None:
    worker.start()
    workspace_bytes = worker.ledger.live_bytes
    worker.submit(settings)
    _idle(worker)
    held = worker.ledger.live_bytes - workspace_bytes
    require(held == settings.width * settings.height, "the worker does not hold one record")


def partly_initialised(worker: Worker, _: Generator, settings: Settings) -> None:
    refused = worker.submit(settings._replace(width=0))
    require(refused == (0, Error.DIMENSIONS), "bad settings were queued")
    require(worker.ledger.peak_bytes == 0, "a refused request started the worker")


def failed_workspace(worker: Worker, _: Generator, settings: Settings) -> None:
    worker.debug_inject_failure(Failure.WORKSPACE)
    require(worker.start() == Error.WORKSPACE, "a failed workspace went unreported")
    require(worker.ledger.peak_bytes > 0, "the workspace was not part built")
    for _attempt in range(3):
        require(worker.submit(settings) == (0, Error.WORKSPACE), "a broken worker took a request")


def failed_computation(worker: Worker, generator: Generator, settings: Settings) -> None:
    last_valid = _complete(worker, generator, settings)
    worker.debug_inject_failure(Failure.COMPUTATION)
    failing = worker.submit(settings._replace(seed=settings.seed ^ 1)).request_id
    _idle(worker)
    require(worker.poll() == (failing, Error.VALIDATION), "a failure was not published")
    require(worker.published(failing) is None, "a failed request has cells")
    require(worker.published(failing - 1) == last_valid, "a failure lost the last valid cave")
    _complete(worker, generator, settings)


def _cancel_rounds(worker: Worker, settings: Settings) -> None:
    """Even rounds cancel at a known checkpoint, and odd ones wherever the kernel happens to be."""
    slowest = 0.0
    for number in range(CANCEL_ROUNDS):
        if number % 2 == 0:
            # Each row is a checkpoint in the fill and in both labellings.
            _hold(worker, settings, checkpoint=1 + number * 3 * settings.height // CANCEL_ROUNDS)
        else:
            worker.debug_hold(0)
            worker.submit(settings)
        started = time.perf_counter()
        worker.cancel()
        slowest = max(slowest, time.perf_counter() - started)
        wait_until(lambda: worker.stopped, "the cancellation to be acknowledged")
        _idle(worker)
        require(worker.poll() is None, f"round {number}: a cancelled request was published")
    workload.measure(slowest_cancel_call_us=round(slowest * 1e6))


def _burst(worker: Worker, generator: Generator, settings: Settings) -> None:
    """Only the newest of a burst runs, and its record displaces the active request's."""
    _hold(worker, settings, checkpoint=1)
    burst = [settings._replace(seed=seed) for seed in range(BURST)]
    worker.debug_inject_failure(Failure.COMPUTATION)  # spent on whichever request runs next
    newest = [worker.submit(each) for each in burst][-1].request_id
    worker.debug_hold(0)
    _idle(worker)
    require(worker.poll() == (newest, Error.VALIDATION), "a replaced request was computed")
    require(worker.poll() is None, "the handoff held two records")
    worker.submit(burst[0])
    _idle(worker)
    _complete(worker, generator, burst[-1])


def _complete(worker: Worker, generator: Generator, settings: Settings) -> Grid:
    ticket = worker.submit(settings)
    _idle(worker)
    require(worker.poll() == ticket, "the newest request was not the one published")
    expected = Grid(generator.generate(settings).data, settings.width, settings.height)
    require(
        worker.published(ticket.request_id) == expected, "the worker's cave is not the kernel's"
    )
    return expected


def _hold(worker: Worker, settings: Settings, checkpoint: int) -> None:
    worker.debug_hold(checkpoint)
    worker.submit(settings)
    wait_until(lambda: worker.progress == checkpoint, f"checkpoint {checkpoint}")


def _idle(worker: Worker) -> None:
    require(worker.wait_idle(PATIENCE), "the worker never became idle")


def _destroy(worker: Worker) -> int:
    joined, leaked_bytes, peak_bytes = worker.destroy(PATIENCE)
    require(joined, "the worker's thread was not joined")
    require(worker.poll() is None, "a cancelled request was published by a destroyed worker")
    require(leaked_bytes == 0, f"the worker leaked {leaked_bytes} bytes")
    return peak_bytes
