"""A mesh prepared for the clip check: points all over it, and the solids that it bounds."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from stepseal.geometry import bvh
from stepseal.geometry.blend import mixed
from stepseal.geometry.topology import diagonal_of, edge_uses, welded
from stepseal.geometry.transforms import Floats, face_areas, lengths
from stepseal.geometry.weld import Ids, unique_rows

_ALONG_DIAGONAL, _MOST_POINTS = 150, 30_000


@dataclass(frozen=True, eq=False)
class Body:
    """Each connected piece is a solid. So are all open pieces together, as patches of one skin."""

    triangles: Ids
    edges: Ids
    pieces: Ids  # of each face
    solids: int
    forest: bvh.Forest  # tree p is piece p; `faces` index `triangles`
    sample_faces: Ids
    sample_corners: Ids
    sample_shares: Floats

    @property
    def positions(self) -> Floats:
        return self.forest.positions

    @cached_property
    def points(self) -> Floats:
        return mixed(self.positions, self.sample_corners, self.sample_shares)

    def moved(self, positions: Floats) -> "Body":
        return replace(self, forest=self.forest.moved(positions))


def body(positions: Floats, triangles: Ids) -> Body:
    mesh = welded(positions, triangles)
    count = int(mesh.pieces.max(initial=-1)) + 1
    # Faces with no area at rest may grow in an animation, so they form a piece too.
    pieces = np.full(len(triangles), count)
    pieces[mesh.faces] = mesh.pieces
    count = int(pieces.max()) + 1
    faces, groups = np.arange(len(triangles)), pieces
    opened = np.unique(mesh.piece_of_vertex[mesh.open_edges])
    if len(opened) > 1:
        patches = np.flatnonzero(np.isin(pieces, opened))
        faces = np.concatenate([faces, patches])
        groups = np.concatenate([pieces, np.full(len(patches), count)])
        count += 1
    forest = bvh.build(positions, triangles[faces], groups)
    forest = forest._replace(faces=faces[forest.faces])
    edges = edge_uses(triangles)[0]
    return Body(triangles, edges, pieces, count, forest, *_samples(positions, triangles, pieces))


def _samples(positions: Floats, triangles: Ids, pieces: Ids) -> tuple[Ids, Ids, Floats]:
    """Faces, their corners and each corner's share, for points about one spacing apart.

    Each face is ruled in rows that run toward its shortest edge, so needles cost little.
    """
    corners = positions[triangles]
    sides = lengths(corners[:, [1, 2, 0]] - corners[:, [2, 0, 1]])  # opposite each corner
    longest, shortest = sides.max(axis=1), sides.min(axis=1)
    spacing = max(
        diagonal_of(corners.reshape(-1, 3)) / _ALONG_DIAGONAL,
        np.sqrt(face_areas(corners).sum() / _MOST_POINTS),
        np.sqrt((longest * shortest).sum() / (30 * _MOST_POINTS)),
        longest.sum() / (30 * _MOST_POINTS + len(triangles)),
        1e-9,
    )
    face, down = _divided(longest / spacing)
    row, across = _divided(down * shortest[face] / spacing)
    face, down = face[row], down[row]
    shares = np.stack([1 - down, down * (1 - across), down * across], axis=1)
    apex_first = np.take_along_axis(triangles, (sides.argmin(axis=1)[:, None] + [0, 1, 2]) % 3, 1)
    cells = np.floor(mixed(positions, apex_first[face], shares) / (spacing / 2))
    kept, _ = unique_rows([cells, pieces[face]])
    return face[kept], apex_first[face[kept]], shares[kept]


def _divided(spans: Floats) -> tuple[Ids, Floats]:
    """Cut each span into steps of at most 1: (which span, how far along from 0 to 1)."""
    steps = np.ceil(spans).astype(np.int64)
    owner = np.repeat(np.arange(len(steps)), steps + 1)
    number = np.arange(len(owner)) - (np.cumsum(steps + 1) - steps - 1)[owner]
    return owner, number / np.maximum(steps, 1)[owner]
