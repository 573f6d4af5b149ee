"""How far one surface strays from another, measured at many points of each."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from stepseal.geometry import bvh
from stepseal.geometry.compiling import kernel
from stepseal.geometry.contact import corners, square_to_triangle
from stepseal.geometry.surface import Surface
from stepseal.geometry.topology import joined
from stepseal.geometry.transforms import Floats, face_areas
from stepseal.geometry.weld import Ids, weld

SAMPLES = 8000  # spread by area, on top of every vertex and every face's middle
FINEST = 32  # steps along one face's edge
CROWDED = 8  # how often over the tree's smallest boxes may fill the model's own


class Skin:
    """Surfaces as one, ready to be measured from and to."""

    def __init__(self, surfaces: Sequence[Surface]) -> None:
        self.positions, self.triangles = weld(*joined(surfaces)[:2])

    @cached_property
    def tree(self) -> bvh.Forest:
        return bvh.build(self.positions, self.triangles)

    @cached_property
    def dots(self) -> bvh.Forest | None:
        """A tree of the vertices alone, where faces overlap so much that theirs is of no help."""
        nodes, boxes = self.tree.nodes, self.tree.boxes
        volumes = (boxes[:, 3:] - boxes[:, :3]).prod(axis=1)
        if volumes[nodes[:, 2] < 0].sum() <= CROWDED * volumes[0]:
            return None
        return bvh.build(self.vertices, np.arange(len(self.vertices)).repeat(3).reshape(-1, 3))

    @cached_property
    def vertices(self) -> Floats:
        """Only those that a face uses."""
        used = np.zeros(len(self.positions), bool)
        used[self.triangles] = True
        return self.positions[used]

    @cached_property
    def steps(self) -> Ids:
        """Into how many steps each face's edges are cut for sampling, in the tree's order."""
        blocks = np.array_split(self.tree.triangles, 1 + len(self.triangles) // 100_000)
        areas = np.concatenate([face_areas(self.positions[block]) for block in blocks])
        total = float(np.cumsum(areas)[-1]) or 1.0
        return np.clip(np.sqrt(2 * SAMPLES * areas / total), 1, FINEST).astype(np.int64)


def deviation(one: Skin, other: Skin) -> float:
    """The two-sided (Hausdorff) distance, as far as the samples see it."""
    return farthest(other, one, farthest(one, other))


def farthest(source: Skin, target: Skin, at_least: float = 0.0) -> float:
    """The largest distance from a point of `source` to the nearest point of `target`."""
    seen = np.zeros(len(source.positions), bool)
    trees = target.tree, target.dots or target.tree, target.dots is not None
    return _farthest(source.tree, source.steps, seen, *trees, at_least, bvh.new_stack())


@kernel
def _farthest(
    source: bvh.Forest,
    steps: Ids,
    seen: NDArray,
    tree: bvh.Forest,
    dots: bvh.Forest,
    has_dots: bool,
    worst: float,
    stack: Ids,
) -> float:
    """Most samples are near enough to the face that the last one found, and need no search."""
    positions, triangles = source.positions, source.triangles
    near = corners(tree.positions, tree.triangles, np.int64(0))
    for face in range(len(triangles)):
        a, b, c = corners(positions, triangles, face)
        count = steps[face]
        for i in range(count + 1):
            for j in range(count + 1 - i + (i == 0)):
                if i + j == 0 or i == count or j == count:
                    vertex = triangles[face, (i + 2 * j) // count]
                    if seen[vertex]:
                        continue
                    seen[vertex] = True
                s, t = (i / count, j / count) if i + j <= count else (1 / 3, 1 / 3)
                p = (
                    a[0] + s * (b[0] - a[0]) + t * (c[0] - a[0]),
                    a[1] + s * (b[1] - a[1]) + t * (c[1] - a[1]),
                    a[2] + s * (b[2] - a[2]) + t * (c[2] - a[2]),
                )
                if math.sqrt(square_to_triangle(p, near[0], near[1], near[2])) > worst:
                    if has_dots and bvh.nearest(dots, np.int64(0), p, worst, stack)[0] <= worst:
                        continue
                    distance, found = bvh.nearest(tree, np.int64(0), p, worst, stack)
                    near = corners(tree.positions, tree.triangles, found)
                    worst = max(worst, distance)
    return worst
