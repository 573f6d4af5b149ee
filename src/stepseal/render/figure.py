"""The scale figure: a mannequin 1.8 m tall, standing on the origin and facing +Z."""

from functools import cache

import numpy as np

from stepseal.geometry.surface import Material, Surface
from stepseal.render.exact import cosine, sine

HEIGHT = 1.8
_SIDES = 10

# Each limb is a stack of ellipses, bottom first: x, y, z, half width, half depth.
_TRUNK = (
    (0, 0.84, 0, 0, 0), (0, 0.87, 0, 0.12, 0.045), (0, 0.99, 0, 0.172, 0.1),
    (0, 1.12, 0, 0.145, 0.095), (0, 1.32, 0.01, 0.178, 0.118), (0, 1.44, 0, 0.2, 0.095),
    (0, 1.495, 0, 0.11, 0.065), (0, 1.52, 0, 0.05, 0.05), (0, 1.57, 0.005, 0.048, 0.052),
    (0, 1.6, 0.015, 0.068, 0.08), (0, 1.69, 0.01, 0.086, 0.1), (0, 1.755, 0.005, 0.074, 0.086),
    (0, 1.79, 0, 0.04, 0.048), (0, HEIGHT, 0, 0, 0),
)  # fmt: skip
_LEG = (
    (0.115, 0, 0.05, 0, 0), (0.115, 0.005, 0.05, 0.05, 0.125), (0.115, 0.05, 0.04, 0.047, 0.11),
    (0.11, 0.1, -0.01, 0.037, 0.044), (0.105, 0.35, -0.01, 0.06, 0.064),
    (0.1, 0.5, 0.005, 0.054, 0.057), (0.088, 0.82, 0, 0.086, 0.09), (0.07, 1.0, 0, 0.09, 0.075),
)  # fmt: skip
_ARM = (
    (0.27, 0.73, 0.04, 0, 0), (0.275, 0.8, 0.035, 0.026, 0.045), (0.272, 0.9, 0.025, 0.026, 0.03),
    (0.258, 1.08, 0, 0.041, 0.043), (0.248, 1.16, -0.01, 0.039, 0.041),
    (0.218, 1.38, 0, 0.056, 0.058), (0.198, 1.45, 0, 0.048, 0.05), (0.18, 1.475, 0, 0, 0),
)  # fmt: skip


def _limb(rings: tuple[tuple[float, ...], ...], side: int) -> Surface:
    turns = [(sine(360 * n / _SIDES), cosine(360 * n / _SIDES)) for n in range(_SIDES)]
    points = np.array(
        [
            [(side * x + wide * s, y, z + deep * c) for s, c in turns]
            for x, y, z, wide, deep in rings
        ]
    )
    around = np.roll(points, -1, axis=1) - np.roll(points, 1, axis=1)
    normals = np.cross(around, np.gradient(points, axis=0))
    here = np.arange((len(rings) - 1) * _SIDES)
    beside = here - here % _SIDES + (here + 1) % _SIDES
    corners = [here, beside, here + _SIDES, beside, beside + _SIDES, here + _SIDES]
    normals /= np.maximum(np.linalg.norm(normals, axis=2, keepdims=True), 1e-12)
    return Surface(
        points.reshape(-1, 3),
        np.stack(corners, axis=1).reshape(-1, 3),
        normals.reshape(-1, 3).astype(np.float32),
        material=Material(colour=(0.16, 0.22, 0.33, 1.0), roughness=0.6),
    )


@cache
def figure() -> tuple[Surface, ...]:
    return (_limb(_TRUNK, 1), *(_limb(rings, side) for rings in (_LEG, _ARM) for side in (-1, 1)))
