"""Weighted sums of points, quick enough for every frame of every animation."""

import numpy as np

from stepseal.geometry.compiling import kernel
from stepseal.geometry.transforms import Floats
from stepseal.geometry.weld import Ids


def skinned(positions: Floats, joints: Ids, weights: Floats, palette: Floats) -> Floats:
    """Each vertex moved by the weighted sum of its joints' matrices."""
    posed = np.zeros_like(positions)
    _skin(positions, joints, weights, np.ascontiguousarray(palette), posed)
    return posed


def mixed(positions: Floats, corners: Ids, shares: Floats) -> Floats:
    """For each row of `corners`, the point that is made of those shares of them."""
    points = np.zeros((len(corners), 3))
    _mix(positions, corners, shares, points)
    return points


@kernel
def _mix(positions: Floats, corners: Ids, shares: Floats, points: Floats) -> None:
    for row in range(len(corners)):
        for corner in range(3):
            for axis in range(3):
                points[row, axis] += shares[row, corner] * positions[corners[row, corner], axis]


@kernel
def _skin(positions: Floats, joints: Ids, weights: Floats, palette: Floats, posed: Floats) -> None:
    for vertex in range(len(positions)):
        for slot in range(joints.shape[1]):
            joint, weight = joints[vertex, slot], weights[vertex, slot]
            if weight != 0.0:
                for row in range(3):
                    value = palette[joint, row, 3]
                    for column in range(3):
                        value += palette[joint, row, column] * positions[vertex, column]
                    posed[vertex, row] += weight * value
