"""A mesh primitive's data, decoded."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from stepseal.geometry.weld import compact
from stepseal.gltf.accessors import dequantise

TRIANGLES, STRIP, FAN = 4, 5, 6


@dataclass(frozen=True, eq=False)
class Primitive:
    """Points and lines have no triangles. Make changed copies with `dataclasses.replace`."""

    attributes: dict[str, NDArray]  # (vertices, components), in their stored types
    triangles: NDArray[np.int64]  # (faces, 3)
    targets: list[dict[str, NDArray[np.float32]]] = field(default_factory=list)
    normalized: frozenset[str] = frozenset()  # integer attributes that stand for 0..1 or -1..1

    @property
    def vertex_count(self) -> int:
        return len(next(iter(self.attributes.values()), ()))

    def floats(self, name: str) -> NDArray[np.float32]:
        return dequantise(self.attributes[name], name in self.normalized)

    def take(self, vertices: NDArray, triangles: NDArray) -> "Primitive":
        """Only these vertices, with triangles that index the new list."""
        return replace(
            self,
            attributes={name: values[vertices] for name, values in self.attributes.items()},
            targets=[{name: moves[vertices] for name, moves in t.items()} for t in self.targets],
            triangles=triangles,
        )

    def with_triangles(self, triangles: NDArray) -> "Primitive":
        """Other triangles on the same vertices, without the vertices that they leave unused."""
        return self.take(*compact(triangles))


def triangulate(indices: NDArray, mode: int) -> NDArray[np.int64]:
    indices = indices.astype(np.int64)
    if mode == TRIANGLES:
        return indices[: len(indices) // 3 * 3].reshape(-1, 3)
    if mode not in (STRIP, FAN) or len(indices) < 3:
        return np.zeros((0, 3), np.int64)
    face = np.arange(len(indices) - 2)
    if mode == STRIP:
        return indices[np.stack([face, face + 1 + face % 2, face + 2 - face % 2], axis=1)]
    return indices[np.stack([face + 1, face + 2, face * 0], axis=1)]
