"""Built tiles, and their four hashes."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from kernels.stamps import mesher
from kernels.stamps.density import AIR, LIMIT, MIXED, SIDE

Array = np.ndarray
_UNIFORM = [np.broadcast_to(np.float32(value), (SIDE,) * 3) for value in (LIMIT, -LIMIT)]


class Tile(NamedTuple):
    key: tuple[int, int, int]
    kind: int  # AIR, SOLID or MIXED
    candidates: int  # stamps whose bounds meet it
    evaluations: int  # of a stamp at a sample
    density: Array  # float32 by z, y and x
    vertices: Array  # float32 x, y and z, in metres
    payload: Array  # uint16 x, y and z inside the tile, and a material
    quads: Array  # four uint16 vertex numbers


class Batch:
    """One worker's tiles. Workers share nothing that they write."""

    def __init__(self, keys: Array) -> None:
        self.keys = np.ascontiguousarray(keys)
        self.facts = np.empty((len(keys), 3), np.int64)
        self.density = np.empty((len(keys), SIDE, SIDE * SIDE), np.float32)
        self.starts = np.zeros((len(keys) + 1, 2), np.int64)  # each tile's first vertex and quad

    def mesh(self) -> None:
        samples = self.density.reshape(-1, SIDE**3)
        signs = np.empty((len(samples), SIDE * SIDE), np.int32)
        mesher.count_tiles(self.facts, samples, signs, self.starts)
        numbers = np.empty(SIDE**3, np.uint16)
        mesher.mesh_tiles(self.keys, samples, signs, self.starts, numbers, *self.allocate_mesh())

    def allocate_mesh(self) -> tuple[Array, Array, Array]:
        vertices, quads = self.starts[-1]
        self.vertices = np.empty((vertices, 3), np.float32)
        self.payload = np.empty((vertices, 4), np.uint16)
        self.quads = np.empty((quads, 4), np.uint16)
        return self.vertices, self.payload, self.quads

    def tile(self, index: int) -> Tile:
        x, y, z = self.keys[index].tolist()
        kind, candidates, evaluations = self.facts[index].tolist()
        vertices, quads = (slice(*span) for span in self.starts[index : index + 2].T.tolist())
        density = self.density[index] if kind == MIXED else _UNIFORM[kind != AIR]
        mesh = self.vertices[vertices], self.payload[vertices], self.quads[quads]
        return Tile((x, y, z), kind, candidates, evaluations, density.reshape((SIDE,) * 3), *mesh)


class Tiles:
    """In the order in which they were asked for. They were dealt to the batches in turn."""

    def __init__(self, batches: list[Batch]) -> None:
        self.batches = batches

    def __len__(self) -> int:
        return sum(len(batch.keys) for batch in self.batches)

    def __iter__(self) -> Iterator[Tile]:
        for index in range(len(self)):
            place, worker = divmod(index, len(self.batches))
            yield self.batches[worker].tile(place)


def hashes(tiles: Iterable[Tile]) -> dict[str, str]:
    """SHA-256 of the samples, of the surface, of its packed form, and of its connections alone."""
    totals = {name: hashlib.sha256() for name in ("density", "mesh", "payload", "topology")}
    for tile in tiles:
        header = np.array([*tile.key, tile.kind, len(tile.vertices), len(tile.quads)], "<i8")
        parts = {
            "density": [tile.density] if tile.kind == MIXED else [],
            "mesh": [tile.vertices, tile.quads],
            "payload": [tile.payload, tile.quads],
            "topology": [tile.quads],
        }
        for name, arrays in parts.items():
            for array in (header, *arrays):
                totals[name].update(array.tobytes())
    return {name: total.hexdigest() for name, total in totals.items()}
