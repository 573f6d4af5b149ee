"""Rounding vertex attributes to a grid, so that noise in their last bits leaves no trace."""

import math

import numpy as np
from numpy.typing import NDArray

from stepseal.geometry.transforms import normalised

# Modelling makes halves, thirds and tenths of a cell. Rounding turns over at none of those.
_TURNOVER = 0.5 + 0.0137508
_DIRECTION_GRID = 1 / 1024
_SHARE_GRID = 1 / 4096


def snap(values: NDArray, grid: float) -> NDArray[np.float32]:
    """`grid` is a power of two, so the results are exact and snapping again changes nothing."""
    return (np.floor(values.astype(np.float64) / grid + _TURNOVER) * grid).astype(np.float32)


def grid_for(size: float, cells: int) -> float:
    """A power of two that cuts `size` into between `cells` and twice as many."""
    exponent = math.frexp(size * 1.0137508 / cells)[1] - 1  # round sizes are not on the turn
    return math.ldexp(1.0, max(exponent, -100)) if size > 0 else 1 / cells


def snap_directions(values: NDArray) -> NDArray[np.float32]:
    """Normals, or tangents with their sign. They stay of unit length."""
    snapped = snap(values, _DIRECTION_GRID)
    snapped[:, :3] = normalised(snapped[:, :3].astype(np.float64))
    return snapped


def snap_shares(values: NDArray) -> NDArray[np.float32]:
    return snap(values, _SHARE_GRID)


def snap_weights(weights: NDArray) -> NDArray[np.float32]:
    """The largest of each row takes up the rounding, so that rows still sum to 1."""
    snapped = snap_shares(weights)
    snapped[np.arange(len(snapped)), snapped.argmax(axis=1)] += 1 - snapped.sum(axis=1)
    return snapped
