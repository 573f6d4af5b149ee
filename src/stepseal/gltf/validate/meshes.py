"""Meshes: attribute names and formats, indices, morph targets, and what materials ask of them."""

import re
from collections import defaultdict

from stepseal.gltf.validate.accessors import INDICES, LAYOUTS, VERTICES
from stepseal.gltf.validate.extensions import QUANTIZATION, VARIANTS
from stepseal.gltf.validate.materials import Needs, needs_of
from stepseal.gltf.validate.state import (
    BYTE,
    FLOAT,
    SHORT,
    UBYTE,
    UINT,
    USHORT,
    Format,
    Json,
    Validation,
    children,
    escaped,
    extension,
    formats,
)

_SIGNED, _UNSIGNED = (BYTE, SHORT), (UBYTE, USHORT)
_SMALL = _SIGNED + _UNSIGNED
_SETS = ("COLOR", "JOINTS", "TEXCOORD", "WEIGHTS")
_NUMBERED = re.compile(r"(COLOR|JOINTS|TEXCOORD|WEIGHTS)_(0|[1-9][0-9]{0,8})")

_BASE = {
    "POSITION": formats("VEC3", plain=(FLOAT,)),
    "NORMAL": formats("VEC3", plain=(FLOAT,)),
    "TANGENT": formats("VEC4", plain=(FLOAT,)),
    "TEXCOORD": formats("VEC2", plain=(FLOAT,), unit=_UNSIGNED),
    "COLOR": formats("VEC3 VEC4", plain=(FLOAT,), unit=_UNSIGNED),
    "JOINTS": formats("VEC4", plain=_UNSIGNED),
    "WEIGHTS": formats("VEC4", plain=(FLOAT,), unit=_UNSIGNED),
}
_MORPH = {
    **dict.fromkeys(("POSITION", "NORMAL", "TANGENT"), formats("VEC3", plain=(FLOAT,))),
    "TEXCOORD": formats("VEC2", plain=(FLOAT,), unit=_SMALL),
    "COLOR": formats("VEC3 VEC4", plain=(FLOAT,), unit=_SMALL),
}
_QUANTIZED_BASE = _BASE | {
    "POSITION": formats("VEC3", plain=(FLOAT, *_SMALL), unit=_SMALL),
    "NORMAL": formats("VEC3", plain=(FLOAT,), unit=_SIGNED),
    "TANGENT": formats("VEC4", plain=(FLOAT,), unit=_SIGNED),
    "TEXCOORD": formats("VEC2", plain=(FLOAT, *_SMALL), unit=_SMALL),
}
_QUANTIZED_MORPH = _MORPH | {
    "POSITION": formats("VEC3", plain=(FLOAT, *_SIGNED), unit=_SIGNED),
    **dict.fromkeys(("NORMAL", "TANGENT"), formats("VEC3", plain=(FLOAT,), unit=_SIGNED)),
    "TEXCOORD": formats("VEC2", plain=(FLOAT, *_SIGNED), unit=_SMALL),
}
_INDEX_FORMATS = formats("SCALAR", plain=(UBYTE, USHORT, UINT))
_VALUE_RULES = {"NORMAL": "normal", "TANGENT": "tangent", "COLOR_0": "colour"}
# By mode: the fewest corners, and what their number is a multiple of.
_CORNERS = {1: (2, 2), 2: (2, 1), 3: (2, 1), 4: (3, 3), 5: (3, 1), 6: (3, 1)}


def target_count(mesh: Json) -> int:
    primitives = mesh.get("primitives")
    return len(primitives[0].get("targets") or ()) if primitives else 0


def set_count(primitive: Json, semantic: str) -> int:
    """How many sets of a semantic there are. None count unless they run unbroken from 0."""
    names = (_NUMBERED.fullmatch(name) for name in primitive.get("attributes") or ())
    numbers = [int(name[2]) for name in names if name and name[1] == semantic]
    return len(numbers) if max(numbers, default=-1) < len(numbers) else 0


def check_meshes(model: Validation) -> None:
    checker = _Primitives(model)
    for pointer, mesh in model.each("meshes"):
        targets = target_count(mesh)
        for where, primitive in children(mesh, "primitives", pointer):
            checker.check(primitive, where)
            if len(primitive.get("targets") or ()) != targets:
                message = f"expected {targets} morph targets, as the first primitive has"
                model.error("MESH_PRIMITIVES_UNEQUAL_TARGETS_COUNT", where, message)
        if mesh.get("primitives") and mesh.get("weights") and len(mesh["weights"]) != targets:
            message = f"{len(mesh['weights'])} weights for {targets} morph targets"
            model.error("MESH_INVALID_WEIGHTS_COUNT", f"{pointer}/weights", message)


