"""Where on a segment or a triangle a point is nearest, which attributes are interpolated at."""

from stepseal.geometry.compiling import routine
from stepseal.geometry.contact import Point, cross, dot, minus


@routine
def nearest_on_segment(p: Point, edge: Point) -> tuple[float, float]:
    """The squared distance from p to the segment from the origin, and how far along it is."""
    length = dot(edge, edge)
    share = min(1.0, max(0.0, dot(p, edge) / length)) if length > 0 else 0.0
    gap = minus(p, (edge[0] * share, edge[1] * share, edge[2] * share))
    return dot(gap, gap), share


@routine
def nearest_on_triangle(p: Point, a: Point, b: Point, c: Point) -> tuple[float, float, float]:
    """The squared distance from p to the triangle, and the weights of b and c at that spot."""
    ab, ac, ap = minus(b, a), minus(c, a), minus(p, a)
    normal = cross(ab, ac)
    size = dot(normal, normal)
    if size > 0:
        s, t = dot(cross(ap, ac), normal) / size, dot(cross(ab, ap), normal) / size
        if s >= 0 and t >= 0 and s + t <= 1:
            height = dot(ap, normal)
            return height * height / size, s, t
    to_ab, on_ab = nearest_on_segment(ap, ab)
    to_ac, on_ac = nearest_on_segment(ap, ac)
    to_bc, on_bc = nearest_on_segment(minus(p, b), minus(c, b))
    if to_ab <= to_ac and to_ab <= to_bc:
        return to_ab, on_ab, 0.0
    if to_ac <= to_bc:
        return to_ac, 0.0, on_ac
    return to_bc, 1.0 - on_bc, on_bc
