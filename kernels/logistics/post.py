"""The post's interface. Each call validates first, so a refusal changes nothing."""

import hashlib
from collections import deque
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from kernels.common.ledger import Allocator
from kernels.common.limits import within
from kernels.logistics import kernel, rules
from kernels.logistics.rules import Cell, Error, Refused, Settings
from kernels.logistics.world import World

MAX_TICKS = 2**31 - 1  # in one call


class Stage(IntEnum):
    SCHEDULED = -1  # kept by a reset, and waiting for its tick
    PENDING = kernel.PENDING
    CLAIMED = kernel.CLAIMED
    CARRIED = kernel.CARRIED
    DELIVERED = kernel.DELIVERED


class Order(NamedTuple):
    job_id: int
    source: Cell
    destination: Cell
    submitted_at: int


class Job(NamedTuple):
    order: Order
    stage: Stage
    worker: int | None
    steps: int


class Completion(NamedTuple):
    job_id: int
    worker: int
    tick: int
    steps: int  # cells walked: to the source, and then to the destination


class Post:
    """Use it from one thread at a time. What it returns is the caller's."""

    _orders: dict[int, Order]  # by id
    _indices: dict[int, int]  # each id's row in the kernel's table, once the job has come in
    _scheduled: deque[Order]

    def __init__(self, allocate: Allocator = np.zeros) -> None:
        self._allocate = allocate
        self._start(None)

    def configure(self, map_text: str, settings: Settings) -> None:
        """Start on this map at tick 0, running, and with no jobs."""
        layout = rules.read_map(map_text)
        rules.check_settings(settings, map_text.count(rules.ROAD))
        self._start(World(layout, settings, self._allocate))

    def close(self) -> None:
        """Free the map's memory. It is safe at any stage, and more than once."""
        self._start(None)

    def submit_job(self, job_id: int, source: Cell, destination: Cell) -> None:
        world = self.world
        if not within(job_id, 1, rules.MAX_JOB_ID):
            raise Refused(Error.JOB_ID, f"job id: expected 1 to {rules.MAX_JOB_ID}, got {job_id!r}")
        if job_id in self._orders:
            raise Refused(Error.DUPLICATE_ID, f"job {job_id} exists; choose another id")
        source = self._site(source, rules.SOURCE, Error.NOT_A_SOURCE)
        destination = self._site(destination, rules.DESTINATION, Error.NOT_A_DESTINATION)
        if world.distance(source, destination) is None:
            raise Refused(Error.NO_ROUTE, f"no road leads from {source} to {destination}")
        if not world.served[world.site_at[source]]:
            raise Refused(Error.NO_WORKER, f"no worker can reach {source}")
        if len(self._orders) == rules.MAX_JOBS:
            raise Refused(Error.CAPACITY, f"the post has {rules.MAX_JOBS} jobs; reset without them")
        self._enter(Order(int(job_id), source, destination, self.tick))

    def advance(self, ticks: int = 1) -> list[Completion]:
        """Run fixed ticks, unless `paused`. Only this call returns their deliveries."""
        world = self.world
        if not within(ticks, 0, MAX_TICKS):
            raise Refused(Error.TICKS, f"ticks: expected 0 to {MAX_TICKS}, got {ticks!r}")
        return [] if self.paused else self._run(world, self.tick + int(ticks))

    def step(self) -> list[Completion]:
        """Run one tick, paused or not."""
        return self._run(self.world, self.tick + 1)

    def reset(self, *, keep_jobs: bool = True) -> None:
        """Go back to tick 0. Each kept job comes in again at its own tick, so the run replays."""
        self.world.restart()
        kept = sorted(self._orders.values(), key=lambda order: order.submitted_at)
        self._scheduled = deque(kept if keep_jobs else ())
        self._orders = {order.job_id: order for order in self._scheduled}
        self._indices = {}
        self.tick = 0
        self._release()

    def worker_snapshot(self) -> np.ndarray:
        """Five float32 a worker: its id, cell x, cell y, state, and its job's id or 0."""
        world = self.world
        rows = np.empty((len(world.workers), 5), np.float32)
        kernel.snapshot(world.workers, world.jobs, world.width, rows)
        return rows

    def job(self, job_id: int) -> Job:
        jobs = self.world.jobs
        if not within(job_id, 1, rules.MAX_JOB_ID) or job_id not in self._orders:
            raise Refused(Error.UNKNOWN_JOB, f"there is no job {job_id!r}")
        if job_id not in self._indices:
            return Job(self._orders[job_id], Stage.SCHEDULED, None, 0)
        row = jobs[self._indices[job_id]].tolist()
        worker = None if row[kernel.CARRIER] == kernel.NONE else row[kernel.CARRIER]
        return Job(self._orders[job_id], Stage(row[kernel.STAGE]), worker, row[kernel.STEPS])

    def inventory(self) -> dict[Cell, int]:
        """The parcels that wait at each source, and that have reached each destination."""
        stocks = self.world.sites[:, kernel.STOCK].tolist()
        return dict(zip(self.world.site_at, stocks, strict=True))

    def digest(self) -> str:
        """SHA-256 of the tick, the workers, the jobs that have come in, and the inventory."""
        world = self.world
        tables = [self.tick], world.workers, world.jobs[: world.job_count], world.sites
        return hashlib.sha256(b"".join(np.array(each, "<i8").data for each in tables)).hexdigest()

    @property
    def world(self) -> World:
        if self._world is None:
            raise Refused(Error.NOT_CONFIGURED, "the post has no map; call configure first")
        return self._world

    def _start(self, world: World | None) -> None:
        self._world = world
        self.tick, self.paused = 0, False
        self._orders, self._indices, self._scheduled = {}, {}, deque()

    def _site(self, cell: Any, kind: str, error: Error) -> Cell:
        rows = self.world.layout.rows
        try:
            x, y = cell
        except (TypeError, ValueError):
            x = y = None
        if within(x, 0, len(rows[0]) - 1) and within(y, 0, len(rows) - 1) and rows[y][x] == kind:
            return int(x), int(y)
        raise Refused(error, f"expected the (x, y) of a cell marked {kind}, got {cell!r}")

    def _enter(self, order: Order) -> None:
        self._orders[order.job_id] = order
        self._indices[order.job_id] = self.world.enqueue(*order[:3])

    def _release(self) -> None:
        while self._scheduled and self._scheduled[0].submitted_at == self.tick:
            self._enter(self._scheduled.popleft())

    def _run(self, world: World, until: int) -> list[Completion]:
        completions = []
        while self.tick < until:
            stop = min(until, self._scheduled[0].submitted_at) if self._scheduled else until
            ran, events = world.run(stop - self.tick)
            for index, tick in events.tolist():
                row = world.jobs[index].tolist()
                job_id, worker, steps = row[kernel.ID], row[kernel.CARRIER], row[kernel.STEPS]
                completions.append(Completion(job_id, worker, self.tick + tick, steps))
            self.tick += ran
            self._release()
        return completions
