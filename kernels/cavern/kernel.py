"""The compiled cave: arrays in, arrays out, no allocation. Callers validate (see generator.py).

All compiled code is in this one file because numba's cache notices edits to one file only.
Indices are unsigned: a signed one costs a wraparound test, which keeps loops from vectorising.
"""

from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic

Array = np.ndarray
u8: Any = np.uint8
u32: Any = np.uint32
u64: Any = np.uint64

DONE, CANCELLED, INVALID = range(3)

# The words of the control array, which another thread reads and writes during a build.
CANCEL = 0  # set to 1 to stop the build at its next checkpoint
STOPPED = 1  # the build's answer to CANCEL: it won't touch the workspace again
PROGRESS = 2  # how many checkpoints the build has reached
HOLD_AT = 3  # for tests: the build waits at this checkpoint until released or cancelled
CONTROL_WORDS = 4

FLOOR, WALL = u8(0), u8(255)
ZERO, ONE, TWO = u64(0), u64(1), u64(2)
ZERO_SEED_STATE = 0x9E3779B9  # xorshift never leaves a state of 0
# Work between checkpoints: a few microseconds each.
CELLS_PER_BLOCK = u64(16384)
RUNS_PER_CHECK = u64(256)


@intrinsic
def _load(_typing: Any, words: Any, index: Any) -> Any:
    """An atomic read, which the optimiser may not lift out of a loop."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        return builder.load_atomic(builder.gep(data, [args[1]]), "acquire", 8)

    return types.int64(words, types.intp), emit


@intrinsic
def _store(_typing: Any, words: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        builder.store_atomic(args[2], builder.gep(data, [args[1]]), "release", 8)
        return context.get_dummy_value()

    return types.void(words, types.intp, types.int64), emit


@njit
def _cancelled(control: Array) -> bool:
    """A checkpoint. Once it has said yes, it says yes without counting."""
    if _load(control, STOPPED):
        return True
    reached = _load(control, PROGRESS) + 1
    _store(control, PROGRESS, reached)
    while not _load(control, CANCEL):
        if _load(control, HOLD_AT) != reached:
            return False
    _store(control, STOPPED, 1)
    return True


@njit
def _fill(cells: Array, width: Any, height: Any, seed: Any, percent: Any, control: Array) -> None:
    # numba widens integers to 64 bits; the casts let LLVM narrow them again.
    state = u32(seed if seed else ZERO_SEED_STATE)
    for y in range(height):
        if _cancelled(control):
            return
        for at in range(y * width, (y + ONE) * width):
            state = u32(state ^ u32(state << u32(13)))
            state = u32(state ^ u32(state >> u32(17)))
            state = u32(state ^ u32(state << u32(5)))
            cells[at] = WALL if u32(state % u32(100)) < u32(percent) else FLOOR


@njit
def _frame(cells: Array, width: Any, height: Any, control: Array) -> None:
    """Close the border and open the 3 x 3 centre."""
    if _cancelled(control):
        return
    last_row = (height - ONE) * width
    for x in range(width):
        cells[x] = cells[last_row + x] = WALL
    for y in range(ONE, height):
        cells[y * width - ONE] = cells[y * width] = WALL
    for y in range(height // TWO - ONE, height // TWO + TWO):
        for x in range(width // TWO - ONE, width // TWO + TWO):
            cells[y * width + x] = FLOOR


@njit
def _smooth(source: Array, target: Array, width: Any, height: Any, control: Array) -> None:
    """One majority step over flat blocks. It wraps at the sides, which `_frame` then closes."""
    corner = ZERO  # the top left cell of the 3 x 3 window
    end = (height - TWO) * width - TWO
    while corner < end and not _cancelled(control):
        count = min(CELLS_PER_BLOCK, end - corner)
        for offset in range(count):
            top = corner + offset
            middle = top + width
            bottom = middle + width
            total = source[top] + source[top + ONE] + source[top + TWO]
            total += source[middle] + source[middle + ONE] + source[middle + TWO]
            total += source[bottom] + source[bottom + ONE] + source[bottom + TWO]
            # A wall is -1 as a signed byte, so the low byte is minus the number of walls.
            target[middle + ONE] = WALL if np.int8(total) <= np.int8(-5) else FLOOR
        corner += count


@njit(inline="always")
def _root(parents: Array, run: Any) -> Any:
    while parents[run] != run:
        parents[run] = parents[parents[run]]
        run = u64(parents[run])
    return run


@njit
def _label(
    cells: Array, width: Any, height: Any, edges: Array, parents: Array, control: Array
) -> tuple:
    """Join touching runs of floor into regions, and count both. The border must be closed.

    Run i covers cells edges[2i] up to edges[2i + 1]. A region's root is its first run in scan
    order, and a run's parent never comes after it.
    """
    runs = regions = above = ZERO
    for y in range(ONE, height - ONE):
        if _cancelled(control):
            return ZERO, ZERO
        first, edge = runs, runs * TWO
        for at in range(y * width, (y + ONE) * width - ONE):
            edges[edge] = at + ONE  # kept only at a change: there is no branch to mispredict
            edge += u64((cells[at] ^ cells[at + ONE]) & u8(1))
        runs = edge // TWO
        regions += runs - first
        for run in range(first, runs):
            parents[run] = root = run
            start, end = edges[run * TWO] - width, edges[run * TWO + ONE] - width
            while above < first and edges[above * TWO + ONE] <= start:
                above += ONE
            touching = above
            while touching < first and edges[touching * TWO] < end:
                other = _root(parents, touching)
                regions -= u64(other != root)
                parents[max(root, other)] = min(root, other)
                root = min(root, other)
                touching += ONE
        above = first
    return runs, regions


@njit
def _measure(
    runs: Any, centre: Any, edges: Array, parents: Array, sizes: Array, control: Array
) -> None:
    """Point each run at its root and size each region. The centre's counts as too big to cull."""
    for run in range(runs):
        if run % RUNS_PER_CHECK == ZERO and _cancelled(control):
            return
        start, end = edges[run * TWO], edges[run * TWO + ONE]
        parents[run] = root = parents[parents[run]]
        sizes[run] = 0
        sizes[root] += end - start
        if start <= centre < end:
            sizes[root] += 1 << 30


