"""Compiled surface nets: a vertex in each cell that the surface crosses, a quad on each such edge.

A row of 18 samples is one word of bits, set for rock, so only cells on the surface are visited.
`count_tiles` sizes the arrays that `mesh_tiles` fills. Constants are repeated from density.py,
because numba's cache would not notice an edit there.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic

Array = np.ndarray
u64: Any = np.uint64
_helper = njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)

VOXEL, CELLS, SIDE, MIXED = 0.5, 16, 18, 2
LEVEL = SIDE * SIDE
ALL_CELLS = (1 << SIDE - 1) - 1
OWN_SAMPLES = ALL_CELLS - 1  # an edge belongs to the tile that owns its lower sample
STEPS_PER_CELL = 2048  # of a packed position
WALL, FLOOR, CEILING = range(3)

# Corners have x, y and z in bits 0, 1 and 2. An edge is its lower corner and its axis.
_EDGES = [(corner, axis) for axis in range(3) for corner in range(8) if not corner >> axis & 1]
_CROSSED = np.array(
    [
        sum(((rock >> c ^ rock >> (c | 1 << a)) & 1) << e for e, (c, a) in enumerate(_EDGES))
        for rock in range(256)
    ]
)
_FROM = np.array([(c & 1) + (c >> 1 & 1) * SIDE + (c >> 2) * LEVEL for c, _ in _EDGES], u64)
_TO = _FROM + np.array([SIDE**axis for _, axis in _EDGES], u64)
_START = np.array([[corner >> bit & 1 for bit in range(3)] for corner, _ in _EDGES], float)
_DIRECTION = np.array([[axis == bit for bit in range(3)] for _, axis in _EDGES], float)


@intrinsic
def _ones(_typing: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda _c, builder, _s, args: builder.ctpop(args[0])


@intrinsic
def _sign_bits(_typing: Any, samples: Any, start: Any) -> Any:
    """Bit `i` says whether sample `start + i` is negative: one vector comparison, not a loop."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        row = ir.VectorType(ir.FloatType(), SIDE)
        address = builder.bitcast(builder.gep(data, [args[1]]), row.as_pointer())
        rock = builder.fcmp_ordered("<", builder.load(address, align=4), row(None))
        return builder.zext(builder.bitcast(rock, ir.IntType(SIDE)), ir.IntType(64))

    return types.int64(samples, types.intp), emit


@_helper
def _lowest(word: int) -> int:
    return _ones(~word & word - 1)


@_helper
def _surface_cells(a: int, b: int, c: int, d: int) -> int:
    """Of the cells between four rows, those with both rock and air at their corners."""
    some, every = a | b | c | d, a & b & c & d
    return (some | some >> 1) & ~(every & every >> 1) & ALL_CELLS


@njit(nogil=True, cache=True)
def count_tiles(facts: Array, density: Array, signs: Array, starts: Array) -> None:
    """Row `i + 1` of `starts` is the number of vertices and quads in tiles 0 to `i`."""
    vertices = quads = 0
    for index in range(len(facts)):
        if facts[index, 0] == MIXED:
            samples, rows = density[index], signs[index]
            for row in range(LEVEL):
                rows[row] = _sign_bits(samples, row * SIDE)
            for k in range(SIDE - 1):
                for j in range(SIDE - 1):
                    row = k * SIDE + j
                    a, b, c = rows[row], rows[row + 1], rows[row + SIDE]
                    vertices += _ones(_surface_cells(a, b, c, rows[row + SIDE + 1]))
                    if j and k:
                        quads += _ones((a ^ a >> 1) & OWN_SAMPLES)
                        quads += _ones((a ^ b) & OWN_SAMPLES) + _ones((a ^ c) & OWN_SAMPLES)
        starts[index + 1, 0], starts[index + 1, 1] = vertices, quads


@njit(inline="always")
def _mean_crossing(samples: Array, cell: int, rock: int) -> tuple[float, float, float]:
    edges = _CROSSED[u64(rock)]
    count, x, y, z = _ones(edges), 0.0, 0.0, 0.0
    while edges:
        edge = u64(_lowest(edges))
        edges &= edges - 1
        low = np.float64(samples[cell + _FROM[edge]])
        t = low / (low - samples[cell + _TO[edge]])
        x += _START[edge, 0] + t * _DIRECTION[edge, 0]
        y += _START[edge, 1] + t * _DIRECTION[edge, 1]
        z += _START[edge, 2] + t * _DIRECTION[edge, 2]
    return x / count, y / count, z / count


@njit(nogil=True, cache=True, error_model="numpy")
def mesh_tiles(
    keys: Array,
    density: Array,
    signs: Array,
    starts: Array,
    numbers: Array,
    vertices: Array,
    payload: Array,
    quads: Array,
) -> None:
    """`numbers` is scratch, for each cell's vertex. Quads turn anticlockwise seen from the air."""
    for index in range(len(keys)):
        first, quad = starts[index, 0], u64(starts[index, 1])
        if first == starts[index + 1, 0]:
            continue
        samples, rows, number = density[index], signs[index], 0
        i0, j0, k0 = keys[index, 0] * CELLS, keys[index, 1] * CELLS, keys[index, 2] * CELLS
        for k in range(SIDE - 1):
            for j in range(SIDE - 1):
                row = k * SIDE + j
                a, b, c, d = rows[row], rows[row + 1], rows[row + SIDE], rows[row + SIDE + 1]
                cells = _surface_cells(a, b, c, d)
                while cells:
                    i = _lowest(cells)
                    cells &= cells - 1
                    cell, vertex = row * SIDE + i, u64(first + number)
                    under, over = a >> i & 3 | (b >> i & 3) << 2, c >> i & 3 | (d >> i & 3) << 2
                    rock = under | over << 4
                    x, y, z = _mean_crossing(samples, u64(cell), rock)
                    vertices[vertex, 0] = (i0 + i - 1 + x) * VOXEL
                    vertices[vertex, 1] = (j0 + j - 1 + y) * VOXEL
                    vertices[vertex, 2] = (k0 + k - 1 + z) * VOXEL
                    payload[vertex, 0] = int((i + x) * STEPS_PER_CELL)
                    payload[vertex, 1] = int((j + y) * STEPS_PER_CELL)
                    payload[vertex, 2] = int((k + z) * STEPS_PER_CELL)
                    lean = _ones(under) - _ones(over)
                    payload[vertex, 3] = FLOOR if lean > 0 else CEILING if lean < 0 else WALL
                    numbers[u64(cell)] = number
                    if i and j and k:
                        for corner, u, v in ((1, SIDE, LEVEL), (2, LEVEL, 1), (4, 1, SIDE)):
                            if (rock ^ rock >> corner) & 1:
                                quads[quad, 0] = number
                                quads[quad, 1] = numbers[u64(cell - (u if rock & 1 else v))]
                                quads[quad, 2] = numbers[u64(cell - u - v)]
                                quads[quad, 3] = numbers[u64(cell - (v if rock & 1 else u))]
                                quad += u64(1)
                    number += 1
