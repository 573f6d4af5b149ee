"""Bounding-box trees over triangles, and the questions that need no closed mesh."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stepseal.geometry.compiling import kernel, routine
from stepseal.geometry.contact import Point, corners, ray_hit, square_to_triangle
from stepseal.geometry.transforms import Floats
from stepseal.geometry.weld import Ids

STACK = 512  # a tree is at most _DEEPEST + 31 deep
_LEAF, _DEEPEST = 4, 60

# Seven opposite pairs, near the axes and the diagonals but along no line that an artist draws.
_HALF = np.array(
    [
        (0.9731, 0.1873, 0.1341),
        (-0.1637, 0.9769, 0.1373),
        (-0.1051, -0.1559, 0.9822),
        (0.4067, 0.5821, 0.7041),
        (0.6917, -0.5413, 0.4781),
        (-0.7177, 0.3659, 0.5925),
        (0.5303, 0.7609, -0.3739),
    ]
)
_WAYS = np.stack([_HALF, -_HALF], axis=1).reshape(-1, 3)
_MOST_ESCAPES = 4  # of 14; seven escape from behind a flat sheet


class Forest(NamedTuple):
    """One tree for each group of faces; group g's root is node g."""

    positions: Floats
    triangles: Ids  # in the trees' order
    faces: Ids  # where each was before
    nodes: Ids  # (nodes, 3): first face, past the last face, first of two children or -1
    boxes: Floats  # (nodes, 6): low, high

    def moved(self, positions: Floats) -> "Forest":
        """The same trees round the same faces in another pose."""
        boxes = np.empty((len(self.nodes), 6))
        _fit(positions, self.triangles, self.nodes, boxes)
        return self._replace(positions=positions, boxes=boxes)


def build(positions: Floats, triangles: Ids, groups: Ids | None = None) -> Forest:
    """`groups` gives each face's tree; every number from 0 up must be used."""
    groups = np.zeros(len(triangles), np.int64) if groups is None else groups
    faces, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
    centres = sum(positions[corner] for corner in triangles[faces].T)
    nodes = np.empty((2 * len(faces), 3), np.int64)
    nodes[: len(sizes), 1] = np.cumsum(sizes)
    nodes[: len(sizes), 0] = np.cumsum(sizes) - sizes
    count = _split(centres, faces, nodes, np.zeros(len(nodes), np.uint8), len(sizes))
    forest = Forest(positions, triangles[faces], faces, nodes[:count].copy(), np.zeros((0, 6)))
    return forest.moved(np.ascontiguousarray(positions, np.float64))


def new_stack() -> Ids:
    return np.empty(STACK, np.int64)


@kernel
def _split(centres: Floats, faces: Ids, nodes: Ids, depth: NDArray, count: int) -> int:
    """Halve each node across its longest side, reordering `centres` and `faces` to match."""
    node = 0
    while node < count:
        start, end = nodes[node, 0], nodes[node, 1]
        nodes[node, 2] = -1
        if end - start > _LEAF:
            middle = _partition(centres, faces, start, end) if depth[node] < _DEEPEST else start
            if not start < middle < end:
                middle = (start + end) // 2
            nodes[node, 2] = count
            nodes[count, 0], nodes[count, 1] = start, middle
            nodes[count + 1, 0], nodes[count + 1, 1] = middle, end
            depth[count] = depth[count + 1] = depth[node] + 1
            count += 2
        node += 1
    return count


@routine
def _partition(centres: Floats, faces: Ids, start: int, end: int) -> int:
    longest, width, plane = 0, -1.0, 0.0
    for axis in range(3):
        low = high = centres[start, axis]
        for face in range(start, end):
            low, high = min(low, centres[face, axis]), max(high, centres[face, axis])
        if high - low > width:
            longest, width, plane = axis, high - low, (low + high) / 2
    middle = start
    for face in range(start, end):
        if centres[face, longest] < plane:
            faces[face], faces[middle] = faces[middle], faces[face]
            for k in range(3):
                centres[face, k], centres[middle, k] = centres[middle, k], centres[face, k]
            middle += 1
    return middle


@kernel
def _fit(positions: Floats, triangles: Ids, nodes: Ids, boxes: Floats) -> None:
    for node in range(len(nodes) - 1, -1, -1):
        child = nodes[node, 2]
        for axis in range(3):
            low, high = math.inf, -math.inf
            if child >= 0:
                low = min(boxes[child, axis], boxes[child + 1, axis])
                high = max(boxes[child, axis + 3], boxes[child + 1, axis + 3])
            else:
                for face in range(nodes[node, 0], nodes[node, 1]):
                    for corner in range(3):
                        value = positions[triangles[face, corner], axis]
                        low, high = min(low, value), max(high, value)
            boxes[node, axis], boxes[node, axis + 3] = low, high


