"""Faces that lie inside closed, opaque shells.

Where a closed shell winds round a point, every line from outside enters by more of its faces than
it leaves by, so a front face hides the point. The first face that such a line meets is inside
nothing and therefore stays: all buried faces can go at once, even those of the shells themselves.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stepseal.geometry import bvh
from stepseal.geometry.buried_kernels import mark_buried, new_scratch, new_shells
from stepseal.geometry.surface import Surface
from stepseal.geometry.topology import diagonal_of, joined
from stepseal.geometry.transforms import Floats, cross, inner, normalised
from stepseal.geometry.weld import Ids, connected, has_three_corners, unique_rows, weld_ids

Flags = NDArray[np.bool_]

# In diagonals of the model.
DEPTH = 1e-4  # how far inside a face must be, so that no depth buffer lets it show
CONTACT = 1e-6  # a gap this small is rounding: the two faces touch
WELD = 1e-7


class Part(NamedTuple):
    surface: Surface
    frames: Ids  # for each face; only equal ones move together, and a negative one with nothing
    opaque: bool
    two_sided: bool


def buried_faces(parts: Sequence[Part]) -> list[Flags]:
    """Each part's buried faces. The parts of one node can close a shell together."""
    if not parts:
        return []
    positions, triangles, owner = joined([part.surface for part in parts])
    frames = np.concatenate([part.frames for part in parts])
    opaque = np.array([part.opaque for part in parts])[owner]
    two_sided = np.array([part.two_sided for part in parts])[owner]
    nodes = np.array([part.surface.node for part in parts])[owner]
    diagonal = diagonal_of(positions)

    shells = _closed_shells(positions, triangles, [nodes, frames, opaque], WELD * diagonal)
    volumes = _volumes(positions, triangles, shells)
    walls = np.flatnonzero((volumes > 0) & opaque & (frames >= 0))
    asked = np.flatnonzero(np.isin(frames, frames[walls]))
    buried = np.zeros(len(triangles), bool)
    if len(walls) and (shells[asked] != shells[walls[0]]).any():
        numbers, groups = np.unique(frames[walls], return_inverse=True)
        trees = bvh.build(positions, triangles[walls], groups)
        solids = new_shells(trees, shells[walls][trees.faces], DEPTH * diagonal)
        probes = _probes(positions[triangles[asked]], two_sided[asked], diagonal)
        roots, found = np.searchsorted(numbers, frames[asked]), np.zeros(len(asked), bool)
        mark_buried(solids, probes, roots, shells[asked], new_scratch(shells.max() + 1), found)
        buried[asked] = found
        _spare_rooms(buried, positions, triangles, np.where(volumes < 0, shells, -1), diagonal)
    return np.split(buried, np.cumsum([len(part.frames) for part in parts])[:-1])


def _closed_shells(positions: Floats, triangles: Ids, kinds: list[NDArray], gap: float) -> Ids:
    """Each face's shell, or -1 if that isn't closed. Only faces of equal kinds are joined.

    A shell is closed when each of its edges is walked as often one way as the other.
    """
    _, kind = unique_rows(kinds)
    _, spot = weld_ids(positions, gap)
    first, welded = unique_rows([spot[triangles].reshape(-1), np.repeat(kind, 3)])
    faces = welded.reshape(-1, 3)
    a, b, c = faces.T
    _, component = connected(len(first), np.concatenate([a, a]), np.concatenate([b, c]))
    proper = faces[has_three_corners(faces)]
    start, end = proper.reshape(-1), proper[:, [1, 2, 0]].reshape(-1)
    leaders, edge = unique_rows([np.minimum(start, end), np.maximum(start, end)])
    unbalanced = np.bincount(edge, np.sign(end - start)) != 0
    return np.where(np.isin(component[a], component[start[leaders[unbalanced]]]), -1, component[a])


def _volumes(positions: Floats, triangles: Ids, shells: Ids) -> Floats:
    """For each face the signed volume of its shell: 0 if open or flat, negative if inside out."""
    first, shell = unique_rows([shells])
    origins = positions[triangles[first, 0]][shell]
    a, b, c = (positions[corner] - origins for corner in triangles.T)
    volumes = np.bincount(shell, inner(a, cross(b, c)))
    spans = np.zeros(len(first))
    np.maximum.at(spans, shell, inner(a, a))
    volumes[np.abs(volumes) <= CONTACT * spans * np.sqrt(spans)] = 0
    return np.where(shells >= 0, volumes[shell], 0.0)


def _probes(corners: Floats, two_sided: Flags, diagonal: float) -> Floats:
    """What must be inside a shell. For a one-sided face that is the space just in front of it.

    So a face that lies against a shell, looking in, is buried, and one that looks out is not.
    """
    normals = normalised(cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    corners += (normals * ((DEPTH + CONTACT) * diagonal) * ~two_sided[:, None])[:, None]
    return corners


def _spare_rooms(
    buried: Flags, positions: Floats, triangles: Ids, rooms: Ids, diagonal: float
) -> None:
    """An inside-out shell is made to be seen from within, so all that its box touches stays."""
    walls, faces = np.flatnonzero(rooms >= 0), np.flatnonzero(buried)
    numbers, room = np.unique(rooms[walls], return_inverse=True)
    lows, highs = np.full((len(numbers), 3), np.inf), np.full((len(numbers), 3), -np.inf)
    np.minimum.at(lows, room, positions[triangles[walls]].min(axis=1) - DEPTH * diagonal)
    np.maximum.at(highs, room, positions[triangles[walls]].max(axis=1) + DEPTH * diagonal)
    corners = positions[triangles[faces]]
    least, most = corners.min(axis=1), corners.max(axis=1)
    for low, high in zip(lows, highs, strict=True):
        buried[faces[((most >= low) & (least <= high)).all(axis=1)]] = False
