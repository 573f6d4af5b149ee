"""Plays an expedition through its public controls, checking it against the oracle on the way."""

from collections.abc import Callable
from typing import Any

from kernels.cavern import oracle
from kernels.cavern.expedition import CANDIDATE_RADIUS, Expedition
from kernels.cavern.player import HALF_SIZE, SPEED, UNITS_PER_CELL, Cell, Player
from kernels.cavern.rules import FLOOR, Grid
from stepseal.workload import digest, require
from tasks.cavern.waiting import wait_until


def shown(game: Expedition) -> Grid:
    assert game.cave is not None
    return game.cave.grid


def settle(game: Expedition) -> None:
    def idle() -> bool:
        game.tick()
        return not game.busy

    wait_until(idle, "the expedition to settle")


def check_placement(game: Expedition) -> None:
    accepted = game.generator.accepted
    require(accepted and accepted.sha256 == digest(shown(game).cells), "another grid is accepted")
    flags = _oracle_flags(shown(game), list(game.candidates))
    require(game.flags == flags, "the candidates' flags are not the oracle's")
    hosts = [(int(x), int(z)) for (x, z), flag in zip(game.candidates, flags, strict=True) if flag]
    placed = [game.exit, *game.markers] if game.exit else []
    require(placed == hosts[:4], "the exit and markers are not on the first placeable candidates")


def spread_candidates(game: Expedition) -> None:
    """As a designer would: leave the first candidate in the border, and move four into the open."""
    near = list(_flood(shown(game), game.player.cell))[:1500]
    centres = [(x + 0.5, y + 0.5) for x, y in near]
    flags = _oracle_flags(shown(game), centres)
    roomy = [centre for centre, flag in zip(centres, flags, strict=True) if flag]
    for index in range(1, 5):
        game.move_candidate(index, roomy[(len(roomy) - 1) * index // 4])
    check_placement(game)


def play(game: Expedition, watch: Callable[[Expedition], None] = lambda _: None) -> dict[str, Any]:
    """Push against a wall, try the closed exit, collect every marker, and leave."""
    spread_candidates(game)
    way_out, markers = game.exit, list(game.markers)
    assert way_out is not None
    _push_against_a_wall(game)
    ticks = 0
    for goal in [way_out, *markers, way_out]:
        ticks += _walk_to(game, goal, watch)
        require(not (game.completed and game.markers), "the exit opened before the last marker")
    require(game.completed, "the expedition was not completed")
    return {
        "identity": game.identity,
        "cave": shown(game).sha256,
        "exit": way_out,
        "markers": markers,
        "ticks": ticks,
    }


def _push_against_a_wall(game: Expedition) -> None:
    grid, (x, y) = shown(game), game.player.cell
    wall = next(at for at in range(x, -1, -1) if grid.cells[y * grid.width + at] != FLOOR)
    pushes = (x - wall + 1) * UNITS_PER_CELL // SPEED
    for _ in range(pushes):
        game.tick((-1, 0))
    gap = game.player.x - HALF_SIZE - (wall + 1) * UNITS_PER_CELL
    require(gap >= 0, "the player walked into a wall")
    require(gap < SPEED or game.completed, "the player stopped on open floor")


def _walk_to(game: Expedition, goal: Cell, watch: Callable[[Expedition], None]) -> int:
    towards_goal = _flood(shown(game), goal)
    cell, ticks = game.player.cell, 0
    while not game.completed:
        target = Player.at(cell)
        if game.player == target:
            if cell == goal:
                break
            cell = towards_goal[cell]
            continue
        before = game.player.x, game.player.y
        game.tick((target.x - before[0], target.y - before[1]))
        require((game.player.x, game.player.y) != before, "the player is stuck on open floor")
        watch(game)
        ticks += 1
    return ticks


def _flood(grid: Grid, start: Cell) -> dict[Cell, Cell]:
    """Each floor cell, nearest first, with its next step towards `start`."""
    steps, queue = {start: start}, [start]
    for x, y in queue:
        for cell in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
            if cell not in steps and grid.cells[cell[1] * grid.width + cell[0]] == FLOOR:
                steps[cell] = x, y
                queue.append(cell)
    return steps


def _oracle_flags(grid: Grid, places: list[tuple[float, float]]) -> bytes:
    positions, radii = [(x, 0, z) for x, z in places], [CANDIDATE_RADIUS] * len(places)
    return oracle.classify_positions(grid, positions, radii, (0, 0, 0), 1.0)[0]
