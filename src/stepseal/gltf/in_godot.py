"""What Godot 4 draws of a model, where that is not what glTF says. Each rule was seen in 4.6."""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from stepseal.geometry import transforms
from stepseal.geometry.surface import CLAMP, REPEAT, Material, Surface, Texture
from stepseal.geometry.transforms import Floats
from stepseal.gltf import limits, materials, scene
from stepseal.gltf.animation import poses
from stepseal.gltf.asset import Asset
from stepseal.gltf.count import count_triangles
from stepseal.gltf.faults import Undecodable, extension, reading

Json = Mapping[str, Any]

_UNFILTERED = (9728, 9984, 9986)  # values of minFilter
_NO_NORMAL = np.array([[0.0, 0.0, 1.0]])  # what a shader reads where a mesh has none


def surfaces(
    asset: Asset, animation: int | None = None, time: float = 0, nodes: Iterable[int] | None = None
) -> list[Surface]:
    if (drawn := count_triangles(asset.document).drawn) > limits.TRIANGLES:
        with reading(asset.bundle.entry, "the scene"):
            raise Undecodable(f"it draws {drawn:,} triangles, over {limits.TRIANGLES:,}")
    pose = poses(asset, animation, np.array([time], float))
    weights = {node: values[0] for node, values in pose.weights.items()}
    return posed_surfaces(asset, pose.world[0], weights, nodes)


def posed_surfaces(
    asset: Asset, world: Floats, weights: Mapping[int, Floats], nodes: Iterable[int] | None = None
) -> list[Surface]:
    plain = asset.once("the meshes, as Godot reads them", lambda: _plain(asset))
    found = scene.posed_surfaces(plain, world, weights, nodes=nodes)
    with reading(asset.bundle.entry, "the materials"):
        return [_dressed(asset, surface, world[surface.node]) for surface in found]


def material(asset: Asset, index: int) -> Material:
    return asset.once(f"materials[{index}], as Godot reads it", lambda: _material(asset, index))


def _plain(asset: Asset) -> Asset:
    """With no default morph weights and no GPU instances. With no materials, UVs are the first."""

    def without(entry: Json, *keys: str) -> dict[str, Any]:
        return {key: value for key, value in entry.items() if key not in keys}

    plain = copy.copy(asset)
    plain.document = asset.document | {
        "nodes": [without(n, "weights", "extensions") for n in asset.document.get("nodes", ())],
        "meshes": [
            without(mesh, "weights")
            | {"primitives": [without(each, "material") for each in mesh["primitives"]]}
            for mesh in asset.document.get("meshes", ())
        ],
    }
    return plain


def _dressed(asset: Asset, surface: Surface, matrix: Floats) -> Surface:
    if surface.normals is None:
        normal = transforms.normalised(transforms.turn(matrix, _NO_NORMAL)).astype(np.float32)
        surface = replace(surface, normals=normal.repeat(len(surface.positions), axis=0))
    index = asset.item("meshes", surface.mesh)["primitives"][surface.primitive].get("material")
    if index is None:
        return surface
    # The colour texture's offset and scale serve every texture, and its rotation is lost.
    slot = materials.colour_slot(asset.item("materials", index)) or {}
    uvs = surface.uvs
    if uvs is not None and (moved := extension(slot, "KHR_texture_transform")):
        uvs = uvs * np.float32(moved.get("scale", 1)) + np.float32(moved.get("offset", 0))
    return replace(surface, uvs=uvs, material=material(asset, index))


def _material(asset: Asset, index: int) -> Material:
    entry = asset.item("materials", index)
    pbr, colour = entry.get("pbrMetallicRoughness"), materials.colour_slot(entry)
    # The colour texture's sampler serves every texture, and only two of its fields are read.
    chosen = asset.item("textures", colour["index"]).get("sampler") if colour else None
    sampler = {} if chosen is None else asset.item("samplers", chosen)
    wrap = REPEAT if sampler.get("wrapT", REPEAT) == REPEAT else CLAMP

    def texture(slot: Json | None) -> Texture | None:
        found = materials.texture(asset, slot["index"]) if slot else None
        return found and Texture(
            found.pixels, (wrap, wrap), sampler.get("minFilter") in _UNFILTERED
        )

    opaque = {k: v for k, v in entry.get("extensions", {}).items() if "transmission" not in k}
    entry = {"emissiveFactor": [float("emissiveTexture" in entry)] * 3, **entry}
    factors = materials.reduced(asset, entry | {"extensions": opaque}, textures=False)
    return replace(
        factors,
        metallic=0.0 if pbr is None else factors.metallic,
        texture=texture(colour),
        emissive_texture=texture(entry.get("emissiveTexture")),
        metal_rough_texture=texture((pbr or {}).get("metallicRoughnessTexture")),
        normal_texture=texture(entry.get("normalTexture")),
        normal_scale=float(entry.get("normalTexture", {}).get("scale", 1)),
        occlusion_texture=texture(entry.get("occlusionTexture")),
    )
