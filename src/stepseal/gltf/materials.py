"""glTF materials, reduced to factors and colour textures. `in_godot` has what sheets draw."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stepseal.geometry.surface import REPEAT, Material, Texture
from stepseal.geometry.transforms import sine_and_cosine
from stepseal.gltf.asset import Asset
from stepseal.gltf.faults import extension
from stepseal.gltf.images import image_pixels

Json = Mapping[str, Any]

_NEAREST = 9728
_GLOSS = "KHR_materials_pbrSpecularGlossiness"
_SEE_THROUGH = {
    "KHR_materials_transmission": "transmissionFactor",
    "KHR_materials_diffuse_transmission": "diffuseTransmissionFactor",
}


def material(asset: Asset, index: int | None, textures: bool = True) -> Material:
    if index is None:
        return Material()
    what = f"materials[{index}]" if textures else f"the factors of materials[{index}]"
    return asset.once(what, lambda: reduced(asset, asset.item("materials", index), textures))


def main_slot(entry: Json) -> Json | None:
    """The texture slot whose coordinates a surface carries."""
    return colour_slot(entry) or entry.get("emissiveTexture")


def texture_slots(entry: Any) -> Iterator[dict[str, Any]]:
    """Every texture slot of a material, in its extensions too."""
    for key, value in entry.items():
        if key != "extras" and isinstance(value, dict):
            if key.endswith("Texture") and "index" in value:
                yield value
            else:
                yield from texture_slots(value)


def texture_images(texture: Json) -> list[int]:
    """The images that a texture may use, its plain fallback first."""
    holders = (texture, *texture.get("extensions", {}).values())
    return [int(holder["source"]) for holder in holders if "source" in holder]


def uv_set(slot: Json | None) -> str:
    slot = slot or {}
    chosen = {**slot, **(extension(slot, "KHR_texture_transform") or {})}
    return f"TEXCOORD_{int(chosen.get('texCoord', 0))}"


def transformed_uvs(uvs: NDArray, slot: Json | None) -> NDArray[np.float32]:
    transform = extension(slot or {}, "KHR_texture_transform")
    if not transform:
        return uvs.astype(np.float32, copy=False)
    u, v = (uvs * np.array(transform.get("scale", (1, 1)), float)).T
    sine, cosine = sine_and_cosine(transform.get("rotation", 0))
    turned = np.stack([cosine * u + sine * v, cosine * v - sine * u], axis=1)
    return (turned + np.array(transform.get("offset", (0, 0)), float)).astype(np.float32)


def colour_slot(entry: Json) -> Json | None:
    if (gloss := extension(entry, _GLOSS)) is not None:
        return gloss.get("diffuseTexture")
    return entry.get("pbrMetallicRoughness", {}).get("baseColorTexture")


def reduced(asset: Asset, entry: Json, textures: bool) -> Material:
    def in_slot(slot: Json | None) -> Texture | None:
        return texture(asset, slot["index"]) if slot and textures else None

    pbr = entry.get("pbrMetallicRoughness", {})
    colour = pbr.get("baseColorFactor", (1, 1, 1, 1))
    metallic, roughness = pbr.get("metallicFactor", 1), pbr.get("roughnessFactor", 1)
    if (gloss := extension(entry, _GLOSS)) is not None:
        colour = gloss.get("diffuseFactor", (1, 1, 1, 1))
        metallic, roughness = 0, 1 - gloss.get("glossinessFactor", 1)
    elif packed := in_slot(pbr.get("metallicRoughnessTexture")):
        sample = packed.pixels[::8, ::8].reshape(-1, 4)
        _, rough, metal, _ = sample.sum(axis=0, dtype=np.int64) / (255 * len(sample))
        metallic, roughness = metallic * metal, roughness * rough

    red, green, blue, alpha = map(float, colour)
    mode = entry.get("alphaMode", "OPAQUE")
    if clear := max((extension(entry, name) or {}).get(k, 0) for name, k in _SEE_THROUGH.items()):
        # Wholly clear glass must still show on a sheet.
        alpha, mode = (1.0 if mode == "OPAQUE" else alpha) * (1 - 0.7 * clear), "BLEND"
    boost = extension(entry, "KHR_materials_emissive_strength") or {}
    glow = [float(c * boost.get("emissiveStrength", 1)) for c in entry.get("emissiveFactor", ())]
    return Material(
        colour=(red, green, blue, alpha),
        texture=in_slot(colour_slot(entry)),
        emissive=(glow[0], glow[1], glow[2]) if glow else (0.0, 0.0, 0.0),
        emissive_texture=in_slot(entry.get("emissiveTexture")),
        metallic=float(metallic),
        roughness=float(roughness),
        alpha_mode=mode if mode in ("MASK", "BLEND") else "OPAQUE",
        alpha_cutoff=float(entry.get("alphaCutoff", 0.5)),
        double_sided=bool(entry.get("doubleSided")),
        unlit=extension(entry, "KHR_materials_unlit") is not None,
    )


def texture(asset: Asset, index: int) -> Texture | None:
    def decode() -> Texture | None:
        entry = asset.item("textures", index)
        sampler = asset.item("samplers", entry["sampler"]) if "sampler" in entry else {}
        wrap = int(sampler.get("wrapS", REPEAT)), int(sampler.get("wrapT", REPEAT))
        for image in texture_images(entry):
            if (pixels := image_pixels(asset, image)) is not None:
                return Texture(pixels, wrap, sampler.get("magFilter") == _NEAREST)
        return None

    return asset.once(f"textures[{index}]", decode)
