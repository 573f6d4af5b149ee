"""An estimate, by rays, of how many faces can't be seen from outside. It proves nothing."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from stepseal.geometry import bvh
from stepseal.geometry.compiling import kernel, routine
from stepseal.geometry.contact import Point, corners, point, ray_hit
from stepseal.geometry.surface import Surface
from stepseal.geometry.topology import diagonal_of, joined
from stepseal.geometry.transforms import Floats, cross, lengths, normalised
from stepseal.geometry.weld import Ids

MOST_FACES = 1000  # of a larger model, this many are sampled
LIFT = 1e-5  # in diagonals: rays start this far off their face
_GOLDEN = (math.sqrt(5) - 1) / 2
_SPOTS = np.array([[1 / 3] * 3, [0.9, 0.04, 0.06], [0.06, 0.9, 0.04], [0.04, 0.06, 0.9]])


def _directions() -> Floats:
    """About 100, evenly spread without trigonometry: a low-discrepancy sequence within a ball."""
    steps = np.array([0.8191725133961645, 0.6710436067037893, 0.5497004779019703])
    cube = (0.5 + np.arange(1, 201)[:, None] * steps) % 1 * 2 - 1
    return normalised(cube[(cube * cube).sum(axis=1) <= 1])


def hidden_share(surfaces: Sequence[Surface], opaque: Sequence[bool]) -> float:
    """The share of faces from whose visible side no ray gets past the opaque ones."""
    positions, triangles, owner = joined(surfaces)
    blocks = np.array(opaque, bool)[owner]
    if not blocks.any():
        return 0.0
    two_sided = np.array([surface.material.double_sided for surface in surfaces])[owner]
    faces = _sample(len(triangles))
    a, b, c = (positions[corner][:, None] for corner in triangles[faces].T)
    spots = a * _SPOTS[:, :1] + b * _SPOTS[:, 1:2] + c * _SPOTS[:, 2:]
    normals = normalised(cross(b - a, c - a))[:, 0]
    tree = bvh.build(positions, triangles[blocks])
    walls, lift = two_sided[blocks][tree.faces], LIFT * diagonal_of(positions)
    seen = lengths(normals) == 0  # a face without area hides from nobody
    for side, asked in ((1.0, True), (-1.0, two_sided[faces])):
        left = np.flatnonzero(~seen & asked)
        outward = np.ascontiguousarray(side * normals[left])
        starts = np.ascontiguousarray(spots[left] + lift * outward[:, None]).reshape(-1, 3)
        escapes = np.zeros(len(left), bool)
        _look_out(tree, walls, starts, outward, _directions(), bvh.new_stack(), escapes)
        seen[left] = escapes
    return int((~seen).sum()) / len(faces)


def _sample(count: int) -> Ids:
    """One from each of equal runs, at offsets that no regular mesh is in step with."""
    if count <= MOST_FACES:
        return np.arange(count)
    runs = np.arange(MOST_FACES)
    return ((runs + runs * _GOLDEN % 1) * (count / MOST_FACES)).astype(np.int64)


@kernel
def _look_out(
    tree: bvh.Forest, two_sided: NDArray, starts: Floats, normals: Floats, ways: Floats,
    stack: Ids, escapes: NDArray,
) -> None:  # fmt: skip
    for start in range(len(starts)):
        face = start // len(_SPOTS)
        x, y, z = point(normals, face)
        for ray in range(len(ways)):
            if escapes[face]:
                break
            way = point(ways, ray)
            if way[0] * x + way[1] * y + way[2] * z > 0:
                escapes[face] = _escapes(tree, two_sided, point(starts, start), way, stack)


@routine
def _escapes(tree: bvh.Forest, two_sided: NDArray, origin: Point, way: Point, stack: Ids) -> bool:
    positions, triangles, _, nodes, boxes = tree
    top, stack[0] = 1, 0
    while top:
        top -= 1
        node = stack[top]
        if not bvh.ray_meets_box(boxes, node, origin, way, math.inf):
            continue
        if nodes[node, 2] >= 0:
            stack[top], stack[top + 1] = nodes[node, 2], nodes[node, 2] + 1
            top += 2
            continue
        for face in range(nodes[node, 0], nodes[node, 1]):
            a, b, c = corners(positions, triangles, face)
            hit = ray_hit(origin, way, a, b, c)
            if hit > 0 or (hit < 0 and two_sided[face]):  # from behind, so it faces the viewer
                return False
    return True
