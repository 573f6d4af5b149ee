"""A layout made ready for the kernel, and the building of its tiles on any number of threads."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from kernels.stamps import density
from kernels.stamps.records import KINDS, METRE, Box, Error, Layout, Refused, Stamp, check_integer
from kernels.stamps.tiles import Batch, Tiles

TILE = density.CELLS * density.VOXEL  # metres
MAX_KEY, MAX_TILES, MAX_RADIUS, MAX_WORKERS = 1024, 4096, 7, 64


class World:
    """Building changes nothing in it, so any number of threads may build at once."""

    def __init__(self, layout: Layout) -> None:
        if not isinstance(layout, Layout):
            raise Refused(Error.KIND, "a world is made from a Layout; see `resolve`")
        self.layout = layout
        # Carves go first, or a chamber would remove the dais that stands in it.
        ordered = sorted(layout.stamps, key=lambda stamp: not stamp.carves)
        self.stamps = np.array([_row(stamp) for stamp in ordered], np.float64).reshape(-1, 12)
        leaves = [(self.bounds(stamp), number) for number, stamp in enumerate(ordered)]
        self.tree = np.array(_subtree(leaves, 0) if leaves else [], np.int64).reshape(-1, 8)

    def bounds(self, stamp: Stamp) -> Box:
        return stamp.bounds

    def build(self, keys: Any, workers: int = 1) -> Tiles:
        """A key is a tile's lowest corner, counted in tiles along x, y and z."""
        check_integer("workers", workers, 1, MAX_WORKERS, Error.VIEW)
        checked = _checked_keys(keys)
        first, *rest = (checked[worker::workers] for worker in range(workers))
        with ThreadPoolExecutor(workers) as pool:
            others = pool.map(self.build_share, rest)
            return Tiles([self.build_share(first), *others])

    def sample(self, batch: Batch) -> None:
        scratch = np.empty(density.SCRATCH_SIZE)
        found = np.empty(len(self.stamps), np.int64)
        scene = self.layout.seed, self.stamps, self.tree
        density.sample_tiles(*scene, batch.keys, scratch, found, batch.density, batch.facts)

    def build_share(self, keys: np.ndarray) -> Batch:
        batch = Batch(keys)
        self.sample(batch)
        batch.mesh()
        return batch


def view(camera: Any, radius: int = 3) -> list[tuple[int, ...]]:
    """The keys of the camera's tile and of `radius` more each way. The camera is in metres."""
    check_integer("the radius", radius, 0, MAX_RADIUS, Error.VIEW)
    try:
        x, y, z = (int(part // TILE) for part in camera)
    except (TypeError, ValueError, OverflowError):
        raise Refused(Error.VIEW, f"a camera is three finite numbers, not {camera!r}") from None
    return list(itertools.product(*(range(n - radius, n + radius + 1) for n in (x, y, z))))


def _checked_keys(keys: Any) -> np.ndarray:
    try:
        array = np.asarray(keys)
    except ValueError:
        array = np.empty(())
    if array.shape == (0,):
        return np.empty((0, 3), np.int64)
    whole = array.dtype.kind in "iu" and array.shape[1:] == (3,)
    if not whole or ((array < -MAX_KEY) | (array > MAX_KEY)).any():
        raise Refused(Error.VIEW, f"a tile's key is three integers from {-MAX_KEY} to {MAX_KEY}")
    check_integer("the number of tiles", len(array), 0, MAX_TILES, Error.VIEW)
    return array.astype(np.int64)


def _row(stamp: Stamp) -> list[float]:
    lengths = *stamp.position, *stamp.half_extents, stamp.smoothing, stamp.amplitude
    metres = (length / METRE for length in (*lengths, stamp.wavelength))
    return [KINDS.index(stamp.kind), stamp.yaw, stamp.seed, *metres]


def _subtree(leaves: list[tuple[Box, int]], start: int) -> list[list[int]]:
    """A bounding volume hierarchy, depth first, split at the median of its longest axis."""
    low = [min(box.low[axis] for box, _ in leaves) for axis in range(3)]
    high = [max(box.high[axis] for box, _ in leaves) for axis in range(3)]
    if len(leaves) == 1:
        return [[*low, *high, start + 1, leaves[0][1]]]
    axis = max(range(3), key=lambda axis: high[axis] - low[axis])
    leaves = sorted(leaves, key=lambda leaf: leaf[0].low[axis] + leaf[0].high[axis])
    rows = _subtree(leaves[: len(leaves) // 2], start + 1)
    rows += _subtree(leaves[len(leaves) // 2 :], start + 1 + len(rows))
    return [[*low, *high, start + 1 + len(rows), -1], *rows]
