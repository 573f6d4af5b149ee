"""Shapes: triangles with colours, skin weights and marks. Every method gives a new shape."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import index
from typing import Any

from stepseal.kit._maths import Point, Vec, quaternion, rotated
from stepseal.kit._paint import Colour, Rgba, rgba

Weights = tuple[tuple[str, float], ...]
Triangle = tuple[int, int, int]

WHITE: Rgba = (1.0, 1.0, 1.0, 1.0)
_BY_POINT = ("_points", "_weights", "_marks")
_BY_FACE = ("_colours", "_uvs")  # three corners each


class Shape:
    """`faces` are convex polygons of indices into `points`, anticlockwise from outside.

    `a + b` holds both shapes, and `Shape()` is empty.
    """

    def __init__(self, points: Iterable[Point] = (), faces: Iterable[Sequence[int]] = ()) -> None:
        self._points = [vector(point) for point in points]
        self._faces: list[Triangle] = [
            (index(face[0]), index(face[i]), index(face[i + 1]))
            for face in faces
            for i in range(1, len(face) - 1)
        ]
        if any(not 0 <= corner < len(self._points) for face in self._faces for corner in face):
            raise ValueError(f"a face names a point that is not among the {len(self._points)}")
        self._weights: list[Weights] = [()] * len(self._points)
        self._marks = [False] * len(self._points)
        self._colours: list[tuple[Rgba, ...]] = [(WHITE,) * 3] * len(self._faces)
        self._uvs: list[tuple[tuple[float, ...], ...] | None] = [None] * len(self._faces)

    def __add__(self, other: Shape) -> Shape:
        start = len(self._points)
        faces = self._faces + [(a + start, b + start, c + start) for a, b, c in other._faces]
        lists = {name: vars(self)[name] + vars(other)[name] for name in _BY_POINT + _BY_FACE}
        return self._with(_faces=faces, **lists)

    def bounds(self) -> tuple[Vec, Vec]:
        """The lowest and the highest corner."""
        axes = list(zip(*self._points or [Vec()], strict=True))
        return Vec(*map(min, axes)), Vec(*map(max, axes))

    def moved(self, x: float = 0, y: float = 0, z: float = 0) -> Shape:
        offset = vector((x, y, z))
        return self._with(_points=[point + offset for point in self._points])

    def scaled(self, x: float, y: float | None = None, z: float | None = None) -> Shape:
        """About the origin. One number scales every axis."""
        sx, sy, sz = vector((x, x if y is None else y, x if z is None else z))
        shape = self._with(_points=[Vec(a * sx, b * sy, c * sz) for a, b, c in self._points])
        return inside_out(shape) if sx * sy * sz < 0 else shape

    def turned(self, x: float = 0, y: float = 0, z: float = 0) -> Shape:
        """About the origin, as `Vec.turned` does."""
        rotation = quaternion(vector((x, y, z)))
        return self._with(_points=[rotated(point, rotation) for point in self._points])

    def mirrored(self) -> Shape:
        """Across x = 0. Bones whose names end in _l and _r change sides too."""
        weights = [tuple((_other_side(b), share) for b, share in row) for row in self._weights]
        return self.scaled(-1, 1, 1)._with(_weights=weights)

    def warped(self, place: Callable[[Vec], Point]) -> Shape:
        """Each point is moved to `place(point)`."""
        return self._with(_points=[vector(place(point)) for point in self._points])

    def painted(
        self, colour: Colour | Callable[[Vec, Vec], Colour], *, blend: bool = False
    ) -> Shape:
        """One colour, or `colour(centre, normal)` for each face; with `blend`, for each corner."""
        if not callable(colour):
            return self._with(_colours=[(rgba(colour),) * 3] * len(self._faces))
        if blend:
            return self._with(_colours=self._by_corner(lambda *at: rgba(colour(*at))))
        faces = self._corners()
        return self._with(
            _colours=[(rgba(colour((a + b + c) / 3, n)),) * 3 for a, b, c, n in faces]
        )

    def mapped(self, uv: Callable[[Vec, Vec], Sequence[float]]) -> Shape:
        """Texture coordinates: `uv(point, normal)` for each corner."""
        return self._with(_uvs=self._by_corner(lambda *at: vector((*uv(*at), 0))[:2]))

    def skinned(self, bones: str | Callable[[Vec], str | Mapping[str, float]]) -> Shape:
        """Follows one bone, or `bones(point)`: a name, or up to four names with their weights."""
        if isinstance(bones, str):
            return self._with(_weights=[_weights(bones)] * len(self._points))
        return self._with(_weights=[_weights(bones(point)) for point in self._points])

    def marked(self, where: Callable[[Vec], bool] = lambda point: True) -> Shape:
        """Marks vertices that no collapse may move or remove."""
        pairs = zip(self._marks, self._points, strict=True)
        return self._with(_marks=[mark or bool(where(point)) for mark, point in pairs])

    def _corners(self) -> list[tuple[Vec, Vec, Vec, Vec]]:
        """Each face's three points and its normal."""
        points = self._points
        corners = [(points[a], points[b], points[c]) for a, b, c in self._faces]
        return [(a, b, c, (b - a).cross(c - a).unit()) for a, b, c in corners]

    def _by_corner(self, value: Callable[[Vec, Vec], Any]) -> list[tuple[Any, ...]]:
        return [(value(a, n), value(b, n), value(c, n)) for a, b, c, n in self._corners()]

    def _with(self, **changes: Any) -> Shape:
        shape = copy.copy(self)
        vars(shape).update(changes)
        return shape


def vector(point: Point) -> Vec:
    try:
        x, y, z = point
        if math.isfinite(x + y + z):
            return Vec(float(x), float(y), float(z))
    except (TypeError, ValueError):
        pass
    raise ValueError(f"expected three finite numbers, x, y and z, got {point!r:.100}")


def inside_out(shape: Shape) -> Shape:
    rows = {name: vars(shape)[name] for name in ("_faces", *_BY_FACE)}
    return shape._with(**{name: [row and row[::-1] for row in rows[name]] for name in rows})


def _other_side(bone: str) -> str:
    return bone[:-2] + {"_l": "_r", "_r": "_l"}.get(bone[-2:], bone[-2:])


def _weights(bones: str | Mapping[str, float]) -> Weights:
    if isinstance(bones, str):
        return ((bones, 1.0),)
    shares = [(bone, float(share)) for bone, share in bones.items() if share != 0]
    if not 1 <= len(shares) <= 4 or not all(0 < share < math.inf for _, share in shares):
        raise ValueError(f"a point needs one to four bones with weights above 0, not {bones}")
    total = math.fsum(share for _, share in shares)
    return tuple((bone, share / total) for bone, share in shares)
