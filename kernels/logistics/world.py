"""The kernel's memory for one map. It checks nothing: see post.py."""

import numpy as np

from kernels.common.ledger import Allocator
from kernels.logistics import kernel
from kernels.logistics.rules import DESTINATION, MAX_JOBS, ROAD, SOURCE, Cell, Map, Settings

EVENT_ROWS = 1024  # at least one for each worker


class World:
    def __init__(self, layout: Map, settings: Settings, allocate: Allocator) -> None:
        def table(rows: int, columns: int, dtype: type = np.int32) -> np.ndarray:
            return allocate(rows * columns, dtype).reshape(rows, columns)

        self.layout, self.settings = layout, settings
        self.width = len(layout.rows[0]) + 2
        kinds = np.pad([list(row.encode()) for row in layout.rows], 1).ravel()
        self.site_at = {cell: at for at, cell in enumerate(layout.cells(SOURCE + DESTINATION))}
        self.fields = table(len(self.site_at), len(kinds), np.uint16)
        self.sites = table(len(self.site_at), len(kernel.SITE_COLUMNS))
        self.jobs = table(MAX_JOBS, len(kernel.JOB_COLUMNS))
        self.workers = table(int(settings.worker_count), len(kernel.WORKER_COLUMNS))
        self.events = table(EVENT_ROWS, 2, np.int64)
        self._roads = np.flatnonzero(kinds == ord(ROAD)).astype(np.int32)

        walkable = np.isin(kinds, list((ROAD + SOURCE + DESTINATION).encode()))
        queue = np.empty(len(kinds), np.int32)
        for cell, site in self.site_at.items():
            kernel.flood(walkable, self.width, self._flat(cell), self.fields[site], queue)
        self.restart()
        # No worker ever leaves the roads that join its first cell.
        self.served = (self.fields[:, self.workers[:, kernel.CELL]] != kernel.FAR).any(axis=1)

    def restart(self) -> None:
        kernel.spread(self._roads.copy(), int(self.settings.seed), self.workers)
        self.sites[:] = kernel.NONE, kernel.NONE, 0
        self.job_count = 0

    def distance(self, cell: Cell, site: Cell) -> int | None:
        steps = int(self.fields[self.site_at[site], self._flat(cell)])
        return None if steps == kernel.FAR else steps

    def enqueue(self, job_id: int, source: Cell, destination: Cell) -> int:
        """Put a parcel at its source, and return the job's index."""
        index, start, end = self.job_count, self.site_at[source], self.site_at[destination]
        self.jobs[index] = job_id, start, end, kernel.PENDING, kernel.NONE, 0, kernel.NONE
        first, last, stock = self.sites[start].tolist()
        if first == kernel.NONE:
            first = index
        else:
            self.jobs[last, kernel.NEXT] = index
        self.sites[start] = first, index, stock + 1
        self.job_count += 1
        return index

    def run(self, ticks: int) -> tuple[int, np.ndarray]:
        """How many ticks ran, and a view of their events that lasts until the next run."""
        tables = self.sites, self.jobs, self.workers
        ran, delivered = kernel.run(self.fields, self.width, *tables, ticks, self.events)
        return ran, self.events[:delivered]

    def _flat(self, cell: Cell) -> int:
        return (cell[1] + 1) * self.width + cell[0] + 1
