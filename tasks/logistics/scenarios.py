"""Maps, and the jobs that come in on them."""

import random
from typing import NamedTuple

from kernels.logistics import oracle
from kernels.logistics.rules import Cell, Settings

# Some sources are near as the crow flies and far by road, and some are equally far.
REFERENCE_MAP = """
#########################
#S....#...........#....D#
#.###.#.#########.#.###.#
#.#...#.....#.....#...#.#
#.#.#######.#.#######.#.#
#...........#...........#
###.#####.#####.#####.###
#.......................#
#.#.#######.#.#######.#.#
#.#...#.....#.....#...#.#
#.###.#.#########.#.###.#
#D....#...........#....S#
#########################
"""

Request = tuple[int, Cell, Cell]  # a job's id, source and destination


class Scenario(NamedTuple):
    map_text: str
    settings: Settings
    arrivals: dict[int, list[Request]]  # by tick


def reference(seed: int) -> Scenario:
    return _with_jobs(REFERENCE_MAP, Settings(3, seed), jobs=9, waves=3)


def city(seed: int, side: int, workers: int, jobs: int) -> Scenario:
    """Streets, with scattered walls between them that shut some workers in."""
    draws = random.Random(seed)
    rows = [
        ["#" if x % 8 and y % 8 and draws.random() < 0.45 else "." for x in range(side)]
        for y in range(side)
    ]
    streets = [(x, y) for y in range(0, side, 8) for x in range(side)]
    for kind in "SD" * 8:
        x, y = streets.pop(_below(len(streets), draws))
        rows[y][x] = kind
    return _with_jobs("\n".join(map("".join, rows)), Settings(workers, seed), jobs, waves=5)


def _with_jobs(map_text: str, settings: Settings, jobs: int, waves: int) -> Scenario:
    """Ids are scattered, so that a tie broken by id and not by index shows."""
    town, draws = oracle.Town(map_text, *settings), random.Random(settings.seed)
    sources, destinations = ([at for at in town.stock if town.kinds[at] == kind] for kind in "SD")
    arrivals: dict[int, list[Request]] = {}
    for number in range(jobs):
        job_id = 1 + (number + 1) * 61_803 % 100_003
        source, destination = (each[_below(len(each), draws)] for each in (sources, destinations))
        arrivals.setdefault(number * waves // jobs * 25, []).append((job_id, source, destination))
    return Scenario(map_text, settings, arrivals)


def _below(count: int, draws: random.Random) -> int:
    # `random()` is the one method whose stream Python promises to keep.
    return int(draws.random() * count)
