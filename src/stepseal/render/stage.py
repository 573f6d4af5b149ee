"""Surfaces packed into the flat arrays that the kernels read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stepseal.geometry.surface import Material, Surface, Texture
from stepseal.render.figure import figure

Points = NDArray[np.float64]
Box = tuple[Any, Any]  # the low and the high corner

# Columns of Mesh.vertices.
NORMAL, UV, TINT = 0, 3, 5
# Columns of Mesh.materials. The first five have three factors each, which a texture multiplies.
COLOUR, GLOW, FINISH, BUMP, OCCLUSION = range(0, 15, 3)
ROUGH, METAL = FINISH + 1, FINISH + 2
UNLIT, BUMP_SCALE, ALPHA, MODE, CUTOFF, TWO_SIDED, FINEST, MAPS = range(15, 23)
SLOTS = 5  # the number of those textures; their indices start at MAPS
OPAQUE, MASK, BLEND = 0, 1, 2
_MODES = {"OPAQUE": OPAQUE, "MASK": MASK, "BLEND": BLEND}
_LARGEST = 1e30  # products of three coordinates must stay finite


class Mesh(NamedTuple):
    vertices: NDArray[np.float32]  # a zero normal means flat
    faces: NDArray[np.int32]  # three vertices and a material
    materials: NDArray[np.float64]
    textures: NDArray[np.int64]  # first texel, width, height, wrap u and v, nearest, fineness
    texels: NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Stage:
    """A model moved to the stage, whose ground is y = 0. In each array the figure follows it."""

    positions: Points
    mesh: Mesh
    vertex_count: int  # the model's own, like the next two
    face_count: int
    size: Points
    origin: Points  # where the stage's origin is in the model's space

    @property
    def points(self) -> Points:
        """The model's vertices; the origin alone if it has none."""
        return self.positions[: self.vertex_count] if self.vertex_count else np.zeros((1, 3))

    @property
    def blends(self) -> bool:
        return bool((self.mesh.materials[:, MODE] == BLEND).any())

    @cached_property
    def bounds(self) -> tuple[Points, Points]:
        return extent(self.points)

    @cached_property
    def tangents(self) -> NDArray[np.float32]:
        """[(right, up), xyz, face]: the ways that a normal map's red and green point."""
        corners = self.mesh.faces[:, :3].T
        a, b, c = self.positions[corners]
        at_a, at_b, at_c = self.mesh.vertices[:, UV:TINT][corners].astype(np.float64)
        (u1, v1), (u2, v2), p, q = (at_b - at_a).T, (at_c - at_a).T, (b - a).T, (c - a).T
        ways = np.array([p * v2 - q * v1, p * u2 - q * u1]) * np.sign(u1 * v2 - u2 * v1)
        return (ways / np.maximum(np.abs(ways).max(axis=1, keepdims=True), 1e-300)).astype("f4")

    def about(self, origin: Points) -> "Stage":
        positions = self.positions.copy()
        positions[: self.vertex_count] += self.origin - origin
        return replace(self, positions=positions, origin=origin)


def extent(points: Points) -> tuple[Points, Points]:
    # Column by column is several times faster than reducing along the first axis.
    columns = points.T
    return np.array([c.min() for c in columns]), np.array([c.max() for c in columns])


def prepare(surfaces: Sequence[Surface], origin: Points | None = None) -> Stage:
    """Pack once to draw many views. `origin` defaults to the middle of the model's base."""
    parts = [*surfaces, *figure()]
    positions, mesh = _pack(parts)
    vertex_count = len(positions) - sum(len(part.positions) for part in figure())
    face_count = len(mesh.faces) - sum(len(part.triangles) for part in figure())
    own = positions[:vertex_count]
    if face_count:
        _gather_strays(own, mesh.faces[:face_count])
    else:
        own[:] = 0
    low, high = extent(own) if face_count else (np.zeros(3), np.zeros(3))
    if origin is None:
        origin = np.array([(low[0] + high[0]) / 2, low[1], (low[2] + high[2]) / 2])
    own -= origin
    return Stage(positions, mesh, vertex_count, face_count, high - low, origin)


