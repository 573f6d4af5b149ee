"""The kernel's memory for one map. It checks nothing: see post.py."""

import numpy as np

from kernels.common.ledger import Allocator
from kernels.logistics import kernel
from kernels.logistics.rules import DESTINATION, MAX_JOBS, SOURCE, Cell, Map, Settings

EVENT_ROWS = 1024  # at least one for each worker


class World:
    def __init__(self, layout: Map, settings: Settings, allocate: Allocator) -> None:
        def table(rows: int, columns: int, dtype: type = np.int32) -> np.ndarray:
            return allocate(rows * columns, dtype).reshape(rows, columns)

        self.layout, self.settings = layout, settings
        self.width = len(layout.rows[0]) + 2
        cell_count = self.width * (len(layout.rows) + 2)
        self.site_at = {cell: at for at, cell in enumerate(layout.cells(SOURCE + DESTINATION))}
        self.fields = table(len(self.site_at), cell_count, np.uint16)
        self.sites = table(len(self.site_at), len(kernel.SITE_COLUMNS))
        self.jobs = table(MAX_JOBS, len(kernel.JOB_COLUMNS))
        self.workers = table(int(settings.worker_count), len(kernel.WORKER_COLUMNS))
        self.events = table(EVENT_ROWS, 2, np.int64)

        kinds = np.array([list(row.encode()) for row in layout.rows], np.uint8)
        walkable = np.zeros(cell_count, np.bool_)
        roads, site_cells, queue = np.empty((3, cell_count), np.int32)
        road_count, _ = kernel.survey(kinds, walkable, roads, site_cells)
        self._roads = roads[:road_count].copy()
        for site, field in enumerate(self.fields):
            kernel.flood(walkable, self.width, site_cells[site], field, queue)
        self.restart()
        self.served = [kernel.is_served(field, self.workers) for field in self.fields]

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
        kernel.enqueue(self.sites, self.jobs, index, job_id, start, end)
        self.job_count += 1
        return index

    def run(self, ticks: int) -> tuple[int, np.ndarray]:
        """How many ticks ran, and a view of their events that lasts until the next run."""
        tables = self.sites, self.jobs, self.workers
        ran, delivered = kernel.run(self.fields, self.width, *tables, ticks, self.events)
        return ran, self.events[:delivered]

    def _flat(self, cell: Cell) -> int:
        return (cell[1] + 1) * self.width + cell[0] + 1