@routine
def ray_meets_box(boxes: Floats, node: int, origin: Point, way: Point, reach: float) -> bool:
    enter, leave = 0.0, reach
    for axis in range(3):
        low, high = boxes[node, axis] - origin[axis], boxes[node, axis + 3] - origin[axis]
        if way[axis] != 0.0:
            low, high = low / way[axis], high / way[axis]
            enter, leave = max(enter, min(low, high)), min(leave, max(low, high))
        elif low > 0.0 or high < 0.0:
            return False
    return enter <= leave * (1 + 1e-12)


@kernel
def enclosure(forest: Forest, root: int, origin: Point, labels: Ids, own: int, stack: Ids) -> int:
    """1 inside the tree's faces, -1 wholly inside faces that look inward, else 0.

    Each ray counts the faces that it leaves by, less those that it enters by. The rays then vote,
    so holes and overlapping parts do no harm. Faces whose label is `own` are ignored.
    """
    positions, triangles, _, nodes, boxes = forest
    inside = inverted = 0
    for ray in range(len(_WAYS)):
        way = (_WAYS[ray, 0], _WAYS[ray, 1], _WAYS[ray, 2])
        winding, top, stack[0] = 0, 1, root
        while top:
            top -= 1
            node = stack[top]
            if not ray_meets_box(boxes, node, origin, way, math.inf):
                continue
            if nodes[node, 2] >= 0:
                stack[top], stack[top + 1] = nodes[node, 2], nodes[node, 2] + 1
                top += 2
                continue
            for face in range(nodes[node, 0], nodes[node, 1]):
                if labels[face] != own:
                    a, b, c = corners(positions, triangles, face)
                    hit = ray_hit(origin, way, a, b, c)
                    winding += (hit > 0.0) - (hit < 0.0)
        inside += winding > 0
        inverted += winding < 0
        if ray + 1 - inside > _MOST_ESCAPES and inverted <= ray:
            return 0
    return -1 if inverted == len(_WAYS) else 1


@routine
def _square_to_box(boxes: Floats, node: int, p: Point) -> float:
    total = 0.0
    for axis in range(3):
        gap = max(boxes[node, axis] - p[axis], p[axis] - boxes[node, axis + 3], 0.0)
        total += gap * gap
    return total


@routine
def nearest(forest: Forest, root: int, p: Point, enough: float, stack: Ids) -> tuple[float, int]:
    """The distance to the tree's nearest face, and that face; or to any one within `enough`."""
    positions, triangles, _, nodes, boxes = forest
    best, found, top, stack[0] = math.inf, -1, 1, root
    while top and best > enough * enough:
        top -= 1
        node = stack[top]
        if _square_to_box(boxes, node, p) >= best:
            continue
        child = nodes[node, 2]
        if child >= 0:
            closer = int(_square_to_box(boxes, child + 1, p) < _square_to_box(boxes, child, p))
            stack[top], stack[top + 1] = child + 1 - closer, child + closer
            top += 2
            continue
        for face in range(nodes[node, 0], nodes[node, 1]):
            a, b, c = corners(positions, triangles, face)
            square = square_to_triangle(p, a, b, c)
            if square < best:
                best, found = square, face
    return math.sqrt(best), found


@routine
def first_hit(
    forest: Forest, root: int, origin: Point, way: Point, stack: Ids
) -> tuple[float, int]:
    """How far along a segment, from 0 to 1, it first crosses a face, and that face or -1."""
    positions, triangles, _, nodes, boxes = forest
    best, found, top, stack[0] = 1.0, -1, 1, root
    while top:
        top -= 1
        node = stack[top]
        if not ray_meets_box(boxes, node, origin, way, best):
            continue
        if nodes[node, 2] >= 0:
            stack[top], stack[top + 1] = nodes[node, 2], nodes[node, 2] + 1
            top += 2
            continue
        for face in range(nodes[node, 0], nodes[node, 1]):
            a, b, c = corners(positions, triangles, face)
            reach = abs(ray_hit(origin, way, a, b, c))
            if 0.0 < reach <= best:
                best, found = reach, face
    return best, found
