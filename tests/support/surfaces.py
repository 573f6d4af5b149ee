"""Surfaces to draw, from numbers that are the same on every machine."""

import numpy as np

from stepseal.geometry.surface import Material, Surface, Texture

RED, GREEN, BLUE, WHITE = (1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1), (1, 1, 1, 1)
FACING_Z = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
WHOLE_IMAGE = [(0, 1), (1, 1), (1, 0), (0, 0)]


def quad(corners=FACING_Z, *, at=(0, 0, 0), uvs=WHOLE_IMAGE, colours=None, **material):
    return Surface(
        np.array(corners, float) + at,
        np.array([[0, 1, 2], [0, 2, 3]]),
        uvs=np.array(uvs, np.float32),
        colours=None if colours is None else np.array(colours, np.float32),
        material=Material(**material),
    )


def box(size=1.0, at=(0, 0, 0), **material):
    corners = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], float)
    sides = [(1, 3, 2, 0), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    faces = [face for a, b, c, d in sides for face in ((a, b, c), (a, c, d))]
    return Surface(corners * size / 2 + at, np.array(faces), material=Material(**material))


def texture(rows, **options):
    return Texture(np.array(rows, np.uint8) * np.uint8(255), **options)


def still_life():
    """One of everything that the rasteriser can do."""
    checks = texture([[RED, WHITE], [(0, 0, 0, 0), BLUE]])
    return [
        box(0.7, (0.3, -0.65, 1), colour=(0.8, 0.5, 0.1, 1), metallic=0.6, roughness=0.3),
        box(0.3, (-0.6, -0.85, 1), emissive=(0.9, 0.2, 0)),
        quad(uvs=np.array(WHOLE_IMAGE) * 2.5, texture=checks, alpha_mode="MASK", double_sided=True),
        quad(at=(0.7, 0, 1.7), colour=(1, 1, 1, 0.4), colours=[RED, GREEN, BLUE, WHITE],
             alpha_mode="BLEND"),
    ]  # fmt: skip
