"""The cave's values, limits and error codes. Loads no numpy, so a refusal is cheap."""

import base64
import hashlib
from enum import IntEnum
from typing import Any, NamedTuple

from kernels.common.limits import within

FLOOR, WALL = 0, 255
BLOCKED, PLACEABLE = 0, 255
MIN_SIDE, MAX_SIDE = 8, 1024
MAX_SMOOTHING = 12
MAX_CANDIDATES = 16384


class Error(IntEnum):
    NONE = 0
    DIMENSIONS = 1
    SMOOTHING = 2
    MINIMUM_REGION = 3
    FILL = 4
    SEED = 5
    WORKSPACE = 6
    VALIDATION = 7
    MASK_SIZE = 8
    MASK_CELL = 9
    SIZE_MISMATCH = 10
    CAPACITY = 11
    CELL_SIZE = 12
    NO_GRID = 13


class Settings(NamedTuple):
    seed: int = 1
    width: int = 256
    height: int = 192
    fill_percent: int = 47
    smoothing_steps: int = 5
    minimum_region_size: int = 24


class Grid(NamedTuple):
    """Row-major cells, each FLOOR or WALL."""

    cells: bytes
    width: int
    height: int

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.cells).hexdigest()

    def packed(self) -> list:
        """As JSON can hold it."""
        return [base64.b64encode(self.cells).decode(), self.width, self.height]

    @classmethod
    def unpack(cls, packed: list) -> "Grid":
        return cls(base64.b64decode(packed[0]), packed[1], packed[2])


class Outcome(NamedTuple):
    """Bytes that the caller owns, or no bytes and the reason."""

    data: bytes
    error: Error = Error.NONE


def check_refinement(width: int, height: int, steps: int, minimum_region_size: int) -> Error:
    if not (within(width, MIN_SIDE, MAX_SIDE) and within(height, MIN_SIDE, MAX_SIDE)):
        return Error.DIMENSIONS
    if not within(steps, 0, MAX_SMOOTHING):
        return Error.SMOOTHING
    if not within(minimum_region_size, 1, int(width) * int(height)):
        return Error.MINIMUM_REGION
    return Error.NONE


def check_settings(settings: Settings) -> Error:
    seed, width, height, fill_percent, steps, minimum_region_size = settings
    if error := check_refinement(width, height, steps, minimum_region_size):
        return error
    if not within(fill_percent, 0, 100):
        return Error.FILL
    return Error.NONE if within(seed, 0, 2**32 - 1) else Error.SEED


def read_mask(
    mask: Any, width: int, height: int, steps: int = 0, minimum_region_size: int = 1
) -> Outcome:
    """Check a buffer of cells and return them as bytes, which later edits to it can't reach."""
    if error := check_refinement(width, height, steps, minimum_region_size):
        return Outcome(b"", error)
    try:
        view = memoryview(mask)
    except TypeError:
        return Outcome(b"", Error.MASK_SIZE)
    if view.itemsize != 1 or view.nbytes != int(width) * int(height):
        return Outcome(b"", Error.MASK_SIZE)
    cells = mask if type(mask) is bytes else view.tobytes()
    if cells.translate(None, bytes([FLOOR, WALL])):
        return Outcome(b"", Error.MASK_CELL)
    return Outcome(cells)
