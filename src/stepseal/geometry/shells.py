"""Shells: patches of faces that are joined edge to edge and face the same way. No numba here."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from stepseal.geometry.transforms import Floats, cross, inner, lengths
from stepseal.geometry.weld import Ids, connected, unique_rows

_RAYS = 24  # from one shell
_GOLDEN = 0.6180339887498949


@dataclass(frozen=True, eq=False)
class Shells:
    """Unless a comment says otherwise, an array has a row for each shell."""

    corners: Floats  # (faces, 3, 3)
    normals: Floats  # (faces, 3), as long as the face's area
    of_face: Ids
    first_face: Ids
    area: Floats
    volume: Floats  # about its own centre; negative if it faces inward
    lean: Floats  # from -1, if every face looks at the centre, to 1
    flatness: Floats  # 0 for a closed shell, 0.5 for half a ball, 1 for a flat sheet
    is_closed: NDArray[np.bool_]
    is_patch: NDArray[np.bool_]  # set into a shell that is no smaller, and faces the other way

    @cached_property
    def _face_boxes(self) -> tuple[Floats, Floats]:
        a, b, c = self.corners.transpose(1, 2, 0)
        return np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)

    @cached_property
    def boxes(self) -> tuple[Floats, Floats]:
        order = np.argsort(self.of_face, kind="stable")
        starts = np.searchsorted(self.of_face[order], np.arange(len(self.area)))
        low, high = (side.T[order] for side in self._face_boxes)
        return np.minimum.reduceat(low, starts), np.maximum.reduceat(high, starts)

    def bare_share(self, shell: int) -> float:
        """How much of the shell's back can be seen from above or from the sides."""
        faces = np.flatnonzero(self.of_face == shell)
        covered = np.cumsum(lengths(self.normals[faces]))
        # Even steps could land on the same face of every ring of a lathed shape.
        marks = (np.arange(1, _RAYS + 1) * _GOLDEN % 1) * covered[-1]
        return sum(map(self._is_bare, faces[np.searchsorted(covered, marks)].tolist())) / _RAYS

    def _is_bare(self, face: int) -> bool:
        """A ray leaves the face's back along the nearest axis, and must hit nothing."""
        axis = int(np.abs(self.normals[face]).argmax())
        sign = -np.sign(self.normals[face, axis])
        if axis == 1 and sign < 0:
            return False
        a, b, c = self.corners[face]
        start = 0.29 * a + 0.34 * b + 0.37 * c  # off centre, or it would run along others' edges
        (low, high), u, v = self._face_boxes, (axis + 1) % 3, (axis + 2) % 3
        near = (low[u] <= start[u]) & (start[u] <= high[u])
        near &= (low[v] <= start[v]) & (start[v] <= high[v])
        near[face] = False
        others = self.corners[near] - start
        one, two = others[:, [1, 2, 0]], others[:, [2, 0, 1]]
        shares = one[..., u] * two[..., v] - one[..., v] * two[..., u]
        total = inner(shares, np.ones(3))
        crossed = (shares * total[:, None] >= 0).all(axis=1) & (total != 0)
        distance = sign * inner(shares, others[..., axis])[crossed] / total[crossed]
        return not (distance > -1e-6 * lengths(b - a)).any()


def find_shells(positions: Floats, triangles: Ids, part_of_vertex: Ids) -> Shells:
    """Equal positions are one vertex, but only within a part."""
    corners = positions[triangles]
    normals = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2
    areas = lengths(normals)
    left, right, agree = _neighbours(unique_rows([positions, part_of_vertex])[1][triangles])
    first_face, shell = connected(len(triangles), left[agree], right[agree])

    def total(values: NDArray) -> Floats:
        return np.bincount(shell, values, len(first_face)).astype(float)

    def count(faces: Ids) -> Ids:
        return np.bincount(shell[faces], minlength=len(first_face))

    area = total(areas)
    divisor = np.where(area > 0, area, 1)
    middles = (corners[:, 0] + corners[:, 1] + corners[:, 2]) / 3
    centre = np.stack([total(axis * areas) / divisor for axis in middles.T], axis=1)
    cones = inner(normals, middles - centre[shell]) / 3
    volume, swept = total(cones), total(np.abs(cones))
    flatness = lengths(np.stack([total(axis) for axis in normals.T], axis=1)) / divisor
    edges = 3 * np.bincount(shell)
    border = edges - 2 * count(left[agree])
    clashes = np.concatenate([[left[~agree], right[~agree]], [right[~agree], left[~agree]]], axis=1)
    own, other = shell[clashes]
    enclosed = count(clashes[0][(own != other) & (area[own] <= 1.001 * area[other])])
    return Shells(
        corners,
        normals,
        shell,
        first_face,
        area,
        volume,
        lean=volume / np.where(swept > 1e-6 * area * np.sqrt(area), swept, np.inf),
        flatness=flatness,
        is_closed=(border <= 0.02 * edges) & (flatness < 0.01),
        is_patch=(enclosed > 0) & (2 * enclosed >= border),
    )


def _neighbours(triangles: Ids) -> tuple[Ids, Ids, NDArray[np.bool_]]:
    """For each edge of exactly two faces: those faces, and whether they face the same way."""
    start, end = triangles.reshape(-1), triangles[:, [1, 2, 0]].reshape(-1)
    keys = np.minimum(start, end) << 32 | np.maximum(start, end)
    order = np.argsort(keys)  # ties may fall either way: a pair is used the same both ways round
    same = np.concatenate([[False], np.diff(keys[order]) == 0, [False]])
    pairs = np.flatnonzero(same[1:-1] & ~same[:-2] & ~same[2:])
    one, other = order[pairs], order[pairs + 1]
    return one // 3, other // 3, start[one] == end[other]
