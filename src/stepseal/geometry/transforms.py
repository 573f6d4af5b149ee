"""Affine maths that gives the same bits on every CPU: only + - * / and sqrt, in a fixed order.

Matrices are (..., 4, 4) and act on column vectors. Quaternions are (..., 4): x, y, z, w.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def compose(translation: Floats, rotation: Floats, scale: Floats) -> Floats:
    x, y, z, w = np.moveaxis(normalised(rotation), -1, 0)
    rows = (
        (1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)),
        (2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)),
        (2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)),
    )
    matrix = np.zeros((*x.shape, 4, 4))
    for row, values in enumerate(rows):
        for column, value in enumerate(values):
            matrix[..., row, column] = value * scale[..., column]
    matrix[..., :3, 3] = translation
    matrix[..., 3, 3] = 1
    return matrix


def multiply(left: Floats, right: Floats) -> Floats:
    product = left[..., :, 0, None] * right[..., None, 0, :]
    for inner in (1, 2, 3):
        product += left[..., :, inner, None] * right[..., None, inner, :]
    return product


def turn(matrix: Floats, vectors: NDArray) -> Floats:
    """Apply the upper 3 x 3 of one matrix, or of one matrix for each vector."""
    turned = matrix[..., :3, 0] * vectors[..., 0, None]
    turned += matrix[..., :3, 1] * vectors[..., 1, None]
    turned += matrix[..., :3, 2] * vectors[..., 2, None]
    return turned


def move(matrix: Floats, points: NDArray) -> Floats:
    return turn(matrix, points) + matrix[..., :3, 3]


def cross(a: Floats, b: Floats) -> Floats:
    pairs = ((1, 2), (2, 0), (0, 1))
    return np.stack([a[..., i] * b[..., j] - a[..., j] * b[..., i] for i, j in pairs], axis=-1)


def inner(a: Floats, b: Floats) -> Floats:
    total = a[..., 0] * b[..., 0]
    for axis in range(1, a.shape[-1]):
        total = total + a[..., axis] * b[..., axis]
    return total


def lengths(vectors: Floats) -> Floats:
    return np.sqrt(inner(vectors, vectors))


def normalised(vectors: Floats) -> Floats:
    """Unit vectors; a zero vector stays zero."""
    length = lengths(vectors)[..., None]
    return vectors / np.where(length > 0, length, 1.0)


def face_areas(corners: Floats) -> Floats:
    """The area of each of (faces, 3, 3) corners."""
    return lengths(cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])) / 2


def cofactors(matrix: Floats) -> Floats:
    """The upper 3 x 3's inverse transpose times its determinant."""
    x, y, z = (matrix[..., :3, axis] for axis in range(3))
    return np.stack([cross(y, z), cross(z, x), cross(x, y)], axis=-1)


def determinant(matrix: Floats) -> Floats:
    return inner(matrix[..., :3, 0], cross(matrix[..., :3, 1], matrix[..., :3, 2]))


def inverse(matrix: Floats) -> Floats:
    """Of affine matrices. One that flattens space gives zeros."""
    size = determinant(matrix)[..., None, None]
    undone = np.zeros_like(matrix)
    undone[..., :3, :3] = np.swapaxes(cofactors(matrix), -1, -2) / np.where(size, size, np.inf)
    undone[..., :3, 3] = -turn(undone, matrix[..., :3, 3])
    undone[..., 3, 3] = 1
    return undone


def slerp(start: Floats, end: Floats, share: Floats) -> Floats:
    """The short way round, without trigonometry: halve the arc until it is all but straight."""
    start, end, share = normalised(start), normalised(end), share[..., None]
    end = np.where(inner(start, end)[..., None] < 0, -end, end)
    for _ in range(6):
        middle, late = normalised(start + end), share >= 0.5
        start, end = np.where(late, middle, start), np.where(late, end, middle)
        share = 2 * share - late
    return normalised(start + (end - start) * share)


def sine_and_cosine(angle: float) -> tuple[float, float]:
    """By their series, since the maths library's differ between machines."""
    angle = (angle + np.pi) % (2 * np.pi) - np.pi
    sine, cosine, term = 0.0, 0.0, 1.0
    for power in range(0, 30, 2):
        cosine += term
        term *= angle / (power + 1)
        sine += term
        term *= -angle / (power + 2)
    return sine, cosine
