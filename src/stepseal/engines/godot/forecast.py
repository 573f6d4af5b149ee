"""What should arrive in Godot: the default scene, after the changes that node names ask for."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from stepseal.engines.godot.adapter import Dialect
from stepseal.gltf.count import instance_count, primitive_triangles, scene_nodes

Document = Mapping[str, Any]


class _Effect(NamedTuple):
    words: str
    needs_mesh: bool = True
    drops_mesh: bool = False
    drops_branch: bool = False


_EFFECTS = {
    "noimp": _Effect("leave it out, with all under it", False, True, True),
    "occ": _Effect("also make it an occluder"),
    "occonly": _Effect("turn it into an occluder, which isn't drawn", True, True, True),
    "navmesh": _Effect("turn it into a navigation mesh, which isn't drawn", True, True),
    "colonly": _Effect("turn it into a collision shape, which isn't drawn", True, True),
    "convcolonly": _Effect("turn it into a convex collision shape, which isn't drawn", True, True),
    "rigid": _Effect("turn it into a rigid body"),
    "col": _Effect("give it a static collision shape"),
    "convcol": _Effect("give it a static convex collision shape"),
    "vehicle": _Effect("turn it into a physics vehicle", False),
    "wheel": _Effect("turn it into a physics wheel", False),
}
_ON_MESH_NAMES = ("col", "convcol", "occ")
_MOST_WARNINGS = 8


@dataclass
class Forecast:
    triangles: int = 0
    textured: int = 0
    # The name of each node that arrives -> its name in Godot, but for a number to make it unique.
    names: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    empty: bool = True  # no mesh is left, not even as a shape


def forecast(document: Document, dialect: Dialect) -> Forecast:
    result, gone = Forecast(), set()
    joints = {joint for skin in document.get("skins", ()) for joint in skin["joints"]}
    for index in scene_nodes(document):
        node = document["nodes"][index]
        children = node.get("children", ())
        if index in gone:
            gone.update(children)
            continue
        attached = dialect.names_attachments and not joints.issuperset(children)
        is_node = index not in joints or "mesh" in node or attached
        suffix, name = _node_suffix(node, dialect) if is_node else (None, "")
        effect = _EFFECTS[suffix] if suffix else _Effect("")
        if suffix:
            result.warnings.append(_warning("node", node["name"], suffix))
        elif "mesh" in node:
            result.warnings += _mesh_warnings(document["meshes"][int(node["mesh"])], dialect)
        result.empty &= "mesh" not in node or suffix == "noimp"
        if "mesh" in node and not effect.drops_mesh:
            _add_mesh(result, document, node)
        if effect.drops_branch:
            gone.update(child for child in children if child not in joints or index not in joints)
        if "name" in node and index in joints:
            result.names.setdefault(node["name"], re.sub("[:/]", "_", node["name"]))
        elif "name" in node and not effect.drops_branch:
            result.names.setdefault(node["name"], name)
    result.warnings = _few(dict.fromkeys(result.warnings))
    return result


def _without(name: str, suffix: str, dialect: Dialect) -> str | None:
    """The name with the suffix taken out; None if it doesn't have it."""
    stem = name.rstrip(dialect.padding)
    if f"${suffix}" in stem.lower():
        return name.replace(f"${suffix}", "")
    if stem.lower().endswith((f"-{suffix}", f"_{suffix}")):
        return stem[: -len(suffix) - 1] + name[len(stem) :]
    return None


def _node_suffix(node: Document, dialect: Dialect) -> tuple[str | None, str]:
    name = dialect.node_name(node.get("name", ""))
    for suffix in dialect.suffixes:
        shorter = _without(name, suffix, dialect)
        if shorter is not None and ("mesh" in node or not _EFFECTS[suffix].needs_mesh):
            return suffix, shorter
    return None, name


def _mesh_warnings(mesh: Document, dialect: Dialect) -> list[str]:
    name = dialect.node_name(mesh.get("name", ""))
    return [
        _warning("mesh", mesh["name"], suffix)
        for suffix in _ON_MESH_NAMES
        if suffix in dialect.suffixes and _without(name, suffix, dialect) is not None
    ][:1]


def _warning(kind: str, name: str, suffix: str) -> str:
    return (
        f"the {kind} {name} has the suffix {suffix}, so Godot will {_EFFECTS[suffix].words}; "
        "rename it if that isn't meant"
    )


def _few(warnings: Iterable[str]) -> list[str]:
    """A level may hold hundreds. Each different effect is still told once."""
    kept: list[str] = []
    effects, skipped = set(), 0
    for warning in warnings:
        effect = warning.rpartition(" has the suffix ")[2]
        if len(kept) < _MOST_WARNINGS or effect not in effects:
            kept.append(warning)
            effects.add(effect)
        else:
            skipped += 1
    return kept + [f"{skipped:,} more names have those suffixes"] * bool(skipped)


def _add_mesh(result: Forecast, document: Document, node: Document) -> None:
    accessors = document.get("accessors", [])
    for primitive in document["meshes"][int(node["mesh"])]["primitives"]:
        count = primitive_triangles(primitive, accessors) * instance_count(node, accessors)
        result.triangles += count
        if "material" in primitive:
            material = document["materials"][int(primitive["material"])]
            replaced = "KHR_materials_pbrSpecularGlossiness" in material.get("extensions", {})
            if "baseColorTexture" in material.get("pbrMetallicRoughness", {}) and not replaced:
                result.textured += count


def find_arrived(name: str, expected: Forecast, arrived: Iterable[str]) -> str | None:
    """What the engine calls a node. Versions differ in case, punctuation and numbering."""
    if name not in expected.names:
        return None
    wanted = expected.names[name]
    others = {each for own, each in expected.names.items() if own != name} - {wanted}
    present = sorted(set(arrived) - others, key=lambda each: (len(each), each))
    if exact := [each for each in (wanted, name) if each in present]:
        return exact[0]
    stems = {_bare(wanted), _bare(name), _bare(name.encode("ascii", "ignore").decode())} - {""}
    taken = {_bare(each) for each in others} - stems
    for each in present:
        bare = _bare(each)
        if bare not in taken and any(re.fullmatch(f"{stem}([2-9])?", bare) for stem in stems):
            return each
    return None


def _bare(name: str) -> str:
    return re.sub(r"0+(?=\d)", "", re.sub(r"[\W_]", "", name.lower()))
