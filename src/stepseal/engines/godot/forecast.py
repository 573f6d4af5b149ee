"""What should arrive in Godot: the default scene, after what names and settings ask for."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from stepseal.engines.godot.adapter import Dialect
from stepseal.engines.godot.suffixes import EFFECTS, ON_MESH_NAMES, few, warning, without
from stepseal.engines.godot.tree import NEWEST_NAMING, Document, Names, Node, Tree
from stepseal.gltf.count import instance_count, primitive_triangles

ROOT = "."  # the path of the scene's root, whose name is the file's
_PLAYER, _OCCLUDER = "AnimationPlayer", "OccluderInstance3D"
_MATERIAL_SUFFIXES = {"alpha": "make it transparent", "vcol": "paint it with vertex colours"}


@dataclass
class Forecast:
    triangles: int = 0
    textured: int = 0
    names: dict[int, str] = field(default_factory=dict)  # each glTF node that arrives -> its name
    drawn: list[int] = field(default_factory=list)  # the glTF nodes whose mesh is drawn
    nodes: list[str] = field(default_factory=list)  # paths
    bones: list[str] = field(default_factory=list)
    clips: list[str] = field(default_factory=list)
    morphs: list[str] = field(default_factory=list)
    materials: dict[int, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    empty: bool = True  # no mesh is left, not even as a shape


def forecast(
    document: Document, dialect: Dialect, params: Mapping[str, Any] | None = None, stem: str = ""
) -> Forecast:
    """`params` are those of the model's sidecar, and `stem` is its file's name."""
    return _Forecaster(document, dialect, params or {}, stem).result


class _Forecaster:
    def __init__(
        self, document: Document, dialect: Dialect, params: Mapping[str, Any], stem: str
    ) -> None:
        self.document, self.dialect, self.params = document, dialect, params
        self.result = result = Forecast()
        self.reads_suffixes = params.get("nodes/use_name_suffixes", True)
        tree = Tree(document, dialect, params.get("gltf/naming_version", NEWEST_NAMING), stem)
        self.root = tree.root
        if document.get("animations") and params.get("animation/import", True):
            self.root.add(Node(_PLAYER))
        self._apply_suffixes()
        self._apply_node_settings()
        kept = dict(self.root.below())
        for node in (self.root, *kept.values()):
            if node.index is not None and not node.is_attachment:
                result.names.setdefault(node.index, ROOT if node is self.root else node.name)
                if node.draws:
                    self._add_mesh(node.index)
        if any(node.name.startswith("Skeleton3D") for node in kept.values()):
            result.names |= tree.bones
            result.bones = sorted(set(tree.bones.values()))
        if _PLAYER in kept:
            self._add_clips()
        result.nodes, result.morphs = sorted(kept), sorted(set(result.morphs))
        result.warnings = few(result.warnings)

    def _settings(self, kind: str, name: str) -> Mapping[str, Any]:
        settings: Mapping[str, Any] = (
            self.params.get("_subresources", {}).get(kind, {}).get(name, {})
        )
        return settings

    def _apply_suffixes(self) -> None:
        waiting, found = list(reversed(self.root.children.values())), []
        self.result.empty = not self.root.draws
        while waiting:
            node = waiting.pop()
            suffix, name = self._suffix(node)
            self.result.empty &= not node.draws or suffix == "noimp"
            if suffix:
                found.append((node, suffix, name))
            if not (suffix and EFFECTS[suffix].drops_branch):
                waiting += reversed(node.children.values())
        for node, suffix, name in reversed(found):
            effect = EFFECTS[suffix]
            if suffix.startswith("occ") and _OCCLUDER not in self.root.children:
                self.root.add(Node(_OCCLUDER))
            if effect.drops_branch:
                node.remove()
                continue
            node.draws &= not effect.drops_mesh
            if effect.wraps:
                node = _wrapped(node, node.name if suffix == "rigid" else name)
            elif name and node.parent and (effect.drops_mesh or name not in node.parent.children):
                parent, node.name = node.remove(), name
                parent.add(node)
            _add_below(node, effect.adds)

    def _suffix(self, node: Node) -> tuple[str | None, str]:
        """The one that Godot acts on, and the node's name afterwards."""
        if not self.reads_suffixes or (node.is_attachment and not self.dialect.names_attachments):
            return None, node.name
        entry = {} if node.index is None else self.document["nodes"][node.index]
        has_types = self.params.get("nodes/use_node_type_suffixes", True)
        for suffix in self.dialect.suffixes if has_types else ("noimp",):
            shorter = without(node.name, suffix, self.dialect)
            if shorter is not None and (node.draws or not EFFECTS[suffix].needs_mesh):
                self._warn("node", entry.get("name", node.name), suffix, EFFECTS[suffix].words)
                return suffix, shorter
        name = self.document["meshes"][int(entry["mesh"])].get("name", "") if node.draws else ""
        for suffix in ON_MESH_NAMES if has_types else ():
            known = suffix in self.dialect.suffixes
            if known and without(self.dialect.node_name(name), suffix, self.dialect) is not None:
                self._warn("mesh", name, suffix, EFFECTS[suffix].words)
                return suffix, node.name
        return None, node.name

    def _warn(self, kind: str, name: str, suffix: str, effect: str) -> None:
        self.result.warnings.append(warning(kind, name, suffix, effect))

    def _apply_node_settings(self) -> None:
        for path, node in reversed(list(self.root.below())):
            settings = self._settings("nodes", f"PATH:{path}")
            if settings.get("import/skip_import"):
                node.remove()
            elif node.draws and settings.get("generate/physics"):
                body = settings.get("physics/body_type", 0)
                if body == 1:
                    _add_below(_wrapped(node, node.name), "CollisionShape3D")
                else:
                    _add_below(node, f"{'Area3D' if body else 'StaticBody3D'}/CollisionShape3D")

    def _add_mesh(self, index: int) -> None:
        result, node = self.result, self.document["nodes"][index]
        accessors, mesh = (
            self.document.get("accessors", []),
            self.document["meshes"][int(node["mesh"])],
        )
        result.drawn.append(index)
        extras = mesh.get("extras")
        names = extras.get("targetNames") if isinstance(extras, dict) else None
        for primitive in mesh["primitives"]:
            count = primitive_triangles(primitive, accessors) * instance_count(node, accessors)
            result.triangles += count
            for n, _ in enumerate(primitive.get("targets", ())):
                name = names[n] if isinstance(names, list) and n < len(names) else f"morph_{n}"
                result.morphs.append(str(name).replace(":", "_"))
            if "material" in primitive:
                material = self._add_material(int(primitive["material"]))
                replaced = "KHR_materials_pbrSpecularGlossiness" in material.get("extensions", {})
                if "baseColorTexture" in material.get("pbrMetallicRoughness", {}) and not replaced:
                    result.textured += count

    def _add_material(self, index: int) -> Document:
        material: Document = self.document["materials"][index]
        name = own = material.get("name") or f"material_{index}"
        for suffix, effect in _MATERIAL_SUFFIXES.items() if self.reads_suffixes else ():
            if (shorter := without(name, suffix, self.dialect)) is not None:
                self._warn("material", own, suffix, f"{effect}, and call it {shorter}")
                name = shorter
        self.result.materials[index] = name
        return material

    def _add_clips(self) -> None:
        used, clips = Names(), set()
        for animation in self.document.get("animations", ()):
            own = animation.get("name") or "Animation"
            name = used.unique(re.sub(r"[,\[]", "_", self.dialect.node_name(own)))
            ending = re.search(r"^(loop|cycle)|(loop|cycle)$", own.lower())
            loops = ending[0] if ending else None
            for suffix in ("loop_mode", "loop", "cycle") if self.reads_suffixes else ():
                if (shorter := without(name, suffix, self.dialect)) is not None:
                    name, loops = shorter, suffix
            if loops:
                self.result.warnings.append(
                    f"the clip {own} has {loops} in its name, so Godot will loop it"
                    + f", and call it {name}" * (name != own)
                    + "; rename it if that isn't meant"
                )
            settings = self._settings("animations", name)
            slices = range(1, min(int(settings.get("slices/amount") or 0), 256) + 1)
            clips |= {name, *(str(settings.get(f"slice_{n}/name", "")) for n in slices)}
        self.result.clips = sorted(clips - {""})


def _wrapped(node: Node, name: str) -> Node:
    """A new node in its place, which holds it and its children."""
    holder = node.remove().add(Node(name))
    for child in list(node.children.values()):
        child.remove()
        holder.add(child)
    node.name = name
    holder.add(node)
    return holder


def _add_below(node: Node, path: str) -> None:
    for name in filter(None, path.split("/")):
        node = node.add(Node(name))


def find_arrived(index: int, name: str, expected: Forecast, arrived: Iterable[str]) -> str | None:
    """What the engine calls a glTF node. Versions differ in case, punctuation and numbering."""
    wanted = expected.names.get(index)
    if wanted in (None, ROOT):
        return wanted
    others = set(expected.names.values()) - {wanted}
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
