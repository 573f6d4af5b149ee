"""Which pieces of a model hang in the air."""

import numpy as np
from numpy.typing import NDArray

from stepseal.geometry import bvh
from stepseal.geometry.compiling import kernel, routine
from stepseal.geometry.contact import corners, point, reaches
from stepseal.geometry.topology import Welded
from stepseal.geometry.transforms import Floats, face_areas, lengths
from stepseal.geometry.weld import Ids, connected

TOUCH = 1e-3  # of the diagonal
STRAYED = 0.2  # of the diagonal of the model's body


def floating_faces(mesh: Welded) -> tuple[Ids, NDArray[np.bool_]]:
    """One face of each floating part, and whether that part has strayed far from the rest.

    Pieces that touch form a part. The part with the most area is the model; each other one floats,
    unless it lies inside something.
    """
    count = int(mesh.pieces.max(initial=0)) + 1
    if count == 1:
        return np.zeros(0, np.int64), np.zeros(0, bool)
    forest = bvh.build(mesh.positions, mesh.triangles)
    pieces, leader = mesh.pieces[forest.faces], np.arange(count)
    stack = np.empty((bvh.STACK, 2), np.int64)
    _join_touching(
        forest, pieces, _sole_piece(forest, pieces), leader, TOUCH * mesh.diagonal, stack
    )
    leaders, part_of_piece = connected(count, np.arange(count), leader)
    if len(leaders) == 1:
        return np.zeros(0, np.int64), np.zeros(0, bool)
    parts = part_of_piece[mesh.pieces]
    faces, tips = _highest(mesh, parts, len(leaders))
    free = np.ones(len(leaders), bool)
    _mark_enclosed(forest, parts[forest.faces], tips, free, bvh.new_stack())
    areas = np.bincount(parts, face_areas(mesh.positions[mesh.triangles])).astype(float)
    main = int(np.argmax(np.where(free, areas, -1)))
    free[main] = False
    return faces[free], _have_strayed(mesh, part_of_piece, areas, main)[free]


def _have_strayed(mesh: Welded, part_of_piece: Ids, areas: Floats, main: int) -> NDArray[np.bool_]:
    """Eyes, leaves and things set down beside the model touch nothing, and are no fault."""
    used = mesh.piece_of_vertex >= 0
    parts, points = part_of_piece[mesh.piece_of_vertex[used]], mesh.positions[used]
    low, high = np.full((len(areas), 3), np.inf), np.full((len(areas), 3), -np.inf)
    np.minimum.at(low, parts, points)
    np.maximum.at(high, parts, points)
    # A model made of many like parts, such as a cloud, has no one part to measure from.
    body = areas >= 0.25 * areas[main]
    body_low, body_high = low[body].min(axis=0), high[body].max(axis=0)
    size = lengths(body_high - body_low)
    gaps = lengths(np.maximum(np.maximum(low - body_high, body_low - high), 0))
    is_grounded = np.abs(low[:, 1] - body_low[1]) < 0.05 * size
    return gaps > np.where(is_grounded, 2 * size, STRAYED * size)


def _highest(mesh: Welded, parts: Ids, count: int) -> tuple[Ids, Floats]:
    """Each part's highest face and vertex. A part that touches nothing is all on one side."""
    heights = mesh.positions[:, 1][mesh.triangles]
    tops, highest = heights.max(axis=1), np.full(count, -np.inf)
    np.maximum.at(highest, parts, tops)
    candidates = np.flatnonzero(tops == highest[parts])
    faces = candidates[np.unique(parts[candidates], return_index=True)[1]]
    return faces, mesh.positions[mesh.triangles[faces, heights[faces].argmax(axis=1)]]


def _sole_piece(forest: bvh.Forest, pieces: Ids) -> Ids:
    """For each node the piece that all its faces belong to, or -1."""
    changes = np.concatenate([[0], np.cumsum(pieces[1:] != pieces[:-1])])
    first, last = forest.nodes[:, 0], forest.nodes[:, 1] - 1
    return np.where(changes[first] == changes[last], pieces[first], -1)


@kernel
def _mark_enclosed(forest: bvh.Forest, parts: Ids, tips: Floats, free: NDArray, stack: Ids) -> None:
    for part in range(len(tips)):
        free[part] = bvh.enclosure(forest, np.int64(0), point(tips, part), parts, part, stack) != 1


@routine
def _find(leader: Ids, piece: int) -> int:
    while leader[piece] != piece:
        leader[piece] = leader[leader[piece]]
        piece = leader[piece]
    return piece


@kernel
def _join_touching(
    forest: bvh.Forest, pieces: Ids, sole: Ids, leader: Ids, gap: float, stack: Ids
) -> None:
    """Walk the tree against itself, skipping pairs of nodes that are already one part."""
    _, _, _, nodes, boxes = forest
    apart, top = len(leader) - 1, 1
    stack[0, 0] = stack[0, 1] = 0
    while top and apart:
        top -= 1
        one, other = stack[top, 0], stack[top, 1]
        pure = sole[one] >= 0 and sole[other] >= 0
        if pure and _find(leader, sole[one]) == _find(leader, sole[other]):
            continue
        if not _boxes_meet(boxes, one, other, gap):
            continue
        if nodes[other, 1] - nodes[other, 0] > nodes[one, 1] - nodes[one, 0]:
            one, other = other, one
        child = nodes[one, 2]
        if child < 0:
            apart -= _join_leaves(forest, pieces, leader, gap, one, other)
        elif one == other:
            for pair in range(3):
                stack[top, 0], stack[top, 1] = child + pair // 2, child + (pair != 1)
                top += 1
        else:
            for half in range(2):
                stack[top, 0], stack[top, 1] = child + half, other
                top += 1


@routine
def _boxes_meet(boxes: Floats, one: int, other: int, gap: float) -> bool:
    widest = -1.0
    for axis in range(3):
        widest = max(widest, boxes[one, axis] - boxes[other, axis + 3])
        widest = max(widest, boxes[other, axis] - boxes[one, axis + 3])
    return widest <= gap


@routine
def _join_leaves(
    forest: bvh.Forest, pieces: Ids, leader: Ids, gap: float, one: int, other: int
) -> int:
    positions, triangles, _, nodes, _ = forest
    joins = 0
    for first in range(nodes[one, 0], nodes[one, 1]):
        for second in range(nodes[other, 0], nodes[other, 1]):
            left, right = _find(leader, pieces[first]), _find(leader, pieces[second])
            if left != right:
                a, b = corners(positions, triangles, first), corners(positions, triangles, second)
                if reaches(a, b, gap) or reaches(b, a, gap):
                    leader[max(left, right)] = min(left, right)
                    joins += 1
    return joins
