"""Finding vertices that are the same. Groups are always numbered in order of first appearance."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]

_MIX = np.uint64(0x9E3779B97F4A7C15)


def unique_rows(columns: Sequence[NDArray]) -> tuple[Ids, Ids]:
    """Group the rows that are equal in every array: (each group's first row, each row's group)."""
    if len(columns[0]) == 0:
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    words = [word for array in columns for word in _words(array)]
    hashed = np.zeros(len(words[0]), np.uint64)
    for word in words:
        hashed ^= word
        hashed *= _MIX
        hashed ^= hashed >> np.uint64(29)
    leaders = _first_equal(hashed)
    if not all(np.array_equal(word, word[leaders]) for word in words):  # a hash collision
        leaders = _first_equal(np.unique(np.stack(words, 1), axis=0, return_inverse=True)[1])
    return _numbered(leaders)


def weld_ids(positions: NDArray, tolerance: float = 0.0) -> tuple[Ids, Ids]:
    """As `unique_rows`, also joining points that are within `tolerance` on every axis.

    Points up to four tolerances apart may be joined too.
    """
    first, group = unique_rows([positions])
    if tolerance <= 0 or len(first) == 0:
        return first, group
    # Two close points share a cell in at least one of four grids shifted along the diagonal.
    cells = positions[first].astype(np.float64) / (4 * tolerance)
    mates = []
    for shift in (0.0, 0.25, 0.5, 0.75):
        leaders, cell = unique_rows([np.floor(cells + shift)])
        mates.append(leaders[cell])
    own = np.tile(np.arange(len(first)), 4)
    leaders, joined = connected(len(first), own, np.concatenate(mates))
    return first[leaders], joined[group]


def weld(positions: NDArray, triangles: NDArray, tolerance: float = 0.0) -> tuple[NDArray, Ids]:
    """Positions without repeats, and the same faces, in the same order, on them."""
    first, group = weld_ids(positions, tolerance)
    return positions[first], group[triangles]


def has_three_corners(triangles: NDArray) -> NDArray[np.bool_]:
    a, b, c = triangles.T
    return (a != b) & (b != c) & (c != a)


def compact(indices: NDArray) -> tuple[Ids, Ids]:
    """(The vertices in use, in order of first use; the indices renumbered to match)."""
    flat = indices.reshape(-1)
    first, group = _numbered(_first_equal(flat))
    return flat[first].astype(np.int64), group.reshape(indices.shape)


def connected(count: int, left: NDArray, right: NDArray) -> tuple[Ids, Ids]:
    """Components of a graph: (each one's lowest member, each member's component)."""
    root = np.arange(count)
    while True:
        left, right = root[left], root[right]
        apart = left != right
        if not apart.any():
            return _numbered(root)
        left, right = left[apart], right[apart]
        np.minimum.at(root, np.maximum(left, right), np.minimum(left, right))
        while not np.array_equal(higher := root[root], root):
            root = higher


def _words(array: NDArray) -> list[NDArray]:
    if array.dtype.kind == "f":
        array = array + array.dtype.type(0)  # so that -0 equals 0
    rows = np.ascontiguousarray(array).reshape(len(array), -1)
    return list(rows.view(f"u{array.itemsize}").T)


def _first_equal(keys: NDArray) -> Ids:
    """For each key, where it first appears. The order that the sort gives ties has no effect."""
    keys = keys.reshape(-1)
    if len(keys) == 0:
        return np.zeros(0, np.int64)
    order = np.argsort(keys)
    ordered = keys[order]
    starts = np.concatenate([[True], ordered[1:] != ordered[:-1]])
    leaders = np.empty(len(keys), np.int64)
    leaders[order] = np.minimum.reduceat(order, np.flatnonzero(starts))[np.cumsum(starts) - 1]
    return leaders


def _numbered(leaders: Ids) -> tuple[Ids, Ids]:
    leads = leaders == np.arange(len(leaders))
    return np.flatnonzero(leads), (np.cumsum(leads) - 1)[leaders]
