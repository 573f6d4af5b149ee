"""The nodes and bones that Godot 4 builds from a glTF scene, with the names that it gives them."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from stepseal.engines.godot.adapter import Dialect
from stepseal.gltf.count import scene_nodes

Document = Mapping[str, Any]

NEWEST_NAMING = 2  # gltf/naming_version: 0 is that of Godot 4.0 and 4.1, and 1 that of 4.2 to 4.4
_SKELETON = "Skeleton3D"


class Node:
    def __init__(self, name: str, index: int | None = None, *, draws: bool = False) -> None:
        self.name = name
        self.index = index  # of the glTF node that it stands for
        self.draws = draws
        self.is_attachment = False
        self.parent: Node | None = None
        self.children: dict[str, Node] = {}

    def add(self, child: "Node") -> "Node":
        """A child whose name is taken gets the next number."""
        if child.name in self.children:
            stem = child.name.rstrip("0123456789")
            digits = child.name[len(stem) :][:9]
            number = int(digits or 1)
            while child.name in self.children:
                number += 1
                child.name = f"{stem}{number:0{len(digits)}}"
        child.parent, self.children[child.name] = self, child
        return child

    def remove(self) -> "Node":
        """Gives its former parent."""
        parent, self.parent = self.parent, None
        assert parent is not None
        del parent.children[self.name]
        return parent

    def below(self) -> Iterator[tuple[str, "Node"]]:
        """Each node under it with its path, parents first."""
        waiting = [(child.name, child) for child in reversed(self.children.values())]
        while waiting:
            path, node = waiting.pop()
            yield path, node
            waiting += [(f"{path}/{each.name}", each) for each in reversed(node.children.values())]


class Names:
    """Gives each name out once, and numbers the later ones."""

    def __init__(self, *taken: str) -> None:
        self.taken = dict.fromkeys(taken, 1)

    def unique(self, name: str, joint: str = "") -> str:
        result = name
        while result in self.taken:
            self.taken[name] += 1
            result = f"{name}{joint}{self.taken[name]}"
        self.taken[result] = 1
        return result


class Tree:
    """Before suffixes and settings change it. `stem` is the file's name without its extension."""

    def __init__(self, document: Document, dialect: Dialect, naming: int, stem: str) -> None:
        self._document, self._dialect, self._naming = document, dialect, naming
        self._nodes = document.get("nodes", [])
        self._parents = {
            int(child): index
            for index, node in enumerate(self._nodes)
            for child in node.get("children", ())
        }
        self._skeleton_of = self._find_skeletons()
        self._skeletons: dict[int, Node] = {}
        self._names = self._give_names(stem)
        self.bones = {index: self._names[index] for index in self._skeleton_of}
        self.root = Node("")
        self._build()

    def _find_skeletons(self) -> dict[int, int]:
        """Each bone -> a number for its skeleton. Nodes between joints become bones too."""
        leader: dict[int, int] = {}

        def find(bone: int) -> int:
            while leader.setdefault(bone, bone) != bone:
                leader[bone] = bone = leader[leader[bone]]
            return bone

        for skin in self._document.get("skins", ()):
            bones = self._connected({int(joint) for joint in skin["joints"]})
            for bone in bones:
                leader[find(bone)] = find(next(iter(bones)))
        siblings: dict[int | None, int] = {}
        for bone in list(leader):
            parent = self._parents.get(bone)
            other = parent if parent in leader else siblings.setdefault(parent, bone)
            leader[find(bone)] = find(other)
        return {bone: find(bone) for bone in leader}

    def _connected(self, joints: set[int]) -> set[int]:
        """With the nodes above them, up to where all the topmost ones are siblings."""
        above: dict[int | None, set[int]] = {}
        for joint in joints:
            node: int | None = joint
            while node is not None and node not in above.get(self._parents.get(node), ()):
                above.setdefault(self._parents.get(node), set()).add(node)
                node = self._parents.get(node)
        bones = {node for children in above.values() for node in children}
        top = above.get(None, set())
        while len(top) == 1 and not top & joints:
            bones -= top
            top = above[next(iter(top))]
        return bones

    def _give_names(self, stem: str) -> dict[int, str]:
        clean, used, names = self._dialect.node_name, Names(_SKELETON), {}
        if self._naming == 0 and (scenes := self._document.get("scenes")):
            name = scenes[int(self._document.get("scene", 0))].get("name", "")
            used.unique(clean(stem if not name or name.startswith("Scene") else name))
        for index, node in enumerate(self._nodes):
            if index not in self._skeleton_of:
                name = node.get("name")
                if not name:
                    name = "Mesh" if "mesh" in node else "Camera" if "camera" in node else "Node"
                    if self._naming == 0:
                        name = used.unique(name.replace("Camera", "Camera3D"))
                names[index] = used.unique(clean(name))
        each_skeleton = {each: Names(*used.taken) for each in set(self._skeleton_of.values())}
        waiting = sorted(
            (
                bone
                for bone in self._skeleton_of
                if self._parents.get(bone) not in self._skeleton_of
            ),
            reverse=True,
        )
        while waiting:
            node = self._nodes[bone := waiting.pop()]
            among = each_skeleton[self._skeleton_of[bone]] if self._naming >= 2 else used
            names[bone] = among.unique(re.sub("[:/]", "_", node.get("name") or "bone"), "_")
            children = map(int, node.get("children", ()))
            waiting += sorted(set(children) & self._skeleton_of.keys() - names.keys(), reverse=True)
        return names

    def _build(self) -> None:
        single = "GODOT_single_root" in self._document.get("extensionsUsed", ())
        places: dict[int | None, Node] = {None: self.root}  # where each node's children go
        skinned = []
        for index in scene_nodes(self._document):
            entry, above = self._nodes[index], self._parents.get(index)
            node = Node(self._dialect.node_name(self._names[index]), index, draws="mesh" in entry)
            is_skinned = node.draws and "skin" in entry
            if index in self._skeleton_of:
                if self._skeleton_of[index] not in self._skeletons:
                    skeleton = self._attach(Node(_SKELETON), above, places)
                    self._skeletons[self._skeleton_of[index]] = skeleton
                places[index] = self._skeletons[self._skeleton_of[index]]
                light = "KHR_lights_punctual" in entry.get("extensions", ())
                if not is_skinned and (node.draws or light or "camera" in entry):
                    places[index] = self._attach(node, index, places)
            elif single and index == 0 and not is_skinned:
                self.root = places[index] = node
            elif not is_skinned:
                places[index] = self._attach(node, above, places)
            elif entry.get("children"):  # they stay where they are, while the mesh moves
                places[index] = self._attach(Node(node.name, index), above, places)
            if is_skinned:
                skinned.append((node, self._document["skins"][int(entry["skin"])]["joints"][0]))
        for node, joint in skinned:
            self._skeletons.get(self._skeleton_of[int(joint)], self.root).add(node)

    def _attach(self, node: Node, above: int | None, places: dict[int | None, Node]) -> Node:
        """What hangs from a bone goes into a BoneAttachment3D."""
        place = places.get(above, self.root)
        if above in self._skeleton_of and place is self._skeletons[self._skeleton_of[above]]:
            shared = self._naming >= 2
            name = self._dialect.node_name(self._names[above]) if shared else node.name
            place = place.add(Node(name, above if shared else None))
            place.is_attachment = True
            if shared:
                places[above] = place
        return place.add(node)
