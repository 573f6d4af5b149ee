"""The compiled post: arrays in, arrays out, no allocation. Callers validate (see post.py).

All compiled code and its constants are in this one file, because numba's cache notices edits to one
file only. A cell is a flat index into the map with a ring of wall added, so a step needs no bounds
test. A site is a source or a destination, and its field is the road distance to it from each cell.
"""

from typing import Any

import numpy as np
from numba import njit

Array = np.ndarray
u32: Any = np.uint32
i64: Any = np.int64

IDLE, TO_SOURCE, TO_DESTINATION = range(3)  # a worker's states
PENDING, CLAIMED, CARRIED, DELIVERED = range(4)  # a job's
ROAD_BYTE, SOURCE_BYTE, DESTINATION_BYTE = b".SD"
NONE = -1
FAR = 65_535  # in a field, a wall or a cell that no road leads to
ZERO_SEED_STATE = 0x9E3779B9  # xorshift never leaves a state of 0

# The columns of the three tables. Each source queues its pending jobs, oldest first.
CELL, STATE, JOB, GOAL = WORKER_COLUMNS = range(4)
ID, SOURCE, DESTINATION, STAGE, CARRIER, STEPS, NEXT = JOB_COLUMNS = range(7)
FIRST, LAST, STOCK = SITE_COLUMNS = range(3)

# Without its runtime numba can't allocate, and doesn't wrap each array argument in a new record.
_BARE: dict[str, Any] = {"cache": True, "nogil": True, "_nrt": False}


@njit("UniTuple(i8, 2)(u1[:, ::1], b1[::1], i4[::1], i4[::1])", **_BARE)
def survey(kinds: Array, walkable: Array, roads: Array, site_cells: Array) -> tuple[int, int]:
    """List the map's roads and sites in scan order, and count both. `walkable` starts as zeros."""
    height, width = kinds.shape
    road_count = site_count = 0
    for y in range(height):
        for x in range(width):
            cell = (y + 1) * (width + 2) + x + 1
            if kinds[y, x] == ROAD_BYTE:
                walkable[cell], roads[road_count] = True, cell
                road_count += 1
            elif kinds[y, x] == SOURCE_BYTE or kinds[y, x] == DESTINATION_BYTE:
                walkable[cell], site_cells[site_count] = True, cell
                site_count += 1
    return road_count, site_count


@njit("void(b1[::1], i8, i8, u2[::1], i4[::1])", **_BARE)
def flood(walkable: Array, width: int, site_cell: int, field: Array, queue: Array) -> None:
    """Fill in one site's field, breadth first."""
    for cell in range(len(field)):
        field[cell] = FAR
    field[site_cell], queue[0] = 0, site_cell
    head, tail = 0, 1
    while head < tail:
        cell = queue[head]
        head += 1
        for beside in (cell - width, cell - 1, cell + 1, cell + width):
            if walkable[beside] and field[beside] == FAR:
                field[beside], queue[tail] = field[cell] + 1, beside
                tail += 1


@njit("void(i4[::1], u4, i4[:, ::1])", **_BARE)
def spread(roads: Array, seed: Any, workers: Array) -> None:
    """Put each worker on a road of its own, by shuffling the start of `roads` in place."""
    state = u32(seed if seed else ZERO_SEED_STATE)
    for index in range(len(workers)):
        state = u32(state ^ u32(state << u32(13)))
        state = u32(state ^ u32(state >> u32(17)))
        state = u32(state ^ u32(state << u32(5)))
        chosen = index + i64(state) % (len(roads) - index)
        roads[index], roads[chosen] = roads[chosen], roads[index]
        worker = workers[index]
        worker[CELL], worker[STATE], worker[JOB], worker[GOAL] = roads[index], IDLE, NONE, NONE


@njit("b1(u2[::1], i4[:, ::1])", **_BARE)
def is_served(field: Array, workers: Array) -> bool:
    """Whether a worker can reach the field's site. None leaves the roads that it started on."""
    reaching = 0
    for index in range(len(workers)):
        reaching += field[workers[index, CELL]] != FAR
    return reaching > 0


