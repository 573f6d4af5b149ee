"""How deep one body goes into another. Neither needs to be closed."""

import math
from typing import NamedTuple

import numpy as np

from stepseal.geometry import bvh
from stepseal.geometry.body import Body
from stepseal.geometry.compiling import kernel, routine
from stepseal.geometry.contact import Point, dot, minus, point
from stepseal.geometry.transforms import Floats, cross, face_areas, inner, lengths, normalised
from stepseal.geometry.weld import Ids

_PROBES = 15
_CROSSINGS = 8  # measured for each thin piece and pose
_COMPASS = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)], float)


class Ball(NamedTuple):
    centre: Point
    radius: float


class Hit(NamedTuple):
    depth: float
    place: Point
    own_face: int
    other_face: int


def sunk(body: Body, other: Body, spared: Ball, floor: float) -> Hit | None:
    """The point of `body` farthest under the surface of `other`, if that is deeper than `floor`."""
    low, high = _box(body)
    boxes = other.forest.boxes[: other.solids]
    near = np.flatnonzero(((boxes[:, :3] + floor < high) & (boxes[:, 3:] - floor > low)).all(1))
    if not len(near):
        return None
    depth, sample, face = _deepest(
        other.forest, near, body.points, spared.centre, spared.radius, floor, bvh.new_stack()
    )
    if sample < 0:
        return None
    place = tuple(body.points[sample].tolist())
    return Hit(depth, place, int(body.sample_faces[sample]), int(other.forest.faces[face]))


def thin_pieces(body: Body, thickness: float) -> Ids:
    """Pieces such as cloth and plates, in which no point is ever deep: see `pierced`."""
    forest, thin, stack = body.forest, [], bvh.new_stack()
    last = body.solids - 1  # the open pieces together, if there are several
    for piece in range(int(body.pieces.max()) + 1):
        corners = body.positions[forest.triangles[slice(*forest.nodes[piece, :2])]]
        ends = np.cumsum(face_areas(corners))
        chosen = np.searchsorted(ends, (np.arange(_PROBES) + 0.5) / _PROBES * ends[-1])
        a, b, c = corners[chosen].transpose(1, 0, 2)
        probes = (a + b + c) / 3 - thickness * normalised(cross(b - a, c - a))
        solid = sum(
            any(bvh.enclosure(forest, root, p, forest.faces, -1, stack) for root in {piece, last})
            for p in map(tuple, probes.tolist())
        )
        if 2 * solid < _PROBES:
            thin.append(piece)
    return np.array(thin, np.int64)


def pierced(body: Body, other: Body, thin: Ids, spared: Ball, floor: float) -> Hit | None:
    """The worst place where an edge of `body` runs through a thin piece of `other`.

    Its depth is the shortest move that frees it: back out, on through, or off the piece's side.
    """
    low, high = _box(body)
    boxes, worst = other.forest.boxes[thin], None
    for piece in thin[((boxes[:, :3] <= high) & (boxes[:, 3:] >= low)).all(axis=1)].tolist():
        faces, places = np.full(len(body.edges), -1), np.zeros((len(body.edges), 3))
        _crossings(other.forest, piece, body.positions, body.edges, faces, places, bvh.new_stack())
        found = np.flatnonzero(faces >= 0)
        found = found[lengths(places[found] - spared.centre) >= spared.radius]
        for edge in found[:: len(found) // _CROSSINGS + 1]:
            depth, sample = _way_out(body, other, piece, faces[edge], places[edge], floor)
            if depth > floor:
                face, place = int(other.forest.faces[faces[edge]]), tuple(places[edge].tolist())
                floor, worst = depth, Hit(depth, place, int(body.sample_faces[sample]), face)
    return worst


def _box(body: Body) -> tuple[Floats, Floats]:
    boxes = body.forest.boxes[: body.solids]
    return boxes[:, :3].min(axis=0), boxes[:, 3:].max(axis=0)


def _way_out(
    body: Body, other: Body, piece: int, face: int, place: Floats, floor: float
) -> tuple[float, int]:
    """The depth at one crossing, and the sample of `body` nearest to it."""
    forest = other.forest
    a, b, c = other.positions[forest.triangles[face]]
    normal, along = normalised(cross(b - a, c - a)), normalised(b - a)
    sideways = normalised(_COMPASS[:, :1] * along + _COMPASS[:, 1:] * cross(normal, along))
    outline = other.positions[forest.triangles[slice(*forest.nodes[piece, :2])].reshape(-1)] - place
    aside = float(inner(sideways[:, None], outline[None]).max(axis=1).min())
    if aside <= floor:
        return 0.0, -1
    offsets = body.points - place
    distances = lengths(offsets)
    heights = inner(offsets[distances <= aside], normal)
    return float(min(heights.max(initial=0), -heights.min(initial=0))), int(distances.argmin())


@kernel
def _crossings(
    forest: bvh.Forest,
    root: int,
    positions: Floats,
    edges: Ids,
    faces: Ids,
    places: Floats,
    stack: Ids,
) -> None:
    for edge in range(len(edges)):
        start = point(positions, edges[edge, 0])
        way = minus(point(positions, edges[edge, 1]), start)
        share, faces[edge] = bvh.first_hit(forest, root, start, way, stack)
        for axis in range(3):
            places[edge, axis] = start[axis] + share * way[axis]


@kernel
def _deepest(
    forest: bvh.Forest,
    roots: Ids,
    points: Floats,
    centre: Point,
    radius: float,
    best: float,
    stack: Ids,
) -> tuple[float, int, int]:
    boxes, found, found_face, nobody = forest.boxes, -1, -1, np.int64(-1)
    for root in roots:
        # No point this near to the last one measured can be deeper than the best so far.
        anchor, cleared = centre, 0.0
        for index in range(len(points)):
            p, room = point(points, index), math.inf
            for axis in range(3):
                room = min(room, p[axis] - boxes[root, axis], boxes[root, axis + 3] - p[axis])
            if room <= best or _within(p, centre, radius) or _within(p, anchor, cleared):
                continue
            distance, face = bvh.nearest(forest, root, p, 0.0, stack)
            anchor, cleared = p, max(best - distance, 0.0)
            if distance <= best:
                continue
            if bvh.enclosure(forest, root, p, forest.faces, nobody, stack):
                best, found, found_face = distance, index, face
            else:
                cleared = distance / 2  # not all of it: near a hole, inside begins in mid-air
    return best, found, found_face


@routine
def _within(p: Point, centre: Point, radius: float) -> bool:
    offset = minus(p, centre)
    return dot(offset, offset) < radius * radius
