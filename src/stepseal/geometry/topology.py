"""Edges and connected pieces of welded triangles."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stepseal.geometry.surface import Surface
from stepseal.geometry.transforms import Floats, lengths
from stepseal.geometry.weld import Ids, connected, has_three_corners, weld, weld_ids

SEAM = 1e-6  # of the diagonal: the sides of a seam differ by this much after float32 transforms


@dataclass(frozen=True, eq=False)
class Welded:
    positions: Floats
    triangles: Ids  # without those that welding collapsed
    faces: Ids  # where each was before
    open_edges: Ids  # (edges, 2)
    pieces: Ids  # each face's connected piece
    piece_of_vertex: Ids  # -1 where no face uses it
    diagonal: float


def joined(surfaces: Sequence[Surface]) -> tuple[Floats, Ids, Ids]:
    """Many surfaces as one: positions, triangles, and each face's surface."""
    if not surfaces:
        return np.zeros((0, 3)), np.zeros((0, 3), np.int64), np.zeros(0, np.int64)
    starts = np.cumsum([0, *(len(surface.positions) for surface in surfaces)])
    return (
        np.concatenate([surface.positions for surface in surfaces]),
        np.concatenate([s.triangles + start for s, start in zip(surfaces, starts, strict=False)]),
        np.repeat(np.arange(len(surfaces)), [len(surface.triangles) for surface in surfaces]),
    )


def edge_uses(triangles: NDArray) -> tuple[Ids, Ids]:
    """Each edge once, as (edges, 2), and how many faces share it."""
    start, end = triangles.reshape(-1), triangles[:, [1, 2, 0]].reshape(-1)
    keys = np.minimum(start, end).astype(np.int64) << 32 | np.maximum(start, end)
    keys, uses = np.unique(keys, return_counts=True)
    return np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1), uses


def non_manifold_edges(positions: NDArray, triangles: NDArray) -> int:
    """Edges that more than two faces share, once equal positions are one vertex."""
    _, triangles = weld(positions, triangles)
    return int((edge_uses(triangles[has_three_corners(triangles)])[1] > 2).sum())


def welded(positions: Floats, triangles: Ids) -> Welded:
    """Equal positions become one vertex, and so do all but equal ones along open edges."""
    positions, triangles = weld(positions, triangles)
    diagonal = diagonal_of(positions[np.flatnonzero(np.bincount(triangles.reshape(-1)))])
    faces, rim = _proper_faces_and_rim(triangles)
    border = np.unique(rim)
    first, group = weld_ids(positions[border], SEAM * diagonal)
    if len(first) < len(border):
        merged = np.arange(len(positions))
        merged[border] = border[first[group]]
        triangles = merged[triangles]
        faces, rim = _proper_faces_and_rim(triangles)
    triangles = triangles[faces]
    a, b, c = triangles.T
    _, component = connected(len(positions), np.concatenate([a, a]), np.concatenate([b, c]))
    drawn = np.bincount(component[a], minlength=len(positions)) > 0
    piece = np.where(drawn, np.cumsum(drawn) - 1, -1)[component]
    return Welded(positions, triangles, faces, rim, piece[a], piece, diagonal)


def diagonal_of(points: Floats) -> float:
    if not len(points):
        return 0.0
    return float(lengths(np.array([axis.max() - axis.min() for axis in points.T])))


def _proper_faces_and_rim(triangles: Ids) -> tuple[Ids, Ids]:
    faces = np.flatnonzero(has_three_corners(triangles))
    edges, uses = edge_uses(triangles[faces])
    return faces, edges[uses == 1]
