"""Distances and crossings between points, segments and triangles. Points are 3-tuples."""

from numpy.typing import NDArray

from stepseal.geometry.compiling import routine

Point = tuple[float, float, float]


@routine
def point(positions: NDArray, index: int) -> Point:
    return positions[index, 0], positions[index, 1], positions[index, 2]


@routine
def corners(positions: NDArray, triangles: NDArray, face: int) -> tuple[Point, Point, Point]:
    return (
        point(positions, triangles[face, 0]),
        point(positions, triangles[face, 1]),
        point(positions, triangles[face, 2]),
    )


@routine
def minus(a: Point, b: Point) -> Point:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@routine
def dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@routine
def cross(a: Point, b: Point) -> Point:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@routine
def ray_hit(origin: Point, way: Point, a: Point, b: Point, c: Point) -> float:
    """How many `way`s away the triangle is: positive from behind, negative from in front, else 0.

    Moeller and Trumbore, "Fast, minimum storage ray-triangle intersection", 1997.
    """
    ab, ac, offset = minus(b, a), minus(c, a), minus(origin, a)
    across = cross(way, ac)
    facing = dot(ab, across)
    if facing == 0.0:
        return 0.0
    u = dot(offset, across) / facing
    if u < 0.0 or u > 1.0:
        return 0.0
    along = cross(offset, ab)
    v, reach = dot(way, along) / facing, dot(ac, along) / facing
    if v < 0.0 or u + v > 1.0 or reach <= 0.0:
        return 0.0
    return reach if facing < 0.0 else -reach


@routine
def square_to_segment(p: Point, a: Point, b: Point) -> float:
    ab, ap = minus(b, a), minus(p, a)
    length = dot(ab, ab)
    share = min(max(dot(ap, ab) / length, 0.0), 1.0) if length > 0.0 else 0.0
    gap = (ap[0] - share * ab[0], ap[1] - share * ab[1], ap[2] - share * ab[2])
    return dot(gap, gap)


@routine
def square_to_triangle(p: Point, a: Point, b: Point, c: Point) -> float:
    """The squared distance."""
    normal = cross(minus(b, a), minus(c, a))
    size = dot(normal, normal)
    if (
        size > 0.0
        and dot(cross(minus(b, a), minus(p, a)), normal) >= 0.0
        and dot(cross(minus(c, b), minus(p, b)), normal) >= 0.0
        and dot(cross(minus(a, c), minus(p, c)), normal) >= 0.0
    ):
        height = dot(minus(p, a), normal)
        return height * height / size
    return min(square_to_segment(p, a, b), square_to_segment(p, b, c), square_to_segment(p, c, a))


@routine
def _edges_pass_within(p: Point, q: Point, a: Point, b: Point, square: float) -> bool:
    """Whether two segments come this close at a place inside both."""
    u, v, w = minus(q, p), minus(b, a), minus(a, p)
    normal = cross(u, v)
    size, height = dot(normal, normal), dot(w, normal)
    if size == 0.0 or height * height > square * size:
        return False
    return 0.0 <= dot(cross(w, v), normal) <= size and 0.0 <= dot(cross(w, u), normal) <= size


@routine
def reaches(one: tuple[Point, Point, Point], other: tuple[Point, Point, Point], gap: float) -> bool:
    """Whether an edge of one triangle comes within `gap` of the other. Ask both ways round."""
    a, b, c = other
    for corner in range(3):
        p, q = one[corner], one[(corner + 1) % 3]
        if square_to_triangle(p, a, b, c) <= gap * gap:
            return True
        if 0.0 < abs(ray_hit(p, minus(q, p), a, b, c)) <= 1.0:
            return True
        for edge in range(3):
            if _edges_pass_within(p, q, other[edge], other[(edge + 1) % 3], gap * gap):
                return True
    return False
