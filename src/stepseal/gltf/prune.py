"""Removing entries from a document's lists, and fixing every index that points into them."""

import re
from collections.abc import Iterator
from typing import Any

from stepseal.gltf.faults import extension, item
from stepseal.gltf.materials import texture_slots

Json = dict[str, Any]

POINTER = "KHR_animation_pointer"
# Extensions whose every index is known here.
_UNDERSTOOD = re.compile(
    r"KHR_(materials_\w+|texture_(transform|basisu)|lights_punctual|mesh_quantization|xmp_json_ld"
    r"|node_(visibility|selectability|hoverability))"
    r"|EXT_(mesh_gpu_instancing|texture_(webp|avif))|MSFT_texture_dds"
)


def extensions_in(value: Any) -> Iterator[tuple[str, Any]]:
    """Every (name, body) of an extension, at any depth."""
    if isinstance(value, dict):
        yield from value.get("extensions", {}).items()
        value = [child for key, child in value.items() if key != "extras"]
    for child in value:
        if isinstance(child, dict | list):
            yield from extensions_in(child)


def holders_of(key: str, value: Any) -> Iterator[Json]:
    """Every object, at any depth, that has this key."""
    if isinstance(value, dict):
        if key in value:
            yield value
        value = [child for name, child in value.items() if name != "extras"]
    for child in value if isinstance(value, list) else ():
        yield from holders_of(key, child)


def understood(name: str) -> bool:
    return bool(_UNDERSTOOD.fullmatch(name))


def drop_unused(document: Json) -> None:
    """Meshes, materials, textures, samplers and images that nothing uses.

    An extension that isn't understood could be using any of them, so then all stay.
    """
    if not all(understood(name) for name, _ in extensions_in(document)):
        return
    for kind in ("meshes", "materials", "textures", "samplers", "images"):
        _keep_linked(document, kind, list(_links(document, kind)))


def drop_empty_meshes(document: Json) -> None:
    """Their nodes stay, without what only a node with a mesh may have."""
    meshes = document.get("meshes", [])
    kept = {index: None for index, mesh in enumerate(meshes) if mesh["primitives"]}
    if len(kept) == len(meshes):
        return
    bare = set()
    for index, node in enumerate(document.get("nodes", ())):
        if "mesh" in node and node["mesh"] not in kept:
            bare.add(index)
            for key in ("mesh", "skin", "weights"):
                node.pop(key, None)
            remove_extension(node, "EXT_mesh_gpu_instancing")
    moved = {old: new for new, old in enumerate(kept)}
    for animation in document.get("animations", ()):
        channels = animation["channels"]
        animation["channels"] = [c for c in channels if _retarget(c["target"], bare, moved)]
        _keep_linked(animation, "samplers", [(c, "sampler") for c in animation["channels"]])
    document["animations"] = [a for a in document.get("animations", ()) if a["channels"]]
    for holder, key in list(_links(document, "meshes")):
        holder[key] = moved[holder[key]]
    document["meshes"] = [meshes[index] for index in kept]


def remove_extension(holder: Json, name: str) -> None:
    if holder.get("extensions", {}).pop(name, None) is not None and not holder["extensions"]:
        del holder["extensions"]


def _retarget(target: Json, bare: set[int], moved: dict[int, int]) -> bool:
    """Fix a channel's target, and say whether it still exists."""
    pointer = extension(target, POINTER)
    if not pointer:
        return not (target["path"] == "weights" and target.get("node") in bare)
    if found := re.fullmatch(r"/meshes/(\d+)(/.*)", pointer["pointer"]):
        pointer["pointer"] = f"/meshes/{moved.get(int(found[1]))}{found[2]}"
        return int(found[1]) in moved
    found = re.match(r"/nodes/(\d+)/weights", pointer["pointer"])
    return not (found and int(found[1]) in bare)


def _keep_linked(owner: Json, kind: str, links: list[tuple[Json, str]]) -> None:
    moved = {old: new for new, old in enumerate(sorted({holder[key] for holder, key in links}))}
    for holder, key in links:
        holder[key] = moved[holder[key]]
    owner[kind] = [item(owner, kind, old) for old in moved]


def _links(document: Json, kind: str) -> Iterator[tuple[Json, str]]:
    """Every (object, key) that holds an index into a top-level list."""
    if kind == "textures":
        slots = (slot for entry in document.get("materials", ()) for slot in texture_slots(entry))
        return ((slot, "index") for slot in slots)
    key, owners = {
        "meshes": ("mesh", [document.get("nodes", []), document.get("extensions", {})]),
        "materials": ("material", document.get("meshes", [])),
        "samplers": ("sampler", document.get("textures", [])),
        "images": ("source", document.get("textures", [])),
    }[kind]
    return ((holder, key) for holder in holders_of(key, owners) if _is_index(holder[key]))


def _is_index(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
