"""Removing the faces of a model that no view of any pose can show."""

from collections import Counter
from collections.abc import Collection, Iterable

import numpy as np
from numpy.typing import NDArray

from stepseal.geometry.buried import Part, buried_faces
from stepseal.gltf.asset import Asset
from stepseal.gltf.count import scene_nodes
from stepseal.gltf.primitive import Primitive
from stepseal.gltf.rigid import Frames, looks
from stepseal.gltf.scene import surfaces
from stepseal.gltf.simplify import Key, marked

Masks = dict[Key, NDArray[np.bool_]]


def without(asset: Asset, faces: Masks) -> dict[Key, Primitive | None]:
    """What is left of each primitive, for `rewrite`."""
    kept = {}
    for key, gone in faces.items():
        primitive = asset.primitive(*key)
        kept[key] = None if gone.all() else primitive.with_triangles(primitive.triangles[~gone])
    return kept


def find_buried(asset: Asset, frames: Frames, frozen: Collection[int] = ()) -> Masks:
    """For each primitive that has any, the faces that are buried wherever it is drawn.

    `frozen` meshes neither lose faces nor bury any.
    """
    drawn = [surface for surface in surfaces(asset, textures=False) if surface.mesh not in frozen]
    parts, keys = [], [(surface.mesh, surface.primitive) for surface in drawn]
    for surface, key in zip(drawn, keys, strict=True):
        numbers = frames.of(surface.node, asset.primitive(*key))
        parts.append(Part(surface, numbers, *looks(asset, *key)))
    found: Masks = {}
    for key, buried in zip(keys, buried_faces(parts), strict=True):
        found[key] = found.get(key, buried) & buried
    elsewhere = _meshes_used_elsewhere(asset)
    for key, buried in found.items():
        primitive = asset.primitive(*key)
        if (locks := marked(primitive)) is not None:
            buried &= ~locks[primitive.triangles].any(axis=1)
    return {key: gone for key, gone in found.items() if gone.any() and key[0] not in elsewhere}


def below(asset: Asset, roots: Iterable[int]) -> set[int]:
    """These nodes and all their descendants."""
    found, waiting = set(), [int(root) for root in roots]
    while waiting:
        if (node := waiting.pop()) not in found:
            found.add(node)
            waiting += map(int, asset.item("nodes", node).get("children", ()))
    return found


def _meshes_used_elsewhere(asset: Asset) -> set[int]:
    """Another scene, or the game itself, may show them without what buries them here."""
    document = asset.document
    roots = Counter(root for scene in document.get("scenes", ()) for root in scene.get("nodes", ()))
    only_here = set(scene_nodes(document)) - below(asset, (r for r, n in roots.items() if n > 1))
    return {
        int(node["mesh"])
        for index, node in enumerate(document.get("nodes", ()))
        if "mesh" in node and index not in only_here
    }
