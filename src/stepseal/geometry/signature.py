"""A short text that says what shape a model is, wherever it stands and however it is meshed.

It is a histogram of the surface by three measures that moving, turning, mirroring and uniform
scaling leave alone: the distance from the centre, the same distance once the shape is stretched
to be equally wide in every direction, and how squarely the surface then faces the centre.
"""

import itertools

import numpy as np

from stepseal.geometry.resemblance import CELLS, DIGITS, PREFIX, SCALE
from stepseal.geometry.transforms import (
    Floats,
    cofactors,
    cross,
    determinant,
    face_areas,
    inner,
    lengths,
    turn,
)
from stepseal.geometry.weld import Ids

_SAMPLES = 16384
_BINS = (6, 6, 4)
_RANGES = ((0.25, 1.75), (0.45, 1.55), (0.0, 1.0))
_THINNEST = 1e-3  # of the variance: flat shapes are not stretched without end
_STEPS = (0.7548776662466927, 0.5698402909980532)  # multiples of these fill a square evenly


def shape_signature(positions: Floats, triangles: Ids) -> str:
    """Only the prefix, for a model with no area."""
    corners = positions[triangles]
    areas = face_areas(corners)
    if not areas.sum() > 0:
        return PREFIX
    points, normals = _samples(corners, areas)
    points -= [axis.mean() for axis in points.T.copy()]
    points /= np.sqrt(inner(points, points).mean())
    spread = np.array([[(a * b).mean() for a in points.T] for b in points.T])
    spread += _THINNEST * np.eye(3)
    stretched = np.sqrt(inner(points, turn(cofactors(spread), points)) / determinant(spread))
    width = np.sqrt(inner(normals, turn(spread, normals)))
    facing = np.abs(inner(points, normals)) / np.maximum(stretched * width, 1e-300)
    shares = _histogram([lengths(points), stretched / np.sqrt(3), facing])
    digits = np.minimum(np.floor(np.sqrt(shares) * SCALE + 0.5), len(DIGITS) - 1)
    return PREFIX + "".join(DIGITS[int(digit)] for digit in digits)


def _samples(corners: Floats, areas: Floats) -> tuple[Floats, Floats]:
    """Points spread evenly by area, and their faces' normals."""
    ends, number = np.cumsum(areas), np.arange(_SAMPLES) + 0.5
    a, b, c = corners[np.searchsorted(ends, number / _SAMPLES * ends[-1])].transpose(1, 0, 2)
    u, v = ((number * step % 1)[:, None] for step in _STEPS)
    u, v = np.where(u + v > 1, 1 - u, u), np.where(u + v > 1, 1 - v, v)
    return a + (b - a) * u + (c - a) * v, cross(b - a, c - a)


def _histogram(measures: list[Floats]) -> Floats:
    """Each sample is shared between the cells round it, so a small edit makes a small change."""
    sides = []
    for values, bins, (low, high) in zip(measures, _BINS, _RANGES, strict=True):
        place = np.clip((values - low) / (high - low), 0, 1) * (bins - 1)
        below = np.minimum(place.astype(np.int64), bins - 2)
        sides.append([(below, 1 - (place - below)), (below + 1, place - below)])
    shares = np.zeros(CELLS)
    for (i, u), (j, v), (k, w) in itertools.product(*sides):
        shares += np.bincount((i * _BINS[1] + j) * _BINS[2] + k, u * v * w, CELLS)
    return shares / _SAMPLES
