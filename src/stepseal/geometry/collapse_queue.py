"""The greedy loop: always make the cheapest collapse that is allowed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stepseal.geometry.collapse_cost import (
    NEVER,
    best_move,
    corner_on,
    gather,
    plan_sources,
    rank_neighbours,
)
from stepseal.geometry.collapse_tables import CHANNELS, Fan, Ints, Reals, Tables
from stepseal.geometry.compiling import kernel, routine
from stepseal.geometry.quadric import CONSTANT, WIDTH


class Queue(NamedTuple):
    """A tournament tree. Slot `points + p` holds point p's cost, and each above the lesser.

    A cost is a lower bound until its point comes to the top, and only then judged in full.
    """

    costs: Reals  # (2 * points,)
    counted: NDArray[np.bool_]  # (faces,): whether the budget counts it
    draws: NDArray[np.int64]  # (patches,): how often each is drawn
    totals: NDArray[np.int64]  # (2,): the stored and drawn faces that are left
    touched: Ints  # (2 * MAX_FAN,): scratch


@routine
def _set_cost(costs: Reals, point: int, cost: float) -> None:
    slot = len(costs) // 2 + point
    while slot >= 1 and costs[slot] != cost:
        costs[slot] = cost
        cost = min(cost, costs[slot ^ 1])
        slot //= 2


@routine
def _cheapest(costs: Reals) -> int:
    slot, points = 1, len(costs) // 2
    while slot < points:
        slot = 2 * slot + (costs[2 * slot + 1] < costs[2 * slot])
    return slot - points


@routine
def _enqueue(mesh: Tables, fan: Fan, costs: Reals, point: int) -> None:
    bound = rank_neighbours(mesh, fan, point) if gather(mesh, fan, point) else NEVER
    _set_cost(costs, point, bound)


@routine
def _move(mesh: Tables, fan: Fan, queue: Queue, point: int, target: int) -> None:
    plan_sources(mesh, fan, target)
    for slot in range(fan.sizes[0]):
        corner = fan.corners[slot]
        if corner_on(mesh, corner, target) >= 0:
            patch = mesh.patches[corner // 3]
            mesh.alive[corner // 3] = False
            mesh.patch_faces[patch] -= 1
            if queue.counted[corner // 3]:
                queue.totals[0] -= 1
                queue.totals[1] -= queue.draws[patch]
        else:
            mesh.corners[corner] = target
            for channel in range(CHANNELS):
                mesh.sources[corner, channel] = fan.moved[slot, channel]
            mesh.following[corner] = mesh.first[target]
            mesh.first[target] = corner
    mesh.first[point] = -1
    for column in range(WIDTH):
        mesh.quadrics[target, column] += mesh.quadrics[point, column]


@kernel
def start(mesh: Tables, fan: Fan, queue: Queue) -> None:
    for corner in range(len(mesh.corners)):
        mesh.following[corner] = mesh.first[mesh.corners[corner]]
        mesh.first[mesh.corners[corner]] = corner
    for point in range(len(mesh.points)):
        _enqueue(mesh, fan, queue.costs, point)


@kernel
def collapse_to(
    mesh: Tables, fan: Fan, queue: Queue, budget: tuple[int, int], limit: float, strict: bool
) -> None:
    costs, totals = queue.costs, queue.totals
    while (totals[0] > budget[0] or totals[1] > budget[1]) and costs[1] < NEVER:
        point = _cheapest(costs)
        if not gather(mesh, fan, point):
            _set_cost(costs, point, NEVER)
            continue
        cost, target, extra = best_move(mesh, fan, point, limit, strict)
        _set_cost(costs, point, cost)
        if target < 0 or cost > costs[1]:
            continue
        _move(mesh, fan, queue, point, target)
        mesh.quadrics[target, CONSTANT] += extra
        _set_cost(costs, point, NEVER)
        neighbours = fan.sizes[1]
        for slot in range(neighbours):
            queue.touched[slot] = fan.rim[slot]
        for slot in range(neighbours):
            _enqueue(mesh, fan, costs, np.int64(queue.touched[slot]))
