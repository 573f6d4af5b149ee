"""Small forms and colourings that several kits share."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any

from stepseal.kit import Shape, Vec, hull, lerp, mix, tube

Values = dict[str, Any]
Point = Sequence[float]
Colour = str | Sequence[float]


def joined(shapes: Iterable[Shape]) -> Shape:
    return sum(shapes, Shape())


def pair(shape: Shape) -> Shape:
    """A left-hand shape, and its mirror on the right."""
    return shape + shape.mirrored()


def even_hull(*half: Point) -> Shape:
    """The hull of some points and their mirrors."""
    return hull([(side * x, y, z) for x, y, z in half for side in (1, -1)])


def spike(root: Point, tip: Point, radius: float, sides: int = 4) -> Shape:
    return tube([root, tip], [radius, 0], sides=sides)


def darker(colour: Colour, share: float) -> Colour:
    return mix(colour, "#1c1426", share)


def lighter(colour: Colour, share: float) -> Colour:
    return mix(colour, "#fff4d6", share)


def top_lit(colour: Colour, strength: float = 0.14) -> Callable[[Vec, Vec], Colour]:
    """Warm on top and cool beneath, so that a form still reads in flat light."""

    def shade(centre: Vec, normal: Vec) -> Colour:
        share = normal.y * strength
        return lighter(colour, share * 0.7) if share > 0 else darker(colour, -share * 1.5)

    return shade


def by_height(*stops: tuple[float, str]) -> Callable[[Vec], dict[str, float]]:
    """Skin weights that pass from bone to bone between (height, bone) stops, lowest first."""

    def weights(point: Vec) -> dict[str, float]:
        for (low, below), (high, above) in pairwise(stops):
            if point.y < high:
                share = round(max(point.y - low, 0) / (high - low), 2)
                return {below: 1} if below == above else {below: 1 - share, above: share}
        return {stops[-1][1]: 1}

    return weights


def eased(keys: Sequence[tuple[float, float]], at: float) -> float:
    """The value at `at` on a curve that comes to rest at each (at, value) key."""
    for (start, first), (end, second) in pairwise(keys):
        if at <= end:
            share = max(at - start, 0) / (end - start)
            return lerp(first, second, share * share * (3 - 2 * share))
    return keys[-1][1]
