"""What Godot is known to refuse or to get wrong in a valid glTF file, each with its fix."""

from collections.abc import Iterator

from stepseal.engines.godot.adapter import Dialect
from stepseal.engines.godot.tree import Document
from stepseal.gltf.compression import DRACO, MESHOPT
from stepseal.gltf.count import INSTANCING, instance_count, primitive_triangles, scene_nodes

_FAN = 6
_MOST_SURFACES = 256
_PHYSICS = frozenset({"OMI_collider", "OMI_physics_body"})
_UNPACK = "or unpack it with `geometry: rewrite` on its class or `gltf-transform dequantize IN OUT`"
_FIXES = {
    DRACO: f"export it without Draco compression, {_UNPACK}",
    "EXT_meshopt_compression": f"export it without meshopt compression, {_UNPACK}",
    "KHR_meshopt_compression": "export it without meshopt compression",
    "KHR_mesh_quantization": f"export it without quantization (gltfpack -noq), {_UNPACK}",
    INSTANCING: "export it without GPU instances, so that each copy is a node",
}


def unsupported_extensions(document: Document, dialect: Dialect) -> list[str]:
    return [
        f"Godot can't import a model that requires {name}; "
        + _FIXES.get(name, "export it without that extension")
        for name in dict.fromkeys([*document.get("extensionsRequired", ()), *_needed(document)])
        if name not in dialect.extensions
    ]


def _needed(document: Document) -> Iterator[str]:
    """Compression that leaves no plain copy of the data, whether or not the file admits it."""
    for mesh in document.get("meshes", ()):
        for primitive in mesh["primitives"]:
            if DRACO in primitive.get("extensions", ()):
                used = (document["accessors"][int(n)] for n in primitive["attributes"].values())
                if any("bufferView" not in accessor for accessor in used):
                    yield DRACO
    for view in document.get("bufferViews", ()):
        if "uri" not in document["buffers"][int(view["buffer"])] and view["buffer"] != 0:
            yield from (name for name in MESHOPT if name in view.get("extensions", ()))


def refusals(document: Document) -> Iterator[str]:
    """Faults in every Godot 4."""
    nodes = [document["nodes"][index] for index in scene_nodes(document)]
    copies = sum(instance_count(n, document.get("accessors", [])) - 1 for n in nodes if "mesh" in n)
    if copies and INSTANCING not in document.get("extensionsRequired", ()):
        yield f"Godot ignores {INSTANCING}, and would lose {copies:,} copies; {_FIXES[INSTANCING]}"
    for node in nodes:
        if "mesh" in node and (physics := _PHYSICS.intersection(node.get("extensions", ()))):
            yield (
                f"Godot makes the node {node.get('name', '')} a body or a shape for its "
                f"{min(physics)}, and draws nothing of its mesh; put the mesh on a child node"
            )
    for number, mesh in enumerate(document.get("meshes", ())):
        name = mesh.get("name", number)
        fans = (each for each in mesh["primitives"] if each.get("mode") == _FAN)
        if any(primitive_triangles(fan, document["accessors"]) > 1 for fan in fans):
            yield (
                f"the mesh {name} has triangle fans, which Godot 4 reads as plain triangles or "
                "refuses; export it with triangles"
            )
        if any("POSITION" not in each["attributes"] for each in mesh["primitives"]):
            yield f"Godot refuses the mesh {name} for a primitive with no positions; remove that"
        if len(mesh["primitives"]) > _MOST_SURFACES:
            yield f"Godot keeps only {_MOST_SURFACES} primitives of the mesh {name}; split it"
    for number, texture in enumerate(document.get("textures", ())):
        readable = {"EXT_texture_webp", "KHR_texture_basisu"} & set(texture.get("extensions", ()))
        if "source" not in texture and not readable:
            yield f"texture {number} has no image that Godot can read; give it a PNG or JPEG"


def doubts(document: Document) -> Iterator[str]:
    """Faults in some versions of Godot. Only the real engine can tell."""
    drawn = set(scene_nodes(document))
    strays = sum("mesh" in n and i not in drawn for i, n in enumerate(document.get("nodes", ())))
    if strays:
        yield (
            "Godot before 4.5 also imports the meshes outside the default scene "
            f"({strays:,} here); export that scene alone"
        )
