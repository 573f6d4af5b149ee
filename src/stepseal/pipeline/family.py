"""Holds a model's parts against its kit's FAMILY table. Step 6 and the gate both judge by this.

The table speaks of the model as its kit built it. The carve may then take triangles off a part,
or a whole part, but nothing may come that the table doesn't name.
"""

from collections.abc import Mapping
from typing import Any

from stepseal.gltf.count import count_triangles, instance_count, primitive_triangles, scene_nodes

Json = Mapping[str, Any]
Parts = Mapping[str, list[Any]]  # name -> [triangles, geometry digest]


def member_key(policy: Json) -> str | None:
    """The table's entry for this model: the one with its name, else with its base's."""
    return next((key for key in (policy["name"], policy["base"]) if key in policy["family"]), None)


def part_nodes(document: Json) -> list[tuple[int, str, int]]:
    """Each node of the scene that has a mesh: its index, its name and the triangles it draws."""
    count_triangles(document)  # refuses a document that can't be counted
    accessors, parts = document.get("accessors", []), []
    for index in scene_nodes(document):
        node = document["nodes"][index]
        if "mesh" in node:
            primitives = document["meshes"][int(node["mesh"])]["primitives"]
            each = sum(primitive_triangles(primitive, accessors) for primitive in primitives)
            parts.append((index, str(node.get("name", "")), each * instance_count(node, accessors)))
    return parts


def naming_faults(document: Json) -> list[str]:
    names = [name for _, name, _ in part_nodes(document)]
    faults = [
        f"{names.count(name)} parts are named {name}; give each part of a family its own name"
        for name in dict.fromkeys(names)
        if name and names.count(name) > 1
    ]
    return faults + ["a part has no name; name it, and declare it in FAMILY"] * ("" in names)


def family_refusals(policy: Json, document: Json, numbers: Json) -> list[str]:
    """`document` is the final file's, and `numbers` are those that step 6 recorded."""
    if policy["family"] is None:
        return []
    key = member_key(policy)
    if key is None:
        return [f"its kit has a FAMILY table, which doesn't cover it; {_fix(policy)}"]
    built: Any = numbers.get("parts")
    if not _are_parts(built):
        return ["the record doesn't give its parts; run `stepseal build`"]
    return _against_table(policy, key, built) + _against_built(document, built)


def _are_parts(value: Any) -> bool:
    return isinstance(value, Mapping) and all(
        isinstance(row, list) and [type(cell) for cell in row] == [int, str]
        for row in value.values()
    )


def _fix(policy: Json) -> str:
    return f"`stepseal family {policy['name']}` prints the entry to put in the kit"


def _against_table(policy: Json, key: str, built: Parts) -> list[str]:
    member = policy["family"][key]
    root, adds = member.get("root", key), member.get("adds", [])
    declared: Parts = policy["family"][root]["parts"]
    faults = []
    if extra := ", ".join(name for name in built if name not in declared and name not in adds):
        owner = f"the root {root}" if root == key else f"{root}, nor added by the variant {key}"
        faults.append(f"it has {extra}, not part of {owner}; take that off, or declare a variant")
    if missing := ", ".join(name for name in [*declared, *adds] if name not in built):
        faults.append(f"it lacks {missing}, which FAMILY declares")
    changed = [
        f"{name} has {built[name][0]} triangles for {triangles}"
        if built[name][0] != triangles
        else f"{name} has other geometry"
        for name, (triangles, digest) in declared.items()
        if name in built and list(built[name]) != [triangles, digest]
    ]
    if changed:
        faults.append(f"it differs from the root {root}: {', '.join(changed)}")
    return [f"{fault}; if that is meant, {_fix(policy)}" for fault in faults]


def _against_built(document: Json, built: Parts) -> list[str]:
    faults = naming_faults(document)
    for _, name, triangles in part_nodes(document):
        most = built[name][0] if name in built else None
        if name and (most is None or triangles > most):
            faults.append(
                f"the final file has {triangles} triangles in the part {name}, where the kit "
                f"built {most or 'none'}; run `stepseal build`"
            )
    return faults
