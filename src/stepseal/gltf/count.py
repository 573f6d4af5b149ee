"""Triangle counts, from the JSON alone. A document that can't be counted for sure is refused."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from stepseal.gltf.container import GltfError

Document = Mapping[str, Any]

INSTANCING = "EXT_mesh_gpu_instancing"
_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_WRONG_SHAPE = (AttributeError, IndexError, KeyError, TypeError, ValueError, OverflowError)


class Triangles(NamedTuple):
    stored: int  # each mesh once
    drawn: int  # each node and GPU instance of the default scene


def count_triangles(document: Document) -> Triangles:
    try:
        accessors = document.get("accessors", [])
        meshes = [
            sum([primitive_triangles(primitive, accessors) for primitive in mesh["primitives"]])
            for mesh in document.get("meshes", [])
        ]
        order, repeated = _walk(document)
        nodes = [document["nodes"][index] for index in order]
        drawn = sum(
            meshes[_whole(node["mesh"])] * instance_count(node, accessors)
            for node in nodes
            if "mesh" in node
        )
    except _WRONG_SHAPE:
        raise _malformed("meshes, accessors or nodes") from None
    if repeated:
        # Engines disagree on how often such a node is drawn.
        raise GltfError(
            "the scene reaches a node twice, so its triangles can't be counted; "
            "export the model again",
            "NODE_PARENT_OVERRIDE",
        )
    return Triangles(sum(meshes), drawn)


def scene_nodes(document: Document) -> list[int]:
    """The nodes of the default scene (else scene 0), each once, parents first."""
    try:
        return _walk(document)[0]
    except _WRONG_SHAPE:
        raise _malformed("scenes or nodes") from None


def primitive_triangles(primitive: Document, accessors: list[Any]) -> int:
    mode = _whole(primitive.get("mode", _TRIANGLES))
    if mode < _TRIANGLES:
        return 0
    if mode > _FAN:
        raise ValueError(mode)
    if "indices" in primitive:
        corners = _whole(accessors[_whole(primitive["indices"])]["count"])
    else:
        corners = _longest(primitive["attributes"], accessors)
    return corners // 3 if mode == _TRIANGLES else max(corners - 2, 0)


def instance_count(node: Document, accessors: list[Any]) -> int:
    if "extensions" not in node or INSTANCING not in node["extensions"]:
        return 1
    return max(_longest(node["extensions"][INSTANCING].get("attributes", {}), accessors), 1)


def _longest(attributes: Document, accessors: list[Any]) -> int:
    counts = [_whole(accessors[_whole(index)]["count"]) for index in attributes.values()]
    return max(counts, default=0)


def _walk(document: Document) -> tuple[list[int], bool]:
    """The nodes in depth-first order, and whether any was reached again."""
    scenes = document.get("scenes", [])
    if scenes == [] and "scene" not in document:
        return [], False
    nodes = document.get("nodes", [])
    waiting = list(reversed(scenes[_whole(document.get("scene", 0))].get("nodes", [])))
    seen: dict[int, None] = {}
    repeated = False
    while waiting:
        index = _whole(waiting.pop())
        if index in seen:
            repeated = True
        else:
            seen[index] = None
            waiting.extend(reversed(nodes[index].get("children", [])))
    return list(seen), repeated


def _whole(value: Any) -> int:
    """An index or a count. JSON may write 3 as 3.0."""
    if type(value) is float and value.is_integer():
        value = int(value)
    if type(value) is not int or value < 0:
        raise ValueError(value)
    return value


def _malformed(parts: str) -> GltfError:
    return GltfError(f"the model's {parts} are malformed; `stepseal inspect` lists the faults")
