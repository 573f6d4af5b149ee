"""Which faces always move together, and which of them nothing can be seen through."""

import re
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stepseal.gltf.animation import parents
from stepseal.gltf.asset import Asset
from stepseal.gltf.count import INSTANCING
from stepseal.gltf.faults import extension
from stepseal.gltf.primitive import Primitive
from stepseal.gltf.scene import influences

NO_FRAME = -1

_NODE_POINTER = re.compile(r"/nodes/(\d+)/")
# Names that tell an engine to hide a node, drop it or hand it to physics.
_ENGINE_NODE = re.compile(
    r"[-_$](colonly|convcolonly|occonly|navmesh|noimp|rigid|vehicle|wheel)(?![a-z])"
    r"|^U(CX|BX|CP|SP)_|[-_ .]lod\d",
    re.IGNORECASE,
)
_ENGINE_ALPHA = re.compile(r"[-_$]alpha(?![a-z])", re.IGNORECASE)
_STILL_NODE_EXTENSIONS = {"KHR_lights_punctual", "KHR_xmp_json_ld"}
_OPAQUE_EXTENSIONS = re.compile(
    "KHR_xmp_json_ld|KHR_materials_(anisotropy|clearcoat|emissive_strength|ior|iridescence"
    "|pbrSpecularGlossiness|sheen|specular|unlit)"
)
_SOLID_PRIMITIVE_EXTENSIONS = {"KHR_draco_mesh_compression", "KHR_materials_variants"}


class Frames:
    """Numbers faces so that all with one number undergo the same affine map in every pose.

    A node's frame is its nearest ancestor, itself included, that can move or vanish alone: a joint,
    an animated node, or one in `apart`. A skinned face has its joint's if it follows only that one.
    """

    def __init__(self, asset: Asset, apart: Collection[int] = ()) -> None:
        self._asset, self._above = asset, parents(asset)
        self._nodes = asset.document.get("nodes", ())
        self._anchors = {*apart, *_animated(asset), *_swappable(self._nodes)}
        self._anchors |= {
            int(j) for skin in asset.document.get("skins", ()) for j in skin["joints"]
        }
        self._mirrors = _animates_a_mirror(asset)

    def of(self, node: int, primitive: Primitive) -> NDArray[np.int64]:
        entry = self._nodes[node]
        frames = np.full(primitive.vertex_count, self._anchor(node))
        if extension(entry, INSTANCING):  # some engines draw it once, at the node
            frames[:] = NO_FRAME
        elif "skin" in entry:
            frames = self._skinned(entry["skin"], primitive, node)
        for target in primitive.targets:
            if "POSITION" in target:
                frames[target["POSITION"].any(axis=1)] = NO_FRAME
        a, b, c = frames[primitive.triangles].T
        return np.where((a == b) & (b == c), a, NO_FRAME)

    def _anchor(self, node: int) -> int:
        """Nodes that never move share the number after the last node's."""
        while node not in self._anchors:
            if node not in self._above:
                return len(self._nodes)
            node = self._above[node]
        return node

    def _skinned(self, skin: int, primitive: Primitive, node: int) -> NDArray[np.int64]:
        found = influences(primitive)
        if found is None or self._mirrors:  # a mirrored joint turns its faces inside out
            return np.full(primitive.vertex_count, NO_FRAME)
        joints, weights = found
        strongest = np.take_along_axis(joints, weights.argmax(axis=1)[:, None], axis=1)[:, 0]
        alone = ((joints == strongest[:, None]) | (weights == 0)).all(axis=1)
        followed = np.array(self._asset.item("skins", skin)["joints"], np.int64)[strongest]
        # The node's own anchor still counts, since hiding it hides the mesh.
        return np.where(
            alone, (followed + 1) * (len(self._nodes) + 1) + self._anchor(node), NO_FRAME
        )


def looks(asset: Asset, mesh: int, index: int) -> tuple[bool, bool]:
    """Whether a primitive is opaque in every material variant, and two-sided in any."""
    stored = asset.item("meshes", mesh)["primitives"][index]
    variants = (extension(stored, "KHR_materials_variants") or {}).get("mappings", ())
    used = [asset.item("materials", e["material"]) for e in (stored, *variants) if "material" in e]
    plain = set(stored.get("extensions", ())) <= _SOLID_PRIMITIVE_EXTENSIONS
    return plain and all(map(_is_opaque, used)), any(m.get("doubleSided") for m in used)


def _is_opaque(material: Mapping[str, Any]) -> bool:
    return (
        material.get("alphaMode", "OPAQUE") == "OPAQUE"
        and all(map(_OPAQUE_EXTENSIONS.fullmatch, material.get("extensions", ())))
        and not _ENGINE_ALPHA.search(material.get("name", ""))
    )


def _animated(asset: Asset) -> set[int]:
    moved = set()
    for animation in asset.document.get("animations", ()):
        for target in (channel["target"] for channel in animation["channels"]):
            pointer = (extension(target, "KHR_animation_pointer") or {}).get("pointer", "")
            if match := _NODE_POINTER.match(pointer):
                moved.add(int(match[1]))
            elif "node" in target and target["path"] != "weights":
                moved.add(int(target["node"]))
    return moved


def _swappable(nodes: list[dict[str, Any]]) -> set[int]:
    return {
        index
        for index, node in enumerate(nodes)
        if _ENGINE_NODE.search(node.get("name", ""))
        or not set(node.get("extensions", ())) <= _STILL_NODE_EXTENSIONS
    }


def _animates_a_mirror(asset: Asset) -> bool:
    for animation in asset.document.get("animations", ()):
        for channel in animation["channels"]:
            pointer = (extension(channel["target"], "KHR_animation_pointer") or {}).get(
                "pointer", ""
            )
            if channel["target"]["path"] == "scale" or pointer.endswith("/scale"):
                sampler = animation["samplers"][int(channel["sampler"])]
                scales = asset.floats(sampler["output"])
                cubic = sampler.get("interpolation") == "CUBICSPLINE"
                if ((scales[1::3] if cubic else scales) < 0).any():
                    return True
    return False
