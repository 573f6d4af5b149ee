"""The arrays that the collapse's kernels share.

A *point* is a welded position. A *corner* is one of a face's three, numbered 3 * face + slot. A
corner takes its attributes from up to three input vertices, one for each channel, which is how a
face can follow a collapse while it stays on its own side of a seam.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stepseal.geometry.compiling import routine

PLACE, PAINT, SHADE = 0, 1, 2
CHANNELS = 3
MAX_FAN = 64  # a point with more faces than this stays until its neighbours have thinned them

Ints = NDArray[np.int32]
Reals = NDArray[np.float64]


class Tables(NamedTuple):
    points: Reals  # (points, 3), in diagonals of the model
    quadrics: Reals  # (points, 11): see quadric.py
    locked: NDArray[np.bool_]  # (points,)
    first: Ints  # (points,): the head of its list of corners, or -1
    following: Ints  # (corners,): the next corner on the same point, or -1
    corners: Ints  # (corners,): the point
    sources: Ints  # (corners, CHANNELS): input vertices
    traits: NDArray[np.float32]  # (vertices, columns): attributes, scaled to count as distances
    channels: Ints  # (columns,)
    alive: NDArray[np.bool_]  # (faces,)
    facing: NDArray[np.float32]  # (faces, 3): the unit normal before any collapse
    patches: Ints  # (faces,)
    patch_faces: Ints  # (patches,): how many are alive


class Fan(NamedTuple):
    """Scratch space for the faces around the point that is being judged."""

    corners: Ints  # (MAX_FAN,): its own corner in each face
    rim: Ints  # (2 * MAX_FAN,): its neighbours
    shared: Ints  # (2 * MAX_FAN,): how many faces it shares with each
    bounds: Reals  # (2 * MAX_FAN,): the least that moving onto each can cost
    moved: Ints  # (MAX_FAN, CHANNELS): each corner's sources after the move
    sizes: Ints  # (2,): the faces and the neighbours in use


def new_fan() -> Fan:
    return Fan(
        corners=np.zeros(MAX_FAN, np.int32),
        rim=np.zeros(2 * MAX_FAN, np.int32),
        shared=np.zeros(2 * MAX_FAN, np.int32),
        bounds=np.zeros(2 * MAX_FAN),
        moved=np.zeros((MAX_FAN, CHANNELS), np.int32),
        sizes=np.zeros(2, np.int32),
    )


@routine
def after(corner: int) -> int:
    return corner - 2 if corner % 3 == 2 else corner + 1


@routine
def before(corner: int) -> int:
    return corner + 2 if corner % 3 == 0 else corner - 1
