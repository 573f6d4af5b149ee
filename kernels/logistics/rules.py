"""The post's values, limits and refusals, and how a map is read."""

from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from kernels.common import documents
from kernels.common.limits import within

WALL, ROAD, SOURCE, DESTINATION = "#.SD"
MAX_SIDE = 256
MAX_SITES = 64  # sources and destinations together
MAX_WORKERS = 256
MAX_JOBS = 65_536
MAX_JOB_ID = 2**24  # up to here, the snapshot's float32 holds every integer

Cell = tuple[int, int]  # x and y, from the top left


class Error(IntEnum):
    MAP_SIZE = 1
    MAP_CELL = 2
    MAP_SITES = 3
    WORKER_COUNT = 4
    SEED = 5
    JOB_ID = 6
    DUPLICATE_ID = 7
    NOT_A_SOURCE = 8
    NOT_A_DESTINATION = 9
    NO_ROUTE = 10
    NO_WORKER = 11
    CAPACITY = 12
    UNKNOWN_JOB = 13
    TICKS = 14
    NOT_CONFIGURED = 15


class Refused(ValueError):
    """A call that was refused, and so changed nothing."""

    def __init__(self, error: Error, message: str) -> None:
        super().__init__(message)
        self.error = error


class Settings(NamedTuple):
    worker_count: int = 4
    seed: int = 1


class Map(NamedTuple):
    rows: tuple[str, ...]

    def cells(self, kinds: str) -> list[Cell]:
        """In scan order."""
        rows = enumerate(self.rows)
        return [(x, y) for y, row in rows for x, kind in enumerate(row) if kind in kinds]


def read_map(text: str) -> Map:
    """Blank lines before and after the map are ignored, and lines may end in CRLF."""
    if not isinstance(text, str):
        raise Refused(Error.MAP_SIZE, f"map: expected text, got {type(text).__name__}")
    rows = text.replace("\r\n", "\n").strip("\n").split("\n")
    width, height = len(rows[0]), len(rows)
    if not (1 <= width <= MAX_SIDE and height <= MAX_SIDE):
        message = f"map: expected sides from 1 to {MAX_SIDE}, got {width} x {height}"
        raise Refused(Error.MAP_SIZE, message)
    for y, row in enumerate(rows):
        if len(row) != width:
            raise Refused(Error.MAP_SIZE, f"map row {y}: expected {width} cells, got {len(row)}")
    for y, row in enumerate(rows):
        if rest := row.lstrip(WALL + ROAD + SOURCE + DESTINATION):
            message = f"map cell ({width - len(rest)}, {y}): expected #, ., S or D, got {rest[0]!r}"
            raise Refused(Error.MAP_CELL, message)
    sources, destinations = text.count(SOURCE), text.count(DESTINATION)
    if not (sources and destinations and sources + destinations <= MAX_SITES):
        expected = f"an S, a D, and at most {MAX_SITES} of them in all"
        raise Refused(
            Error.MAP_SITES, f"map: expected {expected}, got {sources} and {destinations}"
        )
    return Map(tuple(rows))


def check_settings(settings: Settings, road_cells: int = MAX_WORKERS) -> None:
    most = min(MAX_WORKERS, road_cells)
    if not within(settings.worker_count, 1, most):
        message = f"expected 1 to {most} workers, each on a road of its own"
        raise Refused(Error.WORKER_COUNT, f"{message}, got {settings.worker_count!r}")
    if not within(settings.seed, 0, 2**32 - 1):
        raise Refused(Error.SEED, f"seed: expected 0 to {2**32 - 1}, got {settings.seed!r}")


def save_settings(path: Path | str, settings: Settings) -> None:
    check_settings(settings)
    documents.save(path, settings._asdict())


def load_settings(path: Path | str) -> Settings:
    return Settings(**documents.load(path, *Settings._fields))
