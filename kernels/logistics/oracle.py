"""The post in plain Python, for valid input only. It shares no code with the kernel.

It keeps one list of pending jobs and plans whole routes, where the kernel keeps a queue at each
source and finds one step at a time.
"""

import struct
from dataclasses import dataclass, field

Cell = tuple[int, int]


@dataclass
class Parcel:
    job_id: int
    source: Cell
    destination: Cell
    steps: int = 0


@dataclass
class Walker:
    cell: Cell
    parcel: Parcel | None = None
    loaded: bool = False
    route: list[Cell] = field(default_factory=list)


def neighbours(cell: Cell) -> list[Cell]:
    x, y = cell
    return [(x, y - 1), (x - 1, y), (x + 1, y), (x, y + 1)]


class Town:
    def __init__(self, map_text: str, worker_count: int, seed: int) -> None:
        rows = enumerate(map_text.split())
        self.kinds = {(x, y): kind for y, row in rows for x, kind in enumerate(row) if kind != "#"}
        self.stock = {cell: 0 for cell, kind in self.kinds.items() if kind in "SD"}
        self.pending: list[Parcel] = []
        self.clock = 0
        self._distances: dict[Cell, dict[Cell, int]] = {}

        roads = [cell for cell, kind in self.kinds.items() if kind == "."]
        state = seed or 0x9E3779B9
        for index in range(worker_count):
            state ^= state << 13 & 0xFFFFFFFF
            state ^= state >> 17
            state ^= state << 5 & 0xFFFFFFFF
            other = index + state % (len(roads) - index)
            roads[index], roads[other] = roads[other], roads[index]
        self.walkers = [Walker(cell) for cell in roads[:worker_count]]

    def distances(self, goal: Cell) -> dict[Cell, int]:
        """The length of the shortest route to `goal`, from each cell that has one."""
        if goal not in self._distances:
            found = self._distances[goal] = {}
            ring, steps = {goal}, 0
            while ring:
                found.update(dict.fromkeys(ring, steps))
                around = {near for cell in ring for near in neighbours(cell)}
                ring = {cell for cell in around if cell in self.kinds and cell not in found}
                steps += 1
        return self._distances[goal]

    def route(self, cell: Cell, goal: Cell) -> list[Cell]:
        distances, cells = self.distances(goal), []
        for left in reversed(range(distances[cell])):
            cell = next(near for near in neighbours(cell) if distances.get(near) == left)
            cells.append(cell)
        return cells

    def submit(self, job_id: int, source: Cell, destination: Cell) -> None:
        self.pending.append(Parcel(job_id, source, destination))
        self.stock[source] += 1

    def tick(self) -> list[tuple[int, int, int, int]]:
        """Each delivery's job id, worker, tick and steps."""
        self.clock += 1
        deliveries = []
        for number, walker in enumerate(self.walkers):
            if (parcel := walker.parcel) is None:
                self._claim(walker)
            elif walker.route:
                walker.cell = walker.route.pop(0)
                parcel.steps += 1
            elif not walker.loaded:
                self.stock[walker.cell] -= 1
                walker.loaded, walker.route = True, self.route(walker.cell, parcel.destination)
            else:
                self.stock[walker.cell] += 1
                walker.loaded, walker.parcel = False, None
                deliveries.append((parcel.job_id, number, self.clock, parcel.steps))
        return deliveries

    def snapshot(self) -> bytes:
        data = b""
        for number, walker in enumerate(self.walkers):
            work = (1 + walker.loaded, walker.parcel.job_id) if walker.parcel else (0, 0)
            data += struct.pack("=5f", number, *walker.cell, *work)
        return data

    def _claim(self, walker: Walker) -> None:
        choices = [
            (distance, index)
            for index, parcel in enumerate(self.pending)
            if (distance := self.distances(parcel.source).get(walker.cell)) is not None
        ]
        if choices:
            walker.parcel = self.pending.pop(min(choices)[1])
            walker.route = self.route(walker.cell, walker.parcel.source)
