"""What Godot calls a model's images, and which of them its materials use."""

import posixpath
import re
from collections.abc import Iterable, Mapping
from typing import Any

from stepseal.gltf.references import decode_uri, is_data_uri

Document = Mapping[str, Any]

_EXTENSIONS = {"image/png": ".png", "image/jpeg": ".jpg", "image/webp": ".webp"}
_OTHER_SOURCES = ("EXT_texture_webp", "KHR_texture_basisu")


def image_names(document: Document) -> list[str]:
    """For each image: the name of its file, or the one that Godot gives an embedded image."""
    return [
        name if is_embedded(image) else posixpath.basename(decode_uri(image["uri"]))
        for name, image in zip(inner_names(document), document.get("images", ()), strict=True)
    ]


def inner_names(document: Document) -> list[str]:
    """Also those of referenced images: Godot embeds one that it can't import as a file."""
    names, used = [], set()
    for index, image in enumerate(document.get("images", ())):
        name = _basename(re.split(r"[/\\]", image.get("name", ""))[-1])
        name = re.sub(r'[:/\\?*"|%<>]', "_", name.strip()) or str(index)
        while name in used:
            name += f"_{index}"
        used.add(name)
        names.append(name)
    return names


def is_embedded(image: Document) -> bool:
    return "uri" not in image or is_data_uri(image["uri"])


def extraction_prefix(path: str) -> str:
    """It loses one dotted part more than the extension, so Rock.001.glb gives Rock_."""
    return _basename(_basename(posixpath.basename(path))) + "_"


def extracted_names(document: Document, path: str) -> dict[int, str]:
    """The file that Godot writes beside the model at `path`, for each embedded image."""
    names, prefix, files = image_names(document), extraction_prefix(path), {}
    for index, image in enumerate(document.get("images", ())):
        if is_embedded(image):
            kind = image.get("mimeType") or image.get("uri", "")[5:40].partition(";")[0]
            files[index] = prefix + names[index] + _EXTENSIONS.get(kind, ".png")
    return files


def used_images(document: Document, materials: Iterable[int]) -> set[int]:
    """Those in the slots that Godot's importer fills."""
    used = set()
    for index in materials:
        material = document["materials"][index]
        glossy = material.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness")
        surface = material.get("pbrMetallicRoughness", {}) if glossy is None else glossy
        slots = [
            surface.get(f"{slot}Texture") for slot in ("baseColor", "metallicRoughness", "diffuse")
        ]
        slots += [material.get(f"{slot}Texture") for slot in ("normal", "occlusion", "emissive")]
        for slot in filter(None, slots):
            texture = document["textures"][int(slot["index"])]
            sources = [texture.get("extensions", {}).get(name, {}) for name in _OTHER_SOURCES]
            used.update(
                [int(each["source"]) for each in (*sources, texture) if "source" in each][:1]
            )
    return used


def _basename(name: str) -> str:
    return name.rpartition(".")[0] if "." in name else name
