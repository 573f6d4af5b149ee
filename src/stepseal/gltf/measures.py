"""What a class's `limits` are held against. Each extreme comes with the name of what has it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stepseal.geometry.surface import Surface
from stepseal.geometry.topology import joined, non_manifold_edges
from stepseal.geometry.transforms import face_areas
from stepseal.gltf import materials
from stepseal.gltf.asset import Asset
from stepseal.gltf.faults import Undecodable, reading
from stepseal.gltf.images import image_size
from stepseal.gltf.references import decode_uri, is_data_uri
from stepseal.gltf.scene import surfaces

# This share of the textured area is forgiven at each end: every unwrap has a few slivers.
DENSITY_OUTLIERS = 0.01


class Extreme(NamedTuple):
    value: float
    place: str


Range = tuple[Extreme, Extreme]


def mesh_name(asset: Asset, mesh: int) -> str:
    return f"mesh {asset.item('meshes', mesh).get('name') or mesh}"


def image_name(asset: Asset, index: int) -> str:
    image = asset.item("images", index)
    uri = image.get("uri", "data:")
    return f"image {image.get('name') or index}" if is_data_uri(uri) else decode_uri(uri)


def image_sizes(asset: Asset) -> list[tuple[str, int, int]]:
    with reading(asset.bundle.entry, "the images"):
        images = range(len(asset.document.get("images", ())))
        return [(image_name(asset, index), *image_size(asset, index)) for index in images]


def texture_memory(asset: Asset) -> int:
    """Bytes of all its images decoded to RGBA, without mipmaps or the engine's compression."""
    return sum(4 * width * height for _, width, height in image_sizes(asset))


def non_manifold_counts(asset: Asset) -> list[Extreme]:
    """By mesh, since two meshes that happen to meet along an edge are no fault."""
    meshes = defaultdict(list)
    for (mesh, _), primitive in asset.primitives().items():
        if len(primitive.triangles) and "POSITION" in primitive.attributes:
            if primitive.vertex_count > primitive.triangles.size:
                primitive = primitive.with_triangles(primitive.triangles)
            positions = primitive.floats("POSITION").astype(np.float64)
            meshes[mesh].append(Surface(positions, primitive.triangles))
    return [
        Extreme(non_manifold_edges(*joined(parts)[:2]), mesh_name(asset, mesh))
        for mesh, parts in meshes.items()
    ]


def uv_range(asset: Asset) -> Range | None:
    with reading(asset.bundle.entry, "the texture coordinates"):
        ends = list(_uv_ends(asset))
    return (min(ends), max(ends)) if ends else None


def _uv_ends(asset: Asset) -> Iterator[Extreme]:
    """Each set as its textures see it, after their transforms; as stored if none uses it."""
    for (mesh, index), primitive in asset.primitives().items():
        material = asset.item("meshes", mesh)["primitives"][index].get("material")
        entry = {} if material is None else asset.item("materials", material)
        slots = list(materials.texture_slots(entry))
        for name in sorted(primitive.attributes):
            if not name.startswith("TEXCOORD_"):
                continue
            users = [slot for slot in slots if materials.uv_set(slot) == name]
            for slot in users or [{}]:
                uvs = materials.transformed_uvs(primitive.floats(name), slot)
                for value in (uvs.min(), uvs.max()):
                    if not np.isfinite(value):
                        raise Undecodable(f"{name} of {mesh_name(asset, mesh)} is not a number")
                    yield Extreme(float(value), f"{name} of {mesh_name(asset, mesh)}")


def texel_density(asset: Asset) -> Range | None:
    """Pixels a metre of each drawn face's colour texture; None if no face has one."""
    densities, areas, parts = [], [], []
    for surface in surfaces(asset, textures=False):
        with reading(asset.bundle.entry, f"the texture of {surface.part}"):
            if surface.uvs is None or not (pixels := _colour_pixels(asset, surface)):
                continue
            area = face_areas(surface.positions[surface.triangles])
            a, b, c = surface.uvs.astype(np.float64)[surface.triangles[area > 0].T]
            mapped = np.abs((b - a)[:, 0] * (c - a)[:, 1] - (b - a)[:, 1] * (c - a)[:, 0]) / 2
            densities.append(np.sqrt(mapped * pixels / area[area > 0]))
            areas.append(area[area > 0])
            parts.append(surface.part)
    if not any(map(len, areas)):
        return None
    density, owner_ends = np.concatenate(densities), np.cumsum([len(area) for area in areas])
    order = np.argsort(density, kind="stable")
    covered = np.cumsum(np.concatenate(areas)[order])

    def at(share: float) -> Extreme:
        face = order[np.searchsorted(covered, share * covered[-1])]
        return Extreme(float(density[face]), parts[np.searchsorted(owner_ends, face, "right")])

    return at(DENSITY_OUTLIERS), at(1 - DENSITY_OUTLIERS)


def _colour_pixels(asset: Asset, surface: Surface) -> int:
    material = asset.item("meshes", surface.mesh)["primitives"][surface.primitive].get("material")
    slot = None if material is None else materials.main_slot(asset.item("materials", material))
    images = materials.texture_images(asset.item("textures", slot["index"])) if slot else []
    width, height = image_size(asset, images[0]) if images else (0, 0)
    return width * height
