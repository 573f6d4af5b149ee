"""The proof that a triangle is inside closed shells.

A triangle that comes near no face of a shell is wholly on one side of it, so one point decides.
One that crosses from shell to shell is cut into four, again and again, and each piece must pass.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stepseal.geometry import bvh
from stepseal.geometry.compiling import kernel, routine
from stepseal.geometry.contact import Point, corners, point, ray_hit, reaches
from stepseal.geometry.transforms import Floats
from stepseal.geometry.weld import Ids

Triangle = tuple[Point, Point, Point]

CUTS = 4
# All three must agree, so a ray that slips through an edge decides nothing.
_WAYS = np.array([(0.8467, 0.4231, 0.3226), (-0.3803, 0.8713, -0.3101), (0.2741, -0.4457, -0.8521)])


class Shells(NamedTuple):
    trees: bvh.Forest  # one for each set of shells that move together
    labels: Ids  # each face's shell, in the trees' order
    boxes: Floats  # (shells, 6): low, high
    spans: Floats  # (nodes, 6): the box round every shell that has a face under the node
    clearance: float


def new_shells(trees: bvh.Forest, labels: Ids, clearance: float) -> Shells:
    walls = trees.positions[trees.triangles]
    ends = np.tile([[np.inf], [-np.inf]], (labels.max() + 1, 1, 3))
    np.minimum.at(ends[:, 0], labels, walls.min(axis=1))
    np.maximum.at(ends[:, 1], labels, walls.max(axis=1))
    # Each face stands in for its shell's box, as a sliver along the box's diagonal.
    slivers = trees._replace(triangles=2 * labels[:, None] + np.array([0, 1, 1]))
    spans = slivers.moved(ends.reshape(-1, 3)).boxes
    return Shells(trees, labels, ends.reshape(-1, 6), spans, clearance)


class Scratch(NamedTuple):
    stack: Ids
    windings: Ids  # (shells, rays); all zero between uses
    listed: NDArray[np.bool_]  # (shells,)
    met: Ids  # the shells that are listed
    pieces: Floats  # three rows for each piece that waits
    cuts: Ids  # how often each was cut


def new_scratch(shells: int) -> Scratch:
    waiting = 3 * CUTS + 1
    return Scratch(
        stack=bvh.new_stack(),
        windings=np.zeros((shells, len(_WAYS)), np.int64),
        listed=np.zeros(shells, bool),
        met=np.zeros(shells, np.int64),
        pieces=np.zeros((3 * waiting, 3)),
        cuts=np.zeros(waiting, np.int64),
    )


@kernel
def mark_buried(
    shells: Shells, probes: Floats, roots: Ids, own: Ids, scratch: Scratch, buried: NDArray
) -> None:
    """`probes` is (faces, 3, 3). `roots` gives each one's tree, and `own` a shell to ignore."""
    pieces, cuts = scratch.pieces, scratch.cuts
    for face in range(len(probes)):
        for cell in range(9):
            pieces[cell // 3, cell % 3] = probes[face, cell // 3, cell % 3]
        top, cuts[0] = 1, 0
        while top:
            piece = (
                point(pieces, 3 * top - 3),
                point(pieces, 3 * top - 2),
                point(pieces, 3 * top - 1),
            )
            middle_inside, clear = _judge(shells, roots[face], own[face], piece, scratch)
            if clear:
                top -= 1
            elif middle_inside and cuts[top - 1] < CUTS:
                _quarter(piece, pieces, cuts, top - 1)
                top += 3
            else:
                break
        buried[face] = top == 0


@routine
def _quarter(piece: Triangle, pieces: Floats, cuts: Ids, slot: int) -> None:
    depth = cuts[slot] + 1
    for quarter in range(4):
        cuts[slot + quarter] = depth
        for corner in range(3):
            other = quarter if quarter < 3 else (corner + 1) % 3
            for axis in range(3):
                middle = (piece[corner][axis] + piece[other][axis]) / 2
                pieces[3 * (slot + quarter) + corner, axis] = middle


@routine
def _judge(
    shells: Shells, root: int, own: int, piece: Triangle, scratch: Scratch
) -> tuple[bool, bool]:
    """Whether some shell holds the piece's middle, and whether one holds it whole."""
    a, b, c = piece
    middle = (a[0] + b[0] + c[0]) / 3, (a[1] + b[1] + c[1]) / 3, (a[2] + b[2] + c[2]) / 3
    met = np.int64(0)
    for ray in range(len(_WAYS)):
        met = _wind(shells, root, own, middle, ray, scratch, met)
        if met == 0:
            break
    inside = clear = False
    for shell in scratch.met[:met]:
        holds = True
        for ray in range(len(_WAYS)):
            holds = holds and scratch.windings[shell, ray] > 0
            scratch.windings[shell, ray] = 0
        scratch.listed[shell] = False
        if holds and not clear:
            inside, clear = True, not _comes_near(shells, root, shell, piece, scratch.stack)
    return inside, clear


@routine
def _in_box(boxes: Floats, row: int, p: Point) -> bool:
    inside = True
    for axis in range(3):
        inside &= boxes[row, axis] <= p[axis] <= boxes[row, axis + 3]
    return inside


@routine
def _wind(
    shells: Shells, root: int, own: int, origin: Point, ray: int, scratch: Scratch, met: int
) -> int:
    """Counts, for each shell round the origin, the ray's ways out less its ways in."""
    positions, triangles, _, nodes, boxes = shells.trees
    way, stack = (_WAYS[ray, 0], _WAYS[ray, 1], _WAYS[ray, 2]), scratch.stack
    top, stack[0] = 1, root
    while top:
        top -= 1
        node = stack[top]
        if not _in_box(shells.spans, node, origin):
            continue
        if not bvh.ray_meets_box(boxes, node, origin, way, math.inf):
            continue
        if nodes[node, 2] >= 0:
            stack[top], stack[top + 1] = nodes[node, 2], nodes[node, 2] + 1
            top += 2
            continue
        for face in range(nodes[node, 0], nodes[node, 1]):
            shell = shells.labels[face]
            if shell == own or not _in_box(shells.boxes, shell, origin):
                continue
            a, b, c = corners(positions, triangles, face)
            hit = ray_hit(origin, way, a, b, c)
            if hit != 0:
                scratch.windings[shell, ray] += 1 if hit > 0 else -1
                if not scratch.listed[shell]:
                    scratch.listed[shell], scratch.met[met] = True, shell
                    met += 1
    return met


@routine
def _comes_near(shells: Shells, root: int, shell: int, piece: Triangle, stack: Ids) -> bool:
    positions, triangles, _, nodes, boxes = shells.trees
    a, b, c = piece
    gap, top, stack[0] = shells.clearance, 1, root
    while top:
        top -= 1
        node, apart = stack[top], False
        for axis in range(3):
            apart |= min(a[axis], b[axis], c[axis]) - gap > boxes[node, axis + 3]
            apart |= max(a[axis], b[axis], c[axis]) + gap < boxes[node, axis]
        if apart:
            continue
        if nodes[node, 2] >= 0:
            stack[top], stack[top + 1] = nodes[node, 2], nodes[node, 2] + 1
            top += 2
            continue
        for face in range(nodes[node, 0], nodes[node, 1]):
            if shells.labels[face] == shell:
                wall = corners(positions, triangles, face)
                if reaches(piece, wall, gap) or reaches(wall, piece, gap):
                    return True
    return False
