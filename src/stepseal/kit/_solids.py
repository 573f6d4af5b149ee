"""Closed solids. Each faces outward, whichever way round its points are given."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise, product

from stepseal.kit._maths import Point, Vec, cos, sin
from stepseal.kit._shape import Shape, Triangle, inside_out, vector


def box(x: float, y: float, z: float, *, bevel: float = 0) -> Shape:
    """Centred on the origin. `bevel` is the metres taken off each edge."""
    half = Vec(x, y, z) / 2
    if not 0 <= bevel < min(half):
        raise ValueError("a box needs sizes above 0, and a bevel under half of the smallest")
    return hull(
        [side * (half[axis] - (0 if axis == face else bevel)) for axis, side in enumerate(sides)]
        for sides in product((-1, 1), repeat=3)
        for face in range(3)
    )


def ball(radius: float = 1, *, detail: int = 1) -> Shape:
    """An icosphere on the origin: 20 faces at detail 0, and four times as many at each level."""
    if not (radius > 0 and 0 <= detail <= 6):
        raise ValueError("a ball needs a radius above 0, and a detail from 0 to 6")
    golden = (1 + math.sqrt(5)) / 2
    corners = [(0, a, b * golden) for a in (-1, 1) for b in (-1, 1)]
    start = hull(Vec(*c[i:], *c[:i]).unit() for c in corners for i in range(3))
    faces = [tuple(start._points[i] for i in face) for face in start._faces]
    for _ in range(detail):
        halved = [(a, b, c, (a + b).unit(), (b + c).unit(), (c + a).unit()) for a, b, c in faces]
        faces = [
            face
            for a, b, c, ab, bc, ca in halved
            for face in ((a, ab, ca), (b, bc, ab), (c, ca, bc), (ab, bc, ca))
        ]
    return _indexed(faces).scaled(radius)


def hull(points: Iterable[Point]) -> Shape:
    """The smallest convex solid around the points, which are rounded to a micrometre."""
    # Whole numbers make each test exact, so that coplanar points can't tear the surface.
    grid = sorted({Vec(*(round(value * 1e6) for value in vector(point))) for point in points})
    planes = {face: _plane(face) for face in _tetrahedron(grid)}
    # The farthest first, so that few points stay on a face or an edge that needs none.
    middle = Vec(*(sum(axis) // len(grid) for axis in zip(*grid, strict=True)))
    for point in sorted(grid, key=lambda point: -(point - middle).dot(point - middle)):
        x, y, z = point
        seen = [face for face, (a, b, c, d) in planes.items() if a * x + b * y + c * z > d]
        edges = {edge: None for a, b, c in seen for edge in ((a, b), (b, c), (c, a))}
        for face in seen:
            del planes[face]
        for a, b in edges:
            if (b, a) not in edges:
                planes[a, b, point] = _plane((a, b, point))
    return _indexed(list(planes)).warped(lambda point: point / 1e6)


def loft(rings: Sequence[Sequence[Point]]) -> Shape:
    """A skin over rings of equally many points, with capped ends. An end may be a single point."""
    sizes = [len(ring) for ring in rings]
    sides = max(sizes, default=0)
    if len(rings) < 2 or sides < 3 or {*sizes[1:-1]} - {sides} or {*sizes} - {1, sides}:
        raise ValueError(
            f"a loft needs rings of one size, 3 or more, or a point at an end; got sizes {sizes}"
        )
    points = [vector(point) for ring in rings for point in ring]
    rows = [[sum(sizes[:row]) + i % size for i in range(sides)] for row, size in enumerate(sizes)]
    faces = [
        face
        for low, high in pairwise(rows)
        for i in range(sides)
        for face in ((low[i - 1], low[i], high[i]), (low[i - 1], high[i], high[i - 1]))
        if len(set(face)) == 3
    ]
    for cap in (rows[0][::-1], rows[-1]):
        if cap[0] != cap[1]:
            faces += _ears(cap, points)
    shape = Shape(points, faces)
    volume = math.fsum(points[a].dot(points[b].cross(points[c])) for a, b, c in faces)
    return inside_out(shape) if volume < 0 else shape


def lathe(profile: Sequence[tuple[float, float]], *, sides: int = 8) -> Shape:
    """(radius, y) pairs turned about the Y axis. A radius of 0 at an end makes a point."""
    circle = _circle(sides)
    return loft([[(x * r, y, z * r) for x, z in (circle if r else circle[:1])] for r, y in profile])


def tube(
    path: Sequence[Point], radii: float | Sequence[float | tuple[float, float]], *, sides: int = 6
) -> Shape:
    """A limb along a path. Each radius may be a pair: across X, then across the other way."""
    points = [vector(point) for point in path]
    sizes = [radii] * len(points) if isinstance(radii, int | float) else radii
    legs = [(b - a).unit() for a, b in pairwise(points)]
    if not legs or len(sizes) != len(points) or Vec() in legs:
        raise ValueError("a tube needs two or more different points, and a radius for each")
    across = Vec(0, 0, 1) if abs(legs[0].x) > 0.95 else Vec(1, 0, 0)
    rings, circle = [], _circle(sides)
    for i, (point, size) in enumerate(zip(points, sizes, strict=True)):
        along = (legs[max(i - 1, 0)] + legs[min(i, len(legs) - 1)]).unit()
        across = (across - along * across.dot(along)).unit()
        wide, deep = (size, size) if isinstance(size, int | float) else size
        u, v = across * wide, along.cross(across) * deep
        rings.append([point + u * x + v * y for x, y in circle] if wide or deep else [point])
    return loft(rings)


def prism(outline: Sequence[tuple[float, float]], depth: float) -> Shape:
    """An (x, y) outline, which may be concave, made `depth` thick along Z."""
    return loft([[(x, y, z) for x, y in outline] for z in (-depth / 2, depth / 2)])


def _circle(sides: int) -> list[tuple[float, float]]:
    """Symmetric across x = 0, with a flat side to the front."""
    turns = [(side + 0.5) * 360 / sides for side in range(sides)]
    return [(sin(turn), cos(turn)) for turn in turns]


def _indexed(faces: Sequence[Sequence[Vec]]) -> Shape:
    index: dict[Vec, int] = {}
    numbered = [[index.setdefault(point, len(index)) for point in face] for face in faces]
    return Shape(index, numbered)


def _plane(face: Sequence[Vec]) -> tuple[float, float, float, float]:
    a, b, c = face
    normal = (b - a).cross(c - a)
    return normal.x, normal.y, normal.z, normal.dot(a)


def _tetrahedron(points: list[Vec]) -> list[tuple[Vec, Vec, Vec]]:
    if len(points) >= 4:
        a, b = points[0], points[-1]
        c = max(points, key=lambda point: (n := (b - a).cross(point - a)).dot(n))
        normal = (b - a).cross(c - a)
        d = max(points, key=lambda point: abs(normal.dot(point - a)))
        if height := normal.dot(d - a):
            b, c = (c, b) if height > 0 else (b, c)
            return [(a, b, c), (a, d, b), (b, d, c), (c, d, a)]
    raise ValueError("a hull needs four points that are not in one plane")


def _ears(ring: list[int], points: list[Vec]) -> list[Triangle]:
    """Triangulates a polygon by cutting off, each time, a corner that holds no other point."""
    normal, origin = Vec(), points[ring[0]]
    for a, b in pairwise(ring):
        normal += (points[a] - origin).cross(points[b] - origin)
    tiny = normal.dot(normal) * 1e-9

    def left(a: int, b: int, c: int) -> float:
        return (points[b] - points[a]).cross(points[c] - points[a]).dot(normal)

    def is_ear(a: int, b: int, c: int) -> bool:
        others = (p for p in ring if p not in (a, b, c))
        return left(a, b, c) > tiny and not any(
            left(a, b, p) >= -tiny and left(b, c, p) >= -tiny and left(c, a, p) >= -tiny
            for p in others
        )

    ring, faces = list(ring), []
    while len(ring) >= 3:
        corners = ((ring[i - 2], ring[i - 1], ring[i]) for i in range(len(ring)))
        ear = next((corner for corner in corners if is_ear(*corner)), None)
        if ear is None:
            raise ValueError("an outline crosses itself, repeats a point or has no area")
        faces.append(ear)
        ring.remove(ear[1])
    return faces
