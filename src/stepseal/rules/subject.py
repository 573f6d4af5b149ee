"""The model as a rule sees it. Each answer is worked out once, and only if a rule asks."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stepseal.geometry.shells import Shells, find_shells
from stepseal.geometry.surface import Surface
from stepseal.geometry.topology import joined
from stepseal.geometry.transforms import Floats
from stepseal.gltf import scene
from stepseal.gltf.asset import Asset, Primitive
from stepseal.gltf.count import primitive_triangles, scene_nodes
from stepseal.gltf.faults import reading
from stepseal.gltf.images import image_pixels
from stepseal.gltf.materials import texture_images
from stepseal.rules import Finding
from stepseal.rules.catalogue import RULES
from stepseal.rules.levels import level_of
from stepseal.wording import listing

Json = Mapping[str, Any]

# Godot makes shapes of these meshes, or drops them, so their looks don't matter.
_NOT_DRAWN = re.compile(r"[-_$](colonly|convcolonly|occonly|navmesh|noimp)[\d._ ]*$", re.IGNORECASE)


class Part(NamedTuple):
    """One primitive of triangles, on one node."""

    name: str
    node: int
    mesh: int
    primitive: int
    entry: Json


class Paint(NamedTuple):
    """A material, and the parts that are drawn with it."""

    name: str
    entry: Json
    parts: list[Part]

    @property
    def pbr(self) -> Json:
        return dict(self.entry.get("pbrMetallicRoughness", {}))

    def extension(self, name: str) -> Any:
        return self.entry.get("extensions", {}).get(f"KHR_materials_{name}")

    def slots(self) -> dict[str, Json]:
        """The textures that Godot draws, by what an artist calls them."""
        gloss = self.extension("pbrSpecularGlossiness") or {}
        slots = {
            "colour": gloss.get("diffuseTexture") or self.pbr.get("baseColorTexture"),
            "metal and roughness": self.pbr.get("metallicRoughnessTexture"),
            "normal": self.entry.get("normalTexture"),
            "occlusion": self.entry.get("occlusionTexture"),
            "emission": self.entry.get("emissiveTexture"),
        }
        return {role: slot for role, slot in slots.items() if slot}


class Subject:
    """`policy` is the step's. `drawn` saves placing the model again, if the step has done so."""

    def __init__(self, asset: Asset, policy: Json, drawn: list[Surface] | None = None) -> None:
        self.asset, self.document, self.policy, self._drawn = asset, asset.document, policy, drawn

    def findings(self, step: str) -> list[Finding]:
        """Of that step's rules that have a file, and are not turned off."""
        chosen = self.policy.get("rules", {})
        return [
            finding
            for name, rule in RULES.items()
            if rule.step == step and rule.has_file and level_of(name, chosen) != "off"
            for finding in self.findings_of(name)
        ]

    def findings_of(self, rule: str) -> list[Finding]:
        find = import_module(f"stepseal.rules.{rule}").find
        with reading(self.asset.bundle.entry, f"what the rule {rule} looks at"):
            return [Finding(rule, message) for message in find(self)]

    @cached_property
    def nodes(self) -> dict[int, Json]:
        """Those of the default scene."""
        return {index: self.document["nodes"][index] for index in scene_nodes(self.document)}

    @cached_property
    def parts(self) -> list[Part]:
        return [
            Part(scene.part_name(self.asset, index), index, int(node["mesh"]), number, entry)
            for index, node in self.nodes.items()
            if "mesh" in node and not _NOT_DRAWN.search(node.get("name", ""))
            for number, entry in enumerate(self.asset.item("meshes", node["mesh"])["primitives"])
            if "POSITION" in entry["attributes"]
            and primitive_triangles(entry, self.document["accessors"])
        ]

    @cached_property
    def paints(self) -> list[Paint]:
        found: dict[int, Paint] = {}
        for part in self.parts:
            if (index := part.entry.get("material")) is not None:
                entry = self.asset.item("materials", index)
                name = f"material {entry.get('name') or index}"
                found.setdefault(index, Paint(name, entry, [])).parts.append(part)
        return list(found.values())

    @cached_property
    def surfaces(self) -> list[Surface]:
        drawn = self._drawn or scene.surfaces(self.asset, textures=False)
        shown = {part.node for part in self.parts}
        return [surface for surface in drawn if surface.node in shown]

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        return scene.bounds(self.surfaces)

    @cached_property
    def shells(self) -> Shells:
        positions, triangles, _ = joined(self.surfaces)
        nodes = np.repeat(
            [surface.node for surface in self.surfaces],
            [len(surface.positions) for surface in self.surfaces],
        )
        return find_shells(positions, triangles, nodes)

    @cached_property
    def is_figure(self) -> bool:
        """Whether it is a character, or has a skin and may be one."""
        kind = self.policy.get("kind", "scenery")
        has_skin = any("skin" in self.nodes[part.node] for part in self.parts)
        return kind == "character" or (kind == "scenery" and has_skin)

    def data(self, part: Part) -> Primitive:
        return self.asset.primitive(part.mesh, part.primitive)

    def pixels(self, slot: Json) -> NDArray[np.uint8] | None:
        """RGBA; None for a GPU format such as KTX2."""
        images = texture_images(self.asset.item("textures", slot["index"]))
        return image_pixels(self.asset, images[0]) if images else None


def names(things: Iterable[Part | Paint | str]) -> str:
    """Each name once, and not too many."""
    return listing(dict.fromkeys(each if isinstance(each, str) else each.name for each in things))
