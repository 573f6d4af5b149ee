"""Sines and sRGB curves from + - * / alone: a maths library's last bit varies by machine."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Vector = tuple[float, float, float]
LINEAR_LEVELS = 4095


@lru_cache(maxsize=1024)
def sine(degrees: float) -> float:
    folded = (degrees + 90) % 360 - 90
    angle = (180 - folded if folded > 90 else folded) * (math.pi / 180)
    total = 1.0
    for n in range(21, 1, -2):
        total = 1 - total * angle * angle / (n * (n - 1))
    return total * angle


def cosine(degrees: float) -> float:
    return sine(degrees + 90)


def direction(yaw: float, pitch: float) -> Vector:
    """The unit vector `yaw` degrees from +Z toward +X, and `pitch` degrees above level."""
    return sine(yaw) * cosine(pitch), sine(pitch), cosine(yaw) * cosine(pitch)


def along(points: NDArray[np.float64], axis: Vector) -> NDArray[np.float64]:
    return points[:, 0] * axis[0] + points[:, 1] * axis[1] + points[:, 2] * axis[2]


def _linear(encoded: NDArray[np.float64]) -> NDArray[np.float64]:
    base = (encoded + 0.055) / 1.055
    root = np.ones_like(base)
    for _ in range(30):  # Newton's method for the fifth root, since 2.4 = 2 + 2/5
        root = (4 * root + base / (root * root * root * root)) / 5
    return np.where(encoded <= 0.04045, encoded / 12.92, base * base * root * root)


TO_LINEAR = _linear(np.arange(256) / 255)
TO_SRGB = np.searchsorted(
    _linear((np.arange(255) + 0.5) / 255), np.arange(LINEAR_LEVELS + 1) / LINEAR_LEVELS
).astype(np.uint8)