@njit
def _cull_and_connect(
    cells: Array,
    width: Any,
    runs: Any,
    minimum: Any,
    edges: Array,
    parents: Array,
    sizes: Array,
    control: Array,
) -> None:
    """One pass does both, since a tunnel only meets cells that come before it in scan order."""
    home = ZERO  # the first cell of the first region kept
    for run in range(runs):
        if run % RUNS_PER_CHECK == ZERO and _cancelled(control):
            return
        at = u64(edges[run * TWO])
        if sizes[parents[run]] < minimum:
            for cell in range(at, u64(edges[run * TWO + ONE])):
                cells[cell] = WALL
        elif home == ZERO:
            home = at
        elif parents[run] == run:
            below_home = (home // width + ONE) * width
            while True:
                if at >= below_home:
                    at -= width
                else:
                    at = at + ONE if at < home else at - ONE
                if cells[at] == FLOOR:
                    break
                cells[at] = FLOOR


@njit
def _border_is_closed(cells: Array, width: Any, height: Any) -> bool:
    border = WALL
    for x in range(width):
        border &= cells[x] & cells[(height - ONE) * width + x]
    for y in range(ONE, height):
        border &= cells[y * width - ONE] & cells[y * width]
    return border == WALL


@njit("i8(u1[::1], u8, u8, u4[::1], u4[::1], i8[::1])", cache=True, nogil=True)
def validate(
    cells: Array, width: Any, height: Any, edges: Array, parents: Array, control: Array
) -> int:
    """DONE if the border is closed and all floor is one region."""
    if _cancelled(control):
        return CANCELLED
    if not _border_is_closed(cells, width, height):
        return INVALID
    _, regions = _label(cells, width, height, edges, parents, control)
    if _cancelled(control):
        return CANCELLED
    return DONE if regions == ONE else INVALID


@njit(
    "i8(u1[::1], u1[::1], u4[::1], u4[::1], u4[::1], i8[::1], b1, u8, u8, u8, u8, u8, u8)",
    cache=True,
    nogil=True,
)
def build(
    cells: Array,
    spare: Array,
    edges: Array,
    parents: Array,
    sizes: Array,
    control: Array,
    seeded: bool,
    seed: Any,
    width: Any,
    height: Any,
    fill_percent: Any,
    steps: Any,
    minimum: Any,
) -> int:
    """Make a cave from the seed, or from the mask in `cells`. Each step swaps the two grids."""
    if seeded:
        _fill(cells, width, height, seed, fill_percent, control)
    _frame(cells, width, height, control)
    for _ in range(steps):
        _smooth(cells, spare, width, height, control)
        cells, spare = spare, cells
        _frame(cells, width, height, control)
    runs, _regions = _label(cells, width, height, edges, parents, control)
    _measure(runs, height // TWO * width + width // TWO, edges, parents, sizes, control)
    _cull_and_connect(cells, width, runs, minimum, edges, parents, sizes, control)
    return validate(cells, width, height, edges, parents, control)


def _borrowed(element: Any, dimensions: int) -> Any:
    return types.Array(element, dimensions, "C", readonly=True)


@njit(
    (
        _borrowed(types.uint8, 2),
        _borrowed(types.float32, 2),
        _borrowed(types.float32, 1),
        _borrowed(types.float32, 1),
        types.float64,
        types.uint8[::1],
    ),
    cache=True,
    nogil=True,
)
def classify(
    grid: Array, positions: Array, radii: Array, origin: Array, cell_size: float, flags: Array
) -> None:
    """Flag each candidate whose square footprint lies wholly on floor."""
    height, width = grid.shape
    for index in range(len(radii)):
        radius = np.float64(radii[index])
        x = np.float64(positions[index, 0]) - np.float64(origin[0])
        z = np.float64(positions[index, 2]) - np.float64(origin[2])
        left, right = np.floor((x - radius) / cell_size), np.floor((x + radius) / cell_size)
        top, bottom = np.floor((z - radius) / cell_size), np.floor((z + radius) / cell_size)
        walls = WALL
        # Compared as floats, so NaN and huge values are blocked before any cast to an index.
        if radius >= 0 and left >= 0 and right < width and top >= 0 and bottom < height:
            walls = FLOOR
            for row in range(u64(top), u64(bottom) + ONE):
                for column in range(u64(left), u64(right) + ONE):
                    walls = u8(walls | grid[row, column])
                if walls:
                    break
        flags[index] = ~walls
