"""What native/bunny.c takes from kernels/bunny."""

from typing import Any

from numba import carray

from kernels.bunny import kernel, preset
from kernels.bunny.kernel import INSTANCE_FLOATS, ROWS
from tasks.native.entries import entry

CONSTANTS = {
    **{name: getattr(preset, name) for name in ("MAX_COUNT", "MAX_SPEED", "MAX_GRAVITY")},
    "ROWS": ROWS,
    "ROW_X": kernel.X,
    "ROW_Y": kernel.Y,
    "INSTANCE_FLOATS": INSTANCE_FLOATS,
}


@entry("void", "float *block, int64_t count, uint64_t seed")
def bunny_spawn(block: Any, count: int, seed: int) -> None:
    kernel.spawn(carray(block, (ROWS, count)), seed)


@entry("void", "float *block, int64_t count, float speed, float gravity")
def bunny_step(block: Any, count: int, speed: Any, gravity: Any) -> None:
    kernel.step(carray(block, (ROWS, count)), speed * kernel.DT, gravity * kernel.DT)


@entry("void", "const float *block, float *instances, int64_t count")
def bunny_pack(block: Any, instances: Any, count: int) -> None:
    kernel.pack(carray(block, (ROWS, count)), carray(instances, (count, INSTANCE_FLOATS)))


@entry(
    "void",
    "float *block, float *instances, int64_t count, int64_t index, float speed, float gravity",
)
def bunny_advance_one(
    block: Any, instances: Any, count: int, index: int, speed: Any, gravity: Any
) -> None:
    kernel.advance_one(
        carray(block, (ROWS, count)),
        carray(instances, (count, INSTANCE_FLOATS)),
        index,
        speed * kernel.DT,
        gravity * kernel.DT,
    )
