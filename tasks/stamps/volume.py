"""The whole world as built, and where a walker can get to in it."""

import itertools
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from kernels.stamps.density import CELLS, VOXEL
from kernels.stamps.site_plan import HALF_WIDTH
from kernels.stamps.world import TILE, World

Array = np.ndarray
LOW, HIGH = np.array([-HALF_WIDTH, -HALF_WIDTH, -24]), np.array([HALF_WIDTH, HALF_WIDTH, 32])
HEIGHT = 4  # samples of headroom that a walker needs: 2 m


def index(point: Sequence[float] | Array) -> Array:
    """The sample at or just below and before a point. Takes many points too."""
    return np.floor((np.asarray(point) - LOW) / VOXEL).astype(np.int64)


class Volume:
    """`rock` has a sample every half metre, by x, y and z from LOW."""

    def __init__(self, world: World, workers: int = 1) -> None:
        self.layout = world.layout
        spans = (range(int(a // TILE), int(b // TILE)) for a, b in zip(LOW, HIGH, strict=True))
        self.tiles = list(world.build(list(itertools.product(*spans)), workers))
        self.rock = np.empty(index(HIGH), bool)
        corners = index(np.array([tile.key for tile in self.tiles]) * TILE).tolist()
        for tile, (x, y, z) in zip(self.tiles, corners, strict=True):
            own = tile.density[1:-1, 1:-1, 1:-1].T
            self.rock[x : x + CELLS, y : y + CELLS, z : z + CELLS] = own < 0

    @cached_property
    def mesh(self) -> tuple[Array, Array]:
        """Every tile's vertices, unwelded, and the quads that number them."""
        firsts = np.cumsum([0, *(len(tile.vertices) for tile in self.tiles[:-1])])
        quads = [tile.quads + first for tile, first in zip(self.tiles, firsts, strict=True)]
        return np.concatenate([tile.vertices for tile in self.tiles]), np.concatenate(quads)

    @cached_property
    def standing(self) -> Array:
        """Air on rock, with headroom, and with half a metre to each side from the waist up."""
        air = ~self.rock
        wide = air[1:-1, 1:-1] & air[:-2, 1:-1] & air[2:, 1:-1] & air[1:-1, :-2] & air[1:-1, 2:]
        fits = self.rock[1:-1, 1:-1, :-HEIGHT].copy()
        for up in range(HEIGHT):
            room = wide if up >= HEIGHT // 2 else air[1:-1, 1:-1]
            fits &= room[:, :, 1 + up : 1 + up + fits.shape[2]]
        return np.pad(fits, ((1, 1), (1, 1), (1, HEIGHT - 1)))

    def footing(self, point: Sequence[float]) -> tuple[int, int, int] | None:
        """Where to stand on ground that is at this point, to within a sample."""
        x, y, z = index(point).tolist()
        return next(((x, y, k) for k in (z, z + 1, z + 2) if self.standing[x, y, k]), None)

    def walk_from(self, start: tuple[int, int, int]) -> Array:
        """All that is reached by steps of half a metre, climbing or dropping at most as much."""
        unseen = self.standing.flatten()
        along_x, along_y, _ = self.standing.strides
        steps = np.add.outer([along_x, -along_x, along_y, -along_y], [-1, 0, 1]).ravel()
        frontier = np.array([np.ravel_multi_index(start, self.standing.shape)])
        while len(frontier):
            unseen[frontier] = False
            near = np.add.outer(frontier, steps).ravel()
            frontier = np.unique(near[unseen[near]])
        return self.standing & ~unseen.reshape(self.standing.shape)
