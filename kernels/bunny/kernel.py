"""The compiled bunnies: arrays in, arrays out. Callers validate (see population.py).

All compiled code and its constants are in this one file, because numba's cache notices edits to one
file only. Every operation is float32, and none is fused, so each CPU gives the same bits.
"""

from typing import Any

import numpy as np
from numba import njit

Array = np.ndarray
f32: Any = np.float32
u32: Any = np.uint32
u64: Any = np.uint64

X, Y, VX, VY, SCALE = range(5)  # the rows of the block
ROWS = 5
INSTANCE_FLOATS = 8
ZERO, WIDTH, HEIGHT = f32(0), f32(1280), f32(720)
DT = f32(1 / 60)

# Without its runtime numba can't allocate, and doesn't wrap each array argument in a new record.
_BARE: dict[str, Any] = {"cache": True, "nogil": True, "_nrt": False}


@njit(inline="always")
def _unit(seed: Any, draw: Any) -> Any:
    """Draw number `draw` of the seed's stream, in [0, 1). It depends on no other draw."""
    bits = u32(seed + (draw + u64(1)) * u64(0x9E3779B9))
    bits = u32(u32(bits ^ (bits >> u32(16))) * u32(0x85EBCA6B))
    bits = u32(u32(bits ^ (bits >> u32(13))) * u32(0xC2B2AE35))
    return f32(u32(bits ^ (bits >> u32(16))) >> u32(9)) * f32(2**-23)


@njit("void(f4[:, ::1], u8)", **_BARE)
def spawn(block: Array, seed: Any) -> None:
    for index in range(block.shape[1]):
        first = u64(index * ROWS)
        block[X, index] = _unit(seed, first) * WIDTH
        block[Y, index] = _unit(seed, first + u64(1)) * f32(360)
        block[VX, index] = (_unit(seed, first + u64(2)) - f32(0.5)) * f32(500)
        block[VY, index] = (_unit(seed, first + u64(3)) - f32(0.5)) * f32(500)
        block[SCALE, index] = _unit(seed, first + u64(4)) + f32(0.5)


@njit(inline="always")
def _move(position: Any, velocity: Any, stride: Any, wall: Any) -> tuple:
    """One axis. A wall clamps the overshoot and reverses the velocity."""
    moved = position + velocity * stride
    clamped = ZERO if moved < ZERO else moved
    clamped = wall if clamped > wall else clamped
    return clamped, (velocity if clamped == moved else -velocity)


@njit("void(f4[:, ::1], f4, f4)", **_BARE)
def step(block: Array, stride: Any, fall: Any) -> None:
    """Semi-implicit Euler, with `stride` = speed * DT and `fall` = gravity * DT."""
    x, y, vx, vy = block[X], block[Y], block[VX], block[VY]
    for index in range(len(x)):
        x[index], vx[index] = _move(x[index], vx[index], stride, WIDTH)
        y[index], vy[index] = _move(y[index], vy[index] + fall, stride, HEIGHT)


@njit(inline="always")
def _place(block: Array, instances: Array, index: Any) -> None:
    """The two rows of a 2D transform: xx, yx, 0, ox and xy, yy, 0, oy."""
    x, y, scale = block[X, index], block[Y, index], block[SCALE, index]
    row = (scale, ZERO, ZERO, x, ZERO, scale, ZERO, y)
    for column in range(INSTANCE_FLOATS):
        instances[index, column] = row[column]


@njit("void(f4[:, ::1], f4[:, ::1])", **_BARE)
def pack(block: Array, instances: Array) -> None:
    assert instances.shape[1] == INSTANCE_FLOATS  # a known stride lets the loop vectorise
    for index in range(block.shape[1]):
        _place(block, instances, index)


@njit("void(f4[:, ::1], f4[:, ::1], i8, f4, f4)", **_BARE)
def advance_one(block: Array, instances: Array, index: int, stride: Any, fall: Any) -> None:
    """Step and pack one bunny."""
    x, y, vx, vy = block[X], block[Y], block[VX], block[VY]
    x[index], vx[index] = _move(x[index], vx[index], stride, WIDTH)
    y[index], vy[index] = _move(y[index], vy[index] + fall, stride, HEIGHT)
    _place(block, instances, index)
