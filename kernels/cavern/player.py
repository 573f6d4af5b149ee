"""A square player that walks on a grid and collides with its walls, in whole units."""

from dataclasses import dataclass
from typing import Self

from kernels.cavern.rules import WALL, Grid

Cell = tuple[int, int]

UNITS_PER_CELL = 16
HALF_SIZE = 5  # under half a cell, so the player fits a tunnel
SPEED = 4  # units a tick on each axis: too slow to cross a wall between ticks


@dataclass
class Player:
    x: int
    y: int

    @classmethod
    def at(cls, cell: Cell) -> Self:
        x, y = (index * UNITS_PER_CELL + UNITS_PER_CELL // 2 for index in cell)
        return cls(x, y)

    @property
    def cell(self) -> Cell:
        return self.x // UNITS_PER_CELL, self.y // UNITS_PER_CELL

    def walk(self, grid: Grid, direction: tuple[int, int]) -> None:
        """One tick. Each axis moves on its own, so the player slides along a wall."""
        step_x, step_y = (SPEED * ((axis > 0) - (axis < 0)) for axis in direction)
        if _fits(grid, self.x + step_x, self.y):
            self.x += step_x
        if _fits(grid, self.x, self.y + step_y):
            self.y += step_y


def _fits(grid: Grid, x: int, y: int) -> bool:
    columns = [(x + side) // UNITS_PER_CELL for side in (-HALF_SIZE, HALF_SIZE)]
    rows = [(y + side) // UNITS_PER_CELL for side in (-HALF_SIZE, HALF_SIZE)]
    return all(grid.cells[row * grid.width + column] != WALL for row in rows for column in columns)
