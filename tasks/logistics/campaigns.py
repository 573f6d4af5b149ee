"""What must hold of a post. Each campaign returns only what is the same on every run."""

import hashlib
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from kernels.common.ledger import Ledger
from kernels.logistics import oracle
from kernels.logistics.post import Completion, Post, Stage
from kernels.logistics.rules import Error, Refused, Settings
from stepseal.workload import digest, require
from tasks.logistics.scenarios import Scenario

Maker = Callable[..., Post]

MOST_TICKS = 100_000


def deliveries(make: Maker, scenario: Scenario, stride: int = 1) -> dict[str, Any]:
    """Play beside the oracle, then reset and replay at `stride` ticks a call."""
    ledger = Ledger()
    post = make(ledger.allocate)
    post.configure(scenario.map_text, scenario.settings)
    completions, history = _play_beside_the_oracle(post, scenario)
    ticks, state = post.tick, post.digest()

    post.reset()
    replayed: list[Completion] = []
    while post.tick < ticks:
        replayed += post.advance(min(stride, ticks - post.tick))
    require((replayed, post.digest()) == (completions, state), "the replay differs from the run")
    require(not post.advance(100), "a job completed twice")

    post.close()
    require(ledger.peak_bytes and not ledger.live_bytes, f"{ledger.live_bytes} bytes were left")
    return {
        "ticks": ticks,
        "delivered": len(completions),
        "steps": sum(completion.steps for completion in completions),
        "completions": digest(repr([tuple(each) for each in completions]).encode()),
        "snapshots": history,
        "state": state,
    }


def _play_beside_the_oracle(post: Post, scenario: Scenario) -> tuple[list[Completion], str]:
    town = oracle.Town(scenario.map_text, *scenario.settings)
    requests = {each[0]: each for wave in scenario.arrivals.values() for each in wave}
    idle_at = [walker.cell for walker in town.walkers]
    completions: dict[int, Completion] = {}
    history = hashlib.sha256()
    while len(completions) < len(requests):
        require(post.tick < MOST_TICKS, "a job was never delivered")
        for request in scenario.arrivals.get(post.tick, ()):
            post.submit_job(*request)
            town.submit(*request)
        events, when = post.advance(), f"tick {post.tick}"
        for event in events:
            require(event.job_id not in completions, f"{when}: a job completed twice")
            completions[event.job_id] = event
            _, source, destination = requests[event.job_id]
            distances = town.distances(source)
            shortest = distances[idle_at[event.worker]] + distances[destination]
            require(event.steps == shortest, f"{when}: a route is not the shortest")
            require(post.job(event.job_id).stage is Stage.DELIVERED, f"{when}: not yet delivered")
            idle_at[event.worker] = destination
        require(events == town.tick(), f"{when}: the deliveries differ from the oracle's")
        snapshot = post.worker_snapshot().tobytes()
        require(snapshot == town.snapshot(), f"{when}: the workers differ from the oracle's")
        require(post.inventory() == town.stock, f"{when}: the inventory differs from the oracle's")
        history.update(snapshot)
    return list(completions.values()), history.hexdigest()


def pacing(make: Maker, scenario: Scenario, ticks: int = 40) -> int:
    """A paused post stands still, and stepping it gives the ticks of a running one."""
    running, paused = _under_way(make, scenario), _under_way(make, scenario)
    paused.paused = True
    for _ in range(ticks):
        require(
            not paused.advance(5) and paused.digest() == running.digest(), "a paused post moved"
        )
        require(paused.step() == running.advance(), "a step is not one tick")
    return ticks


def refusals(make: Maker, scenario: Scenario) -> dict[str, int]:
    post, twin = _under_way(make, scenario), _under_way(make, scenario)
    taken, source, destination = scenario.arrivals[0][0]
    configure, submit, one = post.configure, post.submit_job, Settings(1)
    calls: list[tuple[Error, Callable[[], object]]] = [
        (Error.MAP_SIZE, partial(configure, "", one)),
        (Error.MAP_SIZE, partial(configure, "S.D\n..", one)),
        (Error.MAP_SIZE, partial(configure, "SD" + "." * 255, one)),
        (Error.MAP_CELL, partial(configure, "S.x.D", one)),
        (Error.MAP_SITES, partial(configure, "S..", one)),
        (Error.MAP_SITES, partial(configure, "." + "S" * 64 + "D", one)),
        (Error.WORKER_COUNT, partial(configure, "S.D", Settings(0))),
        (Error.WORKER_COUNT, partial(configure, "S.D", Settings(2))),
        (Error.SEED, partial(configure, "S.D", Settings(1, 2**32))),
        (Error.JOB_ID, partial(submit, 0, source, destination)),
        (Error.JOB_ID, partial(submit, 2**24 + 1, source, destination)),
        (Error.DUPLICATE_ID, partial(submit, taken, source, destination)),
        (Error.NOT_A_SOURCE, partial(submit, 1, destination, destination)),
        (Error.NOT_A_SOURCE, partial(submit, 1, (-2, -2), destination)),
        (Error.NOT_A_DESTINATION, partial(submit, 1, source, source)),
        (Error.NOT_A_DESTINATION, partial(submit, 1, source, (0, 0))),
        (Error.NO_ROUTE, partial(_submit_on, make, "S.#D")),
        (Error.NO_WORKER, partial(_submit_on, make, "SD#.")),
        (Error.UNKNOWN_JOB, partial(post.job, 1)),
        (Error.TICKS, partial(post.advance, -1)),
        (Error.NOT_CONFIGURED, make().step),
    ]
    for expected, call in calls:
        try:
            call()
            error = None
        except Refused as refusal:
            error = refusal.error
        require(error is expected, f"a call was not refused with {expected.name}")
        post.step()
        twin.step()
        require(post.digest() == twin.digest(), f"{expected.name}: a refusal changed state")
    return dict(Counter(error.name for error, _ in calls))


def _submit_on(make: Maker, row: str) -> None:
    post = make()
    post.configure(row, Settings(1))
    post.submit_job(1, (row.index("S"), 0), (row.index("D"), 0))


def _under_way(make: Maker, scenario: Scenario) -> Post:
    post = make()
    post.configure(scenario.map_text, scenario.settings)
    for request in scenario.arrivals[0]:
        post.submit_job(*request)
    post.advance(3)
    return post