def _gather_strays(positions: Points, faces: NDArray[np.int32]) -> None:
    """Keep unused and non-finite vertices, and the latter's faces, out of the picture."""
    sound = np.abs(positions) < _LARGEST
    if not sound.all():
        faces[~sound[faces[:, :3]].all(axis=(1, 2)), :3] = -1
    used = np.zeros(len(positions) + 1, bool)
    used[faces[:, :3]] = True
    if not used[:-1].all():
        positions[~used[:-1]] = positions[used.argmax()] if used[:-1].any() else 0
        np.maximum(faces, 0, out=faces)


def _pack(parts: Sequence[Surface]) -> tuple[Points, Mesh]:
    positions = np.concatenate([part.positions for part in parts], dtype=np.float64)
    vertices = np.zeros((len(positions), 9), np.float32)
    faces = np.empty((sum(len(part.triangles) for part in parts), 4), np.int32)
    materials: dict[Material, int] = {}
    vertex = face = 0
    for part in parts:
        rows = vertices[vertex : vertex + len(part.positions)]
        if part.normals is not None:
            rows[:, NORMAL:UV] = part.normals
        if part.uvs is not None:
            rows[:, UV:TINT] = part.uvs
        rows[:, TINT:] = 1 if part.colours is None else part.colours
        corners = faces[face : face + len(part.triangles)]
        corners[:, :3] = part.triangles + vertex
        corners[:, 3] = materials.setdefault(part.material, len(materials))
        if len(corners) and not 0 <= part.triangles.min() <= part.triangles.max() < len(rows):
            raise ValueError(f"a triangle of {part.part!r} names a vertex that it doesn't have")
        vertex, face = vertex + len(rows), face + len(corners)
    textures: dict[Texture, int] = {}
    table = np.array([_material_row(material, textures) for material in materials], np.float64)
    return positions, Mesh(vertices, faces, np.nan_to_num(table), *_pack_textures(tuple(textures)))


def _material_row(material: Material, textures: dict[Texture, int]) -> list[float]:
    maps = (
        material.texture,
        material.emissive_texture,
        material.metal_rough_texture,
        material.normal_texture,
        material.occlusion_texture,
    )
    return [
        *material.colour[:3],
        *material.emissive,
        *(1, material.roughness, material.metallic),
        *(1, 1, 1) * 2,
        material.unlit,
        material.normal_scale if material.normal_texture else 0,
        material.colour[3],
        _MODES[material.alpha_mode],
        material.alpha_cutoff,
        material.double_sided,
        max((_fineness(texture) for texture in maps if texture), default=0),
        *(textures.setdefault(texture, len(textures)) if texture else -1 for texture in maps),
    ]


def _fineness(texture: Texture) -> int:
    """Texels a side. Unfiltered texels have edges, which need smoothing at any size."""
    return 1 << 30 if texture.nearest else max(texture.pixels.shape[:2])


@lru_cache(maxsize=1)  # every pose of a model has the same ones
def _pack_textures(textures: tuple[Texture, ...]) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
    table = np.zeros((len(textures), 7), np.int64)
    images = [np.zeros((0, 4), np.uint8)]
    starts: dict[int, int] = {}  # one image may serve several samplers
    total = 0
    for row, texture in zip(table, textures, strict=True):
        height, width = texture.pixels.shape[:2]
        if id(texture.pixels) not in starts:
            starts[id(texture.pixels)] = total
            images.append(texture.pixels.reshape(-1, 4))
            total += width * height
        row[:] = starts[id(texture.pixels)], width, height, *texture.wrap, texture.nearest, 0
        row[-1] = _fineness(texture)
    return table, np.concatenate(images)
