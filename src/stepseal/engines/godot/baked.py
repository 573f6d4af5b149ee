"""Meshes that are saved in a scene or a resource, and so belong to no model file."""

import base64
import hashlib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from stepseal.engines.godot.binary import MAGIC, Raw, Resource
from stepseal.engines.godot.variant import Call, Unreadable, parse_resource

_MESH = "ArrayMesh"
_ONLY_GODOTS = (".tscn", ".tres", ".scn")
_TRIANGLES, _STRIP = 3, 4  # Godot's numbers
_IS_COMPRESSED, _HAS_PLACES_FIRST = 1 << 29, 1 << 35  # in a surface's format


class BakedMesh(NamedTuple):
    triangles: int
    digest: str  # of its vertices' places and its indices; the same in a text and a binary file


def baked_meshes(data: bytes, path: str) -> list[BakedMesh]:
    """A mesh's simpler twin for shadows is not counted. Raises if the file can't be read."""
    try:
        meshes = _in_binary(data, path) if data[:4] in MAGIC else _in_text(data, path)
        return [_measure(surfaces) for each in meshes if (surfaces := _surfaces(each))]
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
        raise Unreadable(f"{path} holds a damaged mesh; restore it") from None


def _in_binary(data: bytes, path: str) -> list[Mapping[str, Any]]:
    resource = Resource(data, path)
    meshes = {n: resource.properties(n) for n, kind in enumerate(resource.kinds) if kind == _MESH}
    links = (mesh.get("shadow_mesh") for mesh in meshes.values())
    shadows = {link.place for link in links if link and link.is_own}
    return [mesh for place, mesh in meshes.items() if place not in shadows]


def _in_text(data: bytes, path: str) -> list[Mapping[str, Any]]:
    # Other programs use the names .res, .mesh and .anim too.
    if not path.lower().endswith(_ONLY_GODOTS) and f'type="{_MESH}"'.encode() not in data:
        return []
    # Godot loads a scene with a stray byte in a string.
    sections = parse_resource(data.decode(errors="replace").encode(), path)
    meshes = {
        Call("SubResource", (attributes.get("id"),)): values
        for tag, attributes, values in sections
        if tag in ("sub_resource", "resource")
        and (attributes or sections[0].attributes).get("type") == _MESH
    }
    shadows = {mesh.get("shadow_mesh") for mesh in meshes.values()}
    return [mesh for name, mesh in meshes.items() if name not in shadows]


def _surfaces(mesh: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    return [*mesh.get("_surfaces", ()), *_from_godot3(mesh)]


def _from_godot3(mesh: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """Godot 4 still loads these."""
    for key, old in mesh.items():
        if key.startswith("surfaces/") and "array_data" in old:
            yield old | {
                "primitive": old["primitive"] - 1,
                "format": 0,
                "vertex_data": old["array_data"],
                "index_data": old.get("array_index_data"),
            }


def _measure(surfaces: list[Mapping[str, Any]]) -> BakedMesh:
    triangles, digest = 0, hashlib.sha256()
    for surface in surfaces:
        count = int(surface["vertex_count"])
        corners = int(surface.get("index_count") or count)
        triangles += {_TRIANGLES: corners // 3, _STRIP: corners - 2}.get(surface["primitive"], 0)
        data = _bytes(surface.get("vertex_data"))
        if surface["format"] & _HAS_PLACES_FIRST:
            digest.update(data[: count * (8 if surface["format"] & _IS_COMPRESSED else 12)])
        elif count:  # before 4.2; an export rewrites it in the newer order
            digest.update(
                b"".join(data[n : n + 12] for n in range(0, len(data), len(data) // count))
            )
        digest.update(_bytes(surface.get("index_data")))
    return BakedMesh(triangles, digest.hexdigest())


def _bytes(value: Any) -> bytes:
    if isinstance(value, Call):
        items = value.arguments or ()
        return base64.b64decode(items[0]) if items and isinstance(items[0], str) else bytes(items)
    return value.data if isinstance(value, Raw) else value or b""
