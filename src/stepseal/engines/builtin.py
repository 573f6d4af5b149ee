"""The engine that needs no engine: trimesh, which shares no code with our reader, counts again."""

import io
import json
import logging
import warnings
from typing import Any

from stepseal.engines.godot.tree import Document
from stepseal.gltf.asset import Asset
from stepseal.gltf.container import split
from stepseal.gltf.count import count_triangles

_TRIANGLES, _STRIP = 4, 5


def disagreement(asset: Asset) -> str | None:
    """A failure if trimesh finds other triangles than we do, among those that it can see.

    Raises BlindSpot if it can't load the file.
    """
    document = _plain_geometry(asset.document)
    ours = count_triangles(document).drawn
    theirs = _count_with_trimesh(document, _buffers(asset))
    if theirs == ours:
        return None
    return (
        f"an independent importer finds {theirs:,} triangles where the file declares {ours:,}; "
        "export the model again"
    )


class BlindSpot(Exception):
    """trimesh can't load a file, which says nothing against it."""


def _plain_geometry(document: Document) -> dict[str, Any]:
    """Without what trips trimesh: fans, instances, cameras, materials, clashing names and URIs."""

    def only(item: Document, *keys: str) -> dict[str, Any]:
        return {key: item[key] for key in keys if key in item}

    used: dict[int, int] = {}  # trimesh decodes every accessor, and most belong to clips

    def kept(item: Document, key: str) -> dict[str, int]:
        return {key: used.setdefault(int(item[key]), len(used))} if key in item else {}

    meshes = [
        [
            only(each, "mode")
            | kept(each, "indices")
            | {"attributes": kept(each["attributes"], "POSITION")}
            for each in mesh["primitives"]
            if each.get("mode", _TRIANGLES) in (_TRIANGLES, _STRIP)
        ]
        for mesh in document.get("meshes", ())
    ]
    buffers = document.get("buffers", ())
    return only(document, "asset", "scene", "scenes", "bufferViews") | {
        "accessors": [document["accessors"][index] for index in used],
        "meshes": [{"primitives": primitives} for primitives in meshes],
        "nodes": [only(node, "mesh", "children") for node in document.get("nodes", ())],
        "buffers": [only(each, "byteLength") | {"uri": str(n)} for n, each in enumerate(buffers)],
    }


def _buffers(asset: Asset) -> dict[str, bytes]:
    def content(number: int, buffer: Document) -> bytes:
        if "uri" in buffer:
            return asset.fetch(buffer["uri"])
        return b"" if number else bytes(split(asset.bundle.data).binary or b"")

    return {str(n): content(n, each) for n, each in enumerate(asset.document.get("buffers", ()))}


def _count_with_trimesh(document: Document, buffers: dict[str, bytes]) -> int:
    from trimesh.exchange.gltf import load_gltf

    logging.getLogger("trimesh").setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            scene = load_gltf(io.BytesIO(json.dumps(document).encode()), resolver=buffers)
        placed = [edge["geometry"] for edge in scene["graph"] if "geometry" in edge]
        return sum(len(scene["geometry"][name]["faces"]) for name in placed)
    except Exception as error:
        raise BlindSpot from error
