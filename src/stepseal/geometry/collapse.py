"""Quadric edge collapse over a whole model, with one triangle budget.

A point only ever moves onto a neighbour, so positions, skin weights and morph targets are never
interpolated: every value in the result was in the input.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stepseal.geometry import collapse_queue, quadric, transforms
from stepseal.geometry.collapse_tables import CHANNELS, MAX_FAN, PLACE, Ints, Tables, new_fan
from stepseal.geometry.weld import has_three_corners, unique_rows

WELD_GRID = 2.0**-21  # in diagonals: a few steps of float32


@dataclass(frozen=True, eq=False)
class Patch:
    """Faces of one material. The patches of a `body` are joined where they meet.

    `traits` holds a (vertices, columns) array for each channel, scaled so that a difference of 1
    is as bad as an error of the model's diagonal. PLACE is what decides how a vertex moves:
    vertices that differ in it are never joined. A jump in PAINT is a seam. SHADE is the rest.
    """

    positions: NDArray[np.float64]
    triangles: NDArray[np.int64]
    traits: tuple[NDArray[np.float32], ...] | None = None
    locked: NDArray[np.bool_] | None = None  # vertices that must stay
    spare: NDArray[np.bool_] | None = None  # faces that the budget doesn't count
    body: int = 0
    draws: int = 1


class Collapsed(NamedTuple):
    sources: Ints  # (faces, 3, CHANNELS): the patch's vertex that gives each corner each channel
    faces: NDArray[np.int64]  # which of the patch's faces these were


class Collapser:
    """`reduce` may be called again with a smaller budget, to make a chain of levels.

    No collapse moves the surface by more than `step_limit`, though errors can add up. With
    `strict`, borders stay whole and closed parts stay closed manifolds.
    """

    def __init__(
        self, patches: Sequence[Patch], step_limit: float = np.inf, strict: bool = False
    ) -> None:
        self._vertex_starts = np.cumsum([0, *(len(patch.positions) for patch in patches)])
        self._face_starts = np.cumsum([0, *(len(patch.triangles) for patch in patches)])
        positions, diagonal = _in_diagonals(patches)
        self._mesh, self._faces = _tables(patches, positions, self._vertex_starts)
        self._limit, self._strict, self._fan = step_limit / diagonal, strict, new_fan()
        mesh = self._mesh
        twins = _twins(mesh.corners, len(mesh.points))
        if strict:
            borders = np.flatnonzero(twins < 0)
            mesh.locked[mesh.corners[borders]] = mesh.locked[_ends(mesh.corners)[borders]] = True
        quadric.fill_quadrics(mesh, twins)
        counted = ~_flags([(patch.spare, len(patch.triangles)) for patch in patches])[self._faces]
        draws = np.array([patch.draws for patch in patches], np.int64)
        self._queue = collapse_queue.Queue(
            costs=np.full(2 * max(len(mesh.points), 1), np.inf),
            counted=counted,
            draws=draws,
            totals=np.array([counted.sum(), draws[mesh.patches[counted]].sum()], np.int64),
            touched=np.zeros(2 * MAX_FAN, np.int32),
        )
        collapse_queue.start(mesh, self._fan, self._queue)

    def reduce(self, stored: int, drawn: int | None = None) -> list[Collapsed]:
        """Down to these numbers of faces, or as near as is allowed. One result for each patch.

        Faces with two corners at one point are dropped, and only that can leave a patch empty.
        """
        mesh, budget = self._mesh, (int(stored), int(stored if drawn is None else drawn))
        collapse_queue.collapse_to(
            mesh, self._fan, self._queue, budget, float(self._limit), self._strict
        )
        sources, kept = mesh.sources.reshape(-1, 3, CHANNELS)[mesh.alive], self._faces[mesh.alive]
        cuts = np.searchsorted(kept, self._face_starts)
        return [
            Collapsed(sources[begin:end] - np.int32(vertex), kept[begin:end] - face)
            for begin, end, vertex, face in zip(
                cuts, cuts[1:], self._vertex_starts, self._face_starts, strict=False
            )
        ]


def _in_diagonals(patches: Sequence[Patch]) -> tuple[NDArray[np.float64], float]:
    """Each body about its own middle, where its quadrics lose the fewest digits."""
    boxes: dict[int, tuple[NDArray, NDArray]] = {}
    for patch in patches:
        low, high = boxes.get(patch.body, (patch.positions[0], patch.positions[0]))
        low = np.minimum(low, patch.positions.min(axis=0))
        boxes[patch.body] = low, np.maximum(high, patch.positions.max(axis=0))
    diagonal = max(float(transforms.lengths(high - low)) for low, high in boxes.values()) or 1.0
    centred = [patch.positions - sum(boxes[patch.body]) / 2 for patch in patches]
    return np.concatenate(centred) / diagonal, diagonal


def _flags(given: Sequence[tuple[NDArray[np.bool_] | None, int]]) -> NDArray[np.bool_]:
    return np.concatenate([np.zeros(n, bool) if flags is None else flags for flags, n in given])


def _traits(patches: Sequence[Patch], starts: NDArray) -> tuple[NDArray[np.float32], Ints]:
    """One table for all patches, and the channel of each column."""
    given = [(p.traits, start) for p, start in zip(patches, starts, strict=False) if p.traits]
    widths = [
        max((t[channel].shape[1] for t, _ in given), default=0) for channel in range(CHANNELS)
    ]
    table = np.zeros((starts[-1], sum(widths)), np.float32)
    for traits, start in given:
        for channel, values in enumerate(traits):
            column = sum(widths[:channel])
            table[start : start + len(values), column : column + values.shape[1]] = values
    return table, np.repeat(np.arange(CHANNELS, dtype=np.int32), widths)


def _tables(
    patches: Sequence[Patch], positions: NDArray[np.float64], starts: NDArray
) -> tuple[Tables, NDArray[np.int64]]:
    """Also gives which of the input's faces each row is."""
    numbers = np.arange(len(patches), dtype=np.int32)
    owner = np.repeat(numbers, np.diff(starts))
    traits, channels = _traits(patches, starts)
    body = np.array([patch.body for patch in patches])[owner]
    grid = np.rint(positions / WELD_GRID).astype(np.int32)
    first, point = unique_rows([body, grid, *traits.T[channels == PLACE]])
    canonical = np.empty((len(point), CHANNELS), np.int32)
    for channel in range(CHANNELS):
        leaders, group = unique_rows([owner, point, *traits.T[channels == channel]])
        canonical[:, channel] = leaders[group]

    shifted = zip(patches, starts, strict=False)
    vertices = np.concatenate([(patch.triangles + n).astype(np.int32) for patch, n in shifted])
    corners = point.astype(np.int32)[vertices]
    faces = np.flatnonzero(has_three_corners(corners))
    vertices, corners, points = vertices[faces], corners[faces], positions[first]
    locked = np.zeros(len(points), bool)
    locked[point[_flags([(patch.locked, len(patch.positions)) for patch in patches])]] = True
    a, b, c = corners.T
    facing = transforms.normalised(transforms.cross(points[b] - points[a], points[c] - points[a]))
    patch_of_face = owner[vertices[:, 0]]
    return Tables(
        points=points,
        quadrics=np.zeros((len(points), quadric.WIDTH)),
        locked=locked,
        first=np.full(len(points), -1, np.int32),
        following=np.empty(corners.size, np.int32),
        corners=corners.reshape(-1),
        sources=canonical[vertices.reshape(-1)],
        traits=traits,
        channels=channels,
        alive=np.ones(len(faces), bool),
        facing=np.ascontiguousarray(facing, np.float32),
        patches=patch_of_face,
        patch_faces=np.bincount(patch_of_face, minlength=len(patches)).astype(np.int32),
    ), faces


def _ends(corners: Ints) -> Ints:
    return corners.reshape(-1, 3)[:, [1, 2, 0]].reshape(-1)


def _twins(corners: Ints, points: int) -> Ints:
    """For the edge from each corner, the corner across it; -1 unless just two faces meet there."""
    ends = _ends(corners)
    keys = np.minimum(corners, ends).astype(np.int64) * points + np.maximum(corners, ends)
    order = np.argsort(keys)  # the order within a pair has no effect
    keys = keys[order]
    same = np.concatenate([[False], keys[1:] == keys[:-1], [False]])
    pairs = np.flatnonzero(same[1:-1] & ~same[:-2] & ~same[2:])
    left, right = order[pairs], order[pairs + 1]
    twins = np.full(len(corners), -1, np.int32)
    twins[left], twins[right] = right, left
    return twins
