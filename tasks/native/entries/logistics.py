"""What native/logistics.c takes from kernels/logistics."""

from typing import Any

import numpy as np
from numba import carray

from kernels.logistics import kernel, rules
from kernels.logistics.rules import MAX_JOBS, MAX_SITES, MAX_WORKERS
from tasks.native.entries import entry

WORKER_COLUMNS = len(kernel.WORKER_COLUMNS)
JOB_COLUMNS = len(kernel.JOB_COLUMNS)
SITE_COLUMNS = len(kernel.SITE_COLUMNS)
SNAPSHOT_FLOATS = 5
MAX_CELLS = (rules.MAX_SIDE + 2) ** 2  # with the kernel's ring of wall

_LIMITS = ("MAX_SIDE", "MAX_SITES", "MAX_WORKERS", "MAX_JOBS", "MAX_JOB_ID")
_KINDS = ("WALL", "ROAD", "SOURCE", "DESTINATION")

CONSTANTS = {
    **{name: getattr(rules, name) for name in _LIMITS},
    **{name: ord(getattr(rules, name)) for name in _KINDS},
    **{f"ERROR_{error.name}": error.value for error in rules.Error},
    **{f"JOB_{name}": getattr(kernel, name) for name in ("ID", "STAGE", "CARRIER", "STEPS")},
    **{f"SITE_{name}": getattr(kernel, name) for name in ("FIRST", "LAST", "STOCK")},
    "NONE": kernel.NONE,
    "FAR": kernel.FAR,
    "MAX_CELLS": MAX_CELLS,
    "WORKER_COLUMNS": WORKER_COLUMNS,
    "JOB_COLUMNS": JOB_COLUMNS,
    "SITE_COLUMNS": SITE_COLUMNS,
    "SNAPSHOT_FLOATS": SNAPSHOT_FLOATS,
}


@entry(
    "int64_t",
    """const uint8_t *kinds, int64_t width, int64_t height, uint8_t *walkable, int32_t *roads,
    int32_t *site_cells""",
)
def logistics_survey(
    kinds: Any, width: int, height: int, walkable: Any, roads: Any, site_cells: Any
) -> int:
    return kernel.survey(
        carray(kinds, (height, width)),
        carray(walkable, MAX_CELLS).view(np.bool_),
        carray(roads, MAX_CELLS),
        carray(site_cells, MAX_SITES),
    )[1]


@entry(
    "void",
    """const uint8_t *walkable, int64_t width, int64_t count, int64_t site_cell, uint16_t *field,
    int32_t *queue""",
)
def logistics_flood(
    walkable: Any, width: int, count: int, site_cell: int, field: Any, queue: Any
) -> None:
    cells = carray(walkable, count).view(np.bool_)
    kernel.flood(cells, width, site_cell, carray(field, count), carray(queue, count))


@entry("void", "int32_t *roads, int64_t road_count, uint32_t seed, int32_t *workers, int64_t count")
def logistics_spread(roads: Any, road_count: int, seed: int, workers: Any, count: int) -> None:
    kernel.spread(carray(roads, road_count), seed, carray(workers, (count, WORKER_COLUMNS)))


@entry("uint8_t", "const uint16_t *field, const int32_t *workers, int64_t count")
def logistics_is_served(field: Any, workers: Any, count: int) -> bool:
    return kernel.is_served(carray(field, MAX_CELLS), carray(workers, (count, WORKER_COLUMNS)))


@entry(
    "void",
    "int32_t *sites, int32_t *jobs, int64_t index, int64_t job_id, int64_t source, int64_t goal",
)
def logistics_enqueue(
    sites: Any, jobs: Any, index: int, job_id: int, source: int, goal: int
) -> None:
    site_table = carray(sites, (MAX_SITES, SITE_COLUMNS))
    kernel.enqueue(site_table, carray(jobs, (MAX_JOBS, JOB_COLUMNS)), index, job_id, source, goal)


@entry(
    "int64_t",
    """const uint16_t *fields, int64_t width, int32_t *sites, int64_t site_count, int32_t *jobs,
    int32_t *workers, int64_t worker_count, int64_t *events""",
)
def logistics_tick(
    fields: Any,
    width: int,
    sites: Any,
    site_count: int,
    jobs: Any,
    workers: Any,
    worker_count: int,
    events: Any,
) -> int:
    return kernel.run(
        carray(fields, (site_count, MAX_CELLS)),
        width,
        carray(sites, (site_count, SITE_COLUMNS)),
        carray(jobs, (MAX_JOBS, JOB_COLUMNS)),
        carray(workers, (worker_count, WORKER_COLUMNS)),
        1,
        carray(events, (MAX_WORKERS, 2)),
    )[1]


@entry(
    "void", "const int32_t *workers, int64_t count, const int32_t *jobs, int64_t width, float *out"
)
def logistics_snapshot(workers: Any, count: int, jobs: Any, width: int, out: Any) -> None:
    kernel.snapshot(
        carray(workers, (count, WORKER_COLUMNS)),
        carray(jobs, (MAX_JOBS, JOB_COLUMNS)),
        width,
        carray(out, (count, SNAPSHOT_FLOATS)),
    )
