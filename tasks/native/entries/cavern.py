"""What native/cavern*.c takes from kernels/cavern."""

import hashlib
from pathlib import Path
from typing import Any

from numba import carray

from kernels.cavern import kernel, rules
from kernels.cavern.workspace import MAX_RUNS
from tasks.native.entries import entry

_SOURCE = Path(kernel.__file__).read_text(encoding="utf-8")
_LIMITS = ("FLOOR", "WALL", "MIN_SIDE", "MAX_SIDE", "MAX_SMOOTHING", "MAX_CANDIDATES")
_CONTROL_WORDS = ("CANCEL", "STOPPED", "PROGRESS", "HOLD_AT")

CONSTANTS = {
    **{name: getattr(rules, name) for name in _LIMITS},
    **{f"ERROR_{error.name}": error.value for error in rules.Error},
    **{f"CONTROL_{name}": getattr(kernel, name) for name in _CONTROL_WORDS},
    "CONTROL_WORDS": kernel.CONTROL_WORDS,
    "STATUS_DONE": kernel.DONE,
    "MAX_RUNS": MAX_RUNS,
    # A baked asset records this, to tell when another kernel made it.
    "KERNEL_DIGEST": int(hashlib.sha256(_SOURCE.encode()).hexdigest()[:15], 16),
}


@entry(
    "int64_t",
    """uint8_t *cells, uint8_t *spare, uint32_t *edges, uint32_t *parents, uint32_t *sizes,
    int64_t *control, uint8_t seeded, uint64_t seed, uint64_t width, uint64_t height,
    uint64_t fill_percent, uint64_t steps, uint64_t minimum""",
)
def cavern_build(
    cells: Any,
    spare: Any,
    edges: Any,
    parents: Any,
    sizes: Any,
    control: Any,
    seeded: int,
    seed: int,
    width: int,
    height: int,
    fill_percent: int,
    steps: int,
    minimum: int,
) -> int:
    return kernel.build(
        carray(cells, width * height),
        carray(spare, width * height),
        carray(edges, 2 * MAX_RUNS),
        carray(parents, MAX_RUNS),
        carray(sizes, MAX_RUNS),
        carray(control, kernel.CONTROL_WORDS),
        seeded != 0,
        seed,
        width,
        height,
        fill_percent,
        steps,
        minimum,
    )


@entry(
    "void",
    """const uint8_t *cells, int64_t width, int64_t height, const float *positions,
    const float *radii, int64_t count, const float *origin, double cell_size, uint8_t *flags""",
)
def cavern_classify(
    cells: Any,
    width: int,
    height: int,
    positions: Any,
    radii: Any,
    count: int,
    origin: Any,
    cell_size: float,
    flags: Any,
) -> None:
    kernel.classify(
        carray(cells, (height, width)),
        carray(positions, (count, 3)),
        carray(radii, count),
        carray(origin, 3),
        cell_size,
        carray(flags, count),
    )
