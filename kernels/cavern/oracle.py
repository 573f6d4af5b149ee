"""The cave in plain Python, a cell at a time. It shares no code with the kernel.

Each function returns (bytes, error code), as docs/kernels/cavern.md defines them.
"""

import math
import struct
from collections.abc import Sequence

Rows = list[list[bool]]  # True is a wall
Cell = tuple[int, int]


def generate(
    seed: int, width: int, height: int, fill_percent: int, steps: int, minimum: int
) -> tuple[bytes, int]:
    if error := _settings_error(width, height, steps, minimum):
        return b"", error
    if not 0 <= fill_percent <= 100:
        return b"", 4
    if not 0 <= seed <= 0xFFFFFFFF:
        return b"", 5
    state = seed or 0x9E3779B9
    rows = []
    for _ in range(height):
        row = []
        for _ in range(width):
            state ^= (state << 13) & 0xFFFFFFFF
            state ^= state >> 17
            state ^= (state << 5) & 0xFFFFFFFF
            row.append(state % 100 < fill_percent)
        rows.append(row)
    return _refine(rows, steps, minimum)


def process_mask(
    mask: bytes, width: int, height: int, steps: int, minimum: int
) -> tuple[bytes, int]:
    if error := _settings_error(width, height, steps, minimum):
        return b"", error
    if len(mask) != width * height:
        return b"", 8
    if not set(mask) <= {0, 255}:
        return b"", 9
    rows = [[mask[y * width + x] == 255 for x in range(width)] for y in range(height)]
    return _refine(rows, steps, minimum)


def classify_positions(
    grid: tuple[bytes, int, int] | None,
    positions: Sequence[Sequence[float]],
    radii: Sequence[float],
    origin: Sequence[float],
    cell_size: float,
) -> tuple[bytes, int]:
    if len(positions) != len(radii):
        return b"", 10
    if len(positions) > 16384:
        return b"", 11
    if not math.isfinite(cell_size) or cell_size <= 0:
        return b"", 12
    if grid is None:
        return b"", 13
    cells, width, height = grid
    flags = []
    for (x, _, z), radius in zip(positions, radii, strict=True):
        columns = _covered(_single(x) - _single(origin[0]), _single(radius), cell_size, width)
        rows = _covered(_single(z) - _single(origin[2]), _single(radius), cell_size, height)
        fits = columns and rows and all(cells[y * width + x] == 0 for y in rows for x in columns)
        flags.append(255 if fits else 0)
    return bytes(flags), 0


def _single(value: float) -> float:
    """The nearest float32, as an engine's vectors hold it."""
    try:
        return struct.unpack("<f", struct.pack("<f", value))[0]
    except OverflowError:
        return math.copysign(math.inf, value)


def _covered(centre: float, radius: float, cell_size: float, side: int) -> range:
    """The cells under a footprint along one axis; none if any of it is off the grid."""
    low, high = (centre - radius) / cell_size, (centre + radius) / cell_size
    if radius >= 0 and 0 <= low <= high < side:
        return range(math.floor(low), math.floor(high) + 1)
    return range(0)


def _settings_error(width: int, height: int, steps: int, minimum: int) -> int:
    if not (8 <= width <= 1024 and 8 <= height <= 1024):
        return 1
    if not 0 <= steps <= 12:
        return 2
    return 0 if 1 <= minimum <= width * height else 3


def _refine(rows: Rows, steps: int, minimum: int) -> tuple[bytes, int]:
    centre = (len(rows[0]) // 2, len(rows) // 2)
    _close_border_and_open(rows, centre)
    for _ in range(steps):
        rows = _smoothed(rows)
        _close_border_and_open(rows, centre)

    first_cells = []
    for region in _regions(rows):
        if len(region) >= minimum or centre in region:
            first_cells.append(region[0])
        else:
            for x, y in region:
                rows[y][x] = True
    for cell in first_cells[1:]:
        _dig(rows, cell, first_cells[0])

    closed = all(rows[0]) and all(rows[-1]) and all(row[0] and row[-1] for row in rows)
    if not closed or len(_regions(rows)) != 1:
        return b"", 7
    return bytes(255 if wall else 0 for row in rows for wall in row), 0


def _close_border_and_open(rows: Rows, centre: Cell) -> None:
    rows[0] = [True] * len(rows[0])
    rows[-1] = [True] * len(rows[0])
    for row in rows:
        row[0] = row[-1] = True
    x, y = centre
    for row in rows[y - 1 : y + 2]:
        row[x - 1 : x + 2] = [False] * 3


def _smoothed(rows: Rows) -> Rows:
    result = [list(row) for row in rows]
    for y in range(1, len(rows) - 1):
        above, row, below = rows[y - 1 : y + 2]
        for x in range(1, len(row) - 1):
            walls = above[x - 1] + above[x] + above[x + 1]
            walls += row[x - 1] + row[x] + row[x + 1]
            walls += below[x - 1] + below[x] + below[x + 1]
            result[y][x] = walls >= 5
    return result


def _regions(rows: Rows) -> list[list[Cell]]:
    """Four-way floods, in scan order. Each starts with its first cell."""
    seen = [list(row) for row in rows]
    regions = []
    for start_y, row in enumerate(seen):
        for start_x in range(len(row)):
            if row[start_x]:
                continue
            row[start_x] = True
            region = [(start_x, start_y)]
            for x, y in region:  # grows as the flood spreads
                for next_x, next_y in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)):
                    if not seen[next_y][next_x]:
                        seen[next_y][next_x] = True
                        region.append((next_x, next_y))
            regions.append(region)
    return regions


def _dig(rows: Rows, start: Cell, goal: Cell) -> None:
    """Go up to the goal's row, then along it, and stop at the first floor."""
    x, y = start
    while True:
        if y > goal[1]:
            y -= 1
        else:
            x += 1 if x < goal[0] else -1
        if not rows[y][x]:
            return
        rows[y][x] = False