@njit("void(i4[:, ::1], i4[:, ::1], i8, i8, i8, i8)", **_BARE)
def enqueue(sites: Array, jobs: Array, index: int, job_id: int, source: int, goal: int) -> None:
    """Write job `index`, and put its parcel last in the queue of its source."""
    job = jobs[index]
    job[ID], job[SOURCE], job[DESTINATION] = job_id, source, goal
    job[STAGE], job[CARRIER], job[STEPS], job[NEXT] = PENDING, NONE, 0, NONE
    if sites[source, FIRST] == NONE:
        sites[source, FIRST] = index
    else:
        jobs[sites[source, LAST], NEXT] = index
    sites[source, LAST] = index
    sites[source, STOCK] += 1


@njit
def _claim(fields: Array, sites: Array, jobs: Array, worker: Array, index: int) -> int:
    """Take the nearest pending job, and return how many were taken.

    A source's jobs are all equally near, so only the oldest of each can win.
    """
    nearest, job = FAR, NONE
    for site in range(len(sites)):
        oldest = i64(sites[site, FIRST])
        if oldest == NONE:
            continue
        distance = i64(fields[site, worker[CELL]])
        if distance < nearest or (distance == nearest and oldest < job):
            nearest = distance
            job = oldest
    if job == NONE:
        return 0
    sites[jobs[job, SOURCE], FIRST] = jobs[job, NEXT]
    jobs[job, STAGE], jobs[job, CARRIER] = CLAIMED, index
    worker[STATE], worker[JOB], worker[GOAL] = TO_SOURCE, job, jobs[job, SOURCE]
    return 1


@njit
def _downhill(field: Array, width: int, cell: int) -> int:
    """The first neighbour in scan order that is nearer to the field's site."""
    here, best = field[cell], cell + width
    best = cell + 1 if field[cell + 1] < here else best
    best = cell - 1 if field[cell - 1] < here else best
    return cell - width if field[cell - width] < here else best


@njit(
    "UniTuple(i8, 2)(u2[:, ::1], i8, i4[:, ::1], i4[:, ::1], i4[:, ::1], i8, i8[:, ::1])", **_BARE
)
def run(
    fields: Array, width: int, sites: Array, jobs: Array, workers: Array, ticks: int, events: Array
) -> tuple[int, int]:
    """Run up to `ticks` ticks, and return how many ran and how many deliveries they made.

    In a tick each worker, in index order, does one thing: claim, walk, pick up or deliver. A
    delivery is a row of `events`: its job, and the number of its tick in this call. The run ends
    early if another tick might not fit in `events`.
    """
    pending_sources = 0
    for site in range(len(sites)):
        pending_sources += sites[site, FIRST] != NONE
    delivered = 0
    for tick in range(ticks):
        if delivered + len(workers) > len(events):
            return tick, delivered
        busy = 0
        for index in range(len(workers)):
            worker = workers[index]
            if worker[STATE] == IDLE:
                if pending_sources and _claim(fields, sites, jobs, worker, index):
                    pending_sources -= sites[worker[GOAL], FIRST] == NONE
                    busy += 1
                continue
            busy += 1
            job, goal = worker[JOB], worker[GOAL]
            if fields[goal, worker[CELL]] != 0:
                worker[CELL] = _downhill(fields[goal], width, worker[CELL])
                jobs[job, STEPS] += 1
            elif worker[STATE] == TO_SOURCE:
                sites[goal, STOCK] -= 1
                jobs[job, STAGE] = CARRIED
                worker[STATE], worker[GOAL] = TO_DESTINATION, jobs[job, DESTINATION]
            else:
                sites[goal, STOCK] += 1
                jobs[job, STAGE] = DELIVERED
                worker[STATE], worker[JOB], worker[GOAL] = IDLE, NONE, NONE
                events[delivered, 0], events[delivered, 1] = job, tick + 1
                delivered += 1
        if not busy:
            break  # every later tick would be the same
    return ticks, delivered


@njit("void(i4[:, ::1], i4[:, ::1], i8, f4[:, ::1])", **_BARE)
def snapshot(workers: Array, jobs: Array, width: int, out: Array) -> None:
    for index in range(len(workers)):
        cell, job = workers[index, CELL], workers[index, JOB]
        out[index, 0] = index
        out[index, 1] = cell % width - 1
        out[index, 2] = cell // width - 1
        out[index, 3] = workers[index, STATE]
        out[index, 4] = 0 if job == NONE else jobs[job, ID]