def _semantic(name: str) -> str | None:
    """POSITION, TEXCOORD and so on; "_" for an application's own; None for a bad name."""
    if name in ("POSITION", "NORMAL", "TANGENT"):
        return name
    if numbered := _NUMBERED.fullmatch(name):
        return numbered[1]
    return "_" if name.startswith("_") else None


class _Primitives:
    def __init__(self, model: Validation) -> None:
        self.model = model
        quantized = QUANTIZATION in model.extensions
        self.base = _QUANTIZED_BASE if quantized else _BASE
        self.morph = _QUANTIZED_MORPH if quantized else _MORPH
        self.needs = [needs_of(material) for material in model.all("materials")]
        self.unstrided: defaultdict[int, set[int]] = defaultdict(set)  # view -> its accessors

    def check(self, primitive: Json, pointer: str) -> None:
        attributes = primitive.get("attributes") or {}
        self._check_names(attributes, f"{pointer}/attributes")
        vertices = self._check_attributes(attributes, f"{pointer}/attributes")
        self._check_indices(primitive, vertices, pointer)
        for where, target in children(primitive, "targets", pointer):
            self._check_target(target, attributes, where)
        if primitive.get("material") is not None:
            needs = self.needs[primitive["material"]]
            self._check_texcoords(primitive, needs, f"{pointer}/material")
            self._check_tangents(attributes, needs, f"{pointer}/material")
        if variants := extension(primitive, VARIANTS):
            self._check_variants(primitive, variants, f"{pointer}/extensions/{VARIANTS}")

    def _check_names(self, attributes: Json, pointer: str) -> None:
        model = self.model
        sets: dict[str, list[int]] = {semantic: [] for semantic in _SETS}
        for name in attributes:
            if (semantic := _semantic(name)) is None:
                self._bad_name(f"{pointer}/{escaped(name)}")
            elif semantic in sets:
                sets[semantic].append(int(name.partition("_")[2]))
        for semantic, numbers in sets.items():
            if numbers and max(numbers) >= len(numbers):
                message = f"the {semantic} sets must be numbered from 0, with no gap"
                model.error("MESH_PRIMITIVE_INDEXED_SEMANTIC_CONTINUITY", pointer, message)
                numbers.clear()
        if len(sets["JOINTS"]) != len(sets["WEIGHTS"]):
            message = f"{len(sets['JOINTS'])} sets of JOINTS but {len(sets['WEIGHTS'])} of WEIGHTS"
            model.error("MESH_PRIMITIVE_JOINTS_WEIGHTS_MISMATCH", pointer, message)
        if attributes and "POSITION" not in attributes:
            model.warn("MESH_PRIMITIVE_NO_POSITION", pointer, "without POSITION nothing is drawn")
        if "TANGENT" in attributes and "NORMAL" not in attributes:
            message = "tangents are ignored without normals"
            model.warn("MESH_PRIMITIVE_TANGENT_WITHOUT_NORMAL", pointer, message)

    def _bad_name(self, pointer: str) -> None:
        message = "glTF has no such attribute here; start a name of your own with _"
        self.model.error("MESH_PRIMITIVE_INVALID_ATTRIBUTE", pointer, message)

    def _check_attributes(self, attributes: Json, pointer: str) -> int | None:
        """Returns the number of vertices."""
        vertices = None
        for name, index in attributes.items():
            if index is None:
                continue
            where = f"{pointer}/{escaped(name)}"
            if self._check_attribute(name, index, self.base, where) and name in _VALUE_RULES:
                self.model.expect_values(index, _VALUE_RULES[name])
            count = self.model.at("accessors", index).get("count")
            vertices = vertices or count
            if count and count != vertices:
                message = f"it has {count} elements, and the primitive's first has {vertices}"
                self.model.error("MESH_PRIMITIVE_UNEQUAL_ACCESSOR_COUNT", where, message)
        return vertices

    def _check_attribute(
        self, name: str, index: int, table: dict[str, list[Format]], pointer: str
    ) -> bool:
        """Whether the accessor has a format that its semantic allows."""
        model = self.model
        accessor = model.use_accessor(index, VERTICES, VERTICES, pointer)
        if name == "POSITION" and not (accessor.get("min") and accessor.get("max")):
            message = "positions need min and max"
            model.error("MESH_PRIMITIVE_POSITION_ACCESSOR_WITHOUT_BOUNDS", pointer, message)
        self._check_packing(index, accessor, pointer)
        if allowed := table.get(name.partition("_")[0]):
            code = "MESH_PRIMITIVE_ATTRIBUTES_ACCESSOR_INVALID_FORMAT"
            return model.check_format(accessor, allowed, code, pointer)
        if accessor.get("componentType") == UINT and table is self.base:
            message = "attributes can't be unsigned ints; store floats or shorts"
            model.error("MESH_PRIMITIVE_ATTRIBUTES_ACCESSOR_UNSIGNED_INT", pointer, message)
        return False

    def _check_packing(self, index: int, accessor: Json, pointer: str) -> None:
        view = accessor.get("bufferView")
        if view is None:
            return
        packed = not self.model.stride_of(accessor)
        size = LAYOUTS.get((accessor.get("type"), accessor.get("componentType")), (4,))[0]
        if (accessor.get("byteOffset") or 0) % 4 or (packed and size % 4):
            message = "each vertex's value must start on a multiple of 4 bytes"
            self.model.error("MESH_PRIMITIVE_ACCESSOR_UNALIGNED", pointer, message)
        if packed and index not in self.unstrided[view]:
            self.unstrided[view].add(index)
            if len(self.unstrided[view]) > 1:
                message = f"attributes share buffer view {view}, so it needs a byteStride"
                self.model.error("MESH_PRIMITIVE_ACCESSOR_WITHOUT_BYTESTRIDE", pointer, message)

    def _check_indices(self, primitive: Json, vertices: int | None, pointer: str) -> None:
        model, corners = self.model, vertices
        if (index := primitive.get("indices")) is not None:
            where = f"{pointer}/indices"
            accessor = model.use_accessor(index, INDICES, INDICES, where)
            corners = accessor.get("count")
            if model.stride_of(accessor):
                message = "indices can't have a stride"
                model.error("MESH_PRIMITIVE_INDICES_ACCESSOR_WITH_BYTESTRIDE", where, message)
            code = "MESH_PRIMITIVE_INDICES_ACCESSOR_INVALID_FORMAT"
            if model.check_format(accessor, _INDEX_FORMATS, code, where) and vertices:
                model.expect_values(index, "indices")
                model.vertex_counts[index] = min(vertices, model.vertex_counts.get(index, vertices))
        fewest, multiple = _CORNERS.get(primitive.get("mode", 4), (1, 1))
        if corners and (corners < fewest or corners % multiple):
            message = f"{corners} vertices don't make whole lines or triangles"
            model.warn("MESH_PRIMITIVE_INCOMPATIBLE_MODE", pointer, message)

    def _check_target(self, target: Json, attributes: Json, pointer: str) -> None:
        model = self.model
        for name, index in target.items():
            where = f"{pointer}/{escaped(name)}"
            if _semantic(name) not in (*self.morph, "_"):
                self._bad_name(where)
            if index is None:
                continue
            self._check_attribute(name, index, self.morph, where)
            base = model.at("accessors", attributes.get(name))
            if attributes.get(name) is None:
                message = "the primitive has no such attribute to morph"
                model.error("MESH_PRIMITIVE_MORPH_TARGET_NO_BASE_ACCESSOR", where, message)
            elif base.get("count") != model.at("accessors", index).get("count"):
                message = f"expected {base.get('count')} elements, as the attribute has"
                model.error("MESH_PRIMITIVE_MORPH_TARGET_INVALID_ATTRIBUTE_COUNT", where, message)

    def _check_texcoords(self, primitive: Json, needs: Needs, pointer: str) -> None:
        sets = set_count(primitive, "TEXCOORD")
        for texture, number in needs.texcoords.items():
            if number >= sets:
                message = f"the material's {texture} needs TEXCOORD_{number}; unwrap the mesh"
                self.model.error("MESH_PRIMITIVE_TOO_FEW_TEXCOORDS", pointer, message)

    def _check_tangents(self, attributes: Json, needs: Needs, pointer: str) -> None:
        if not needs.tangents or ("TANGENT" in attributes and "NORMAL" in attributes):
            return
        if needs.normal_map:
            message = "each engine will make its own tangents; export them to be sure of the look"
            self.model.warn("MESH_PRIMITIVE_GENERATED_TANGENT_SPACE", pointer, message)
        else:
            message = "the material needs tangents; export them, or give it a normal map"
            self.model.error("MESH_PRIMITIVE_NO_TANGENT_SPACE", pointer, message)

    def _check_variants(self, primitive: Json, variants: Json, pointer: str) -> None:
        seen = set()
        for where, mapping in children(variants, "mappings", pointer):
            for variant in mapping.get("variants") or ():
                if variant is not None and variant in seen:
                    message = f"variant {variant} is mapped twice"
                    self.model.error("KHR_MATERIALS_VARIANTS_NON_UNIQUE_VARIANT", where, message)
                seen.add(variant)
            if mapping.get("material") is not None:
                self._check_texcoords(primitive, self.needs[mapping["material"]], where)
