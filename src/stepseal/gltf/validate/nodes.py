"""Nodes, scenes and skins: the hierarchy is a forest, and what hangs in it fits together."""

import math

from stepseal.gltf import limits
from stepseal.gltf.validate.matrices import is_trs
from stepseal.gltf.validate.meshes import set_count, target_count
from stepseal.gltf.validate.sizes import hold
from stepseal.gltf.validate.state import FLOAT, Json, Validation, children, formats

UNIT_QUATERNION = 0.00769  # how far from 1 a length may be: the error of storing it in bytes

_AT_REST = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}
_IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]
_BIND_FORMATS = formats("MAT4", plain=(FLOAT,))
_BINDS = "inverse bind matrices"


def check_nodes(model: Validation) -> None:
    forest = _Forest(model)
    hold(model, forest.depth, limits.NODE_DEPTH, "levels of nodes")
    skinning = [_skinned_primitives(mesh) for mesh in model.all("meshes")]
    for pointer, node in model.each("nodes"):
        _check_transform(model, node, pointer)
        _check_mesh(model, node, skinning, pointer)
    scenes = _check_scenes(model, forest)
    roots = [_check_skin(model, forest, skin, pointer) for pointer, skin in model.each("skins")]
    for index, node in enumerate(model.all("nodes")):
        if node.get("skin") is not None:
            _check_skinned(model, forest, index, scenes, roots[node["skin"]])


class _Forest:
    """Parents, roots, and depth-first numbers that tell ancestry in one comparison."""

    def __init__(self, model: Validation) -> None:
        self.parents = self._parents(model)
        self.roots: dict[int, int] = {}
        self.first: dict[int, int] = {}
        self.last: dict[int, int] = {}
        self.depth = 0
        below: dict[int, list[int]] = {}
        for child, parent in self.parents.items():
            below.setdefault(parent, []).append(child)
        for index in range(len(model.all("nodes"))):
            if index not in self.parents:
                self._number(index, below)
        self._report_loops(model)

    @staticmethod
    def _parents(model: Validation) -> dict[int, int]:
        parents: dict[int, int] = {}
        for index, node in enumerate(model.all("nodes")):
            for child in node.get("children") or ():
                if child in parents:
                    message = f"node {child} is a child of node {parents[child]} already"
                    model.error("NODE_PARENT_OVERRIDE", f"/nodes/{index}/children", message)
                if child is not None:
                    parents[child] = index
        return parents

    def _number(self, root: int, below: dict[int, list[int]]) -> None:
        waiting, depth = [root], 0
        while waiting:
            index = waiting.pop()
            if index in self.first:
                self.last[index] = len(self.first)
                depth -= 1
            else:
                depth += 1
                self.depth = max(self.depth, depth)
                self.roots[index], self.first[index] = root, len(self.first)
                waiting += [index, *below.get(index, ())]

    def _report_loops(self, model: Validation) -> None:
        walked: dict[int, int] = {}
        for start in self.parents.keys() - self.roots.keys():
            index = start
            while index not in walked:
                walked[index] = start
                index = self.parents[index]
            if walked[index] == start and start not in self.roots:
                model.error("NODE_LOOP", f"/nodes/{index}", "the node is its own ancestor")

    def root_of(self, index: int) -> int:
        """A node in a loop stands for itself."""
        return self.roots.get(index, index)

    def holds(self, ancestor: int, index: int) -> bool:
        if index not in self.first:
            return True  # in a loop, which has been reported
        return self.first.get(ancestor, 0) <= self.first[index] < self.last.get(ancestor, 0)


def _check_transform(model: Validation, node: Json, pointer: str) -> None:
    if matrix := node.get("matrix"):
        if any(node.get(key) for key in _AT_REST):
            message = "a node has a matrix, or translation, rotation and scale; not both"
            model.error("NODE_MATRIX_TRS", f"{pointer}/matrix", message)
        if matrix != _IDENTITY and not is_trs(matrix):
            message = "the matrix shears, projects or flattens; apply the transform before export"
            model.error("NODE_MATRIX_NON_TRS", f"{pointer}/matrix", message)
    if (
        node.get("rotation")
        and abs((length := math.hypot(*node["rotation"])) - 1) > UNIT_QUATERNION
    ):
        message = f"expected a quaternion of length 1, got {length:.6g}"
        model.error("ROTATION_NON_UNIT", f"{pointer}/rotation", message)


def _skinned_primitives(mesh: Json) -> set[bool]:
    return {
        set_count(primitive, "JOINTS") == set_count(primitive, "WEIGHTS") > 0
        for primitive in mesh.get("primitives") or ()
    }


def _check_mesh(model: Validation, node: Json, skinning: list[set[bool]], pointer: str) -> None:
    for key in ("skin", "weights"):
        if key in node and "mesh" not in node:
            model.error("UNSATISFIED_DEPENDENCY", f"{pointer}/{key}", "mesh is missing")
    mesh = model.at("meshes", node.get("mesh"))
    if not mesh.get("primitives"):
        return
    if node.get("weights") and len(node["weights"]) != target_count(mesh):
        message = f"{len(node['weights'])} weights for {target_count(mesh)} morph targets"
        model.error("NODE_WEIGHTS_INVALID", f"{pointer}/weights", message)
    if node.get("skin") is not None and False in skinning[node["mesh"]]:
        message = "the node has a skin, but part of its mesh has no joints and weights"
        model.error("NODE_SKIN_WITH_NON_SKINNED_MESH", pointer, message)
    if "skin" not in node and True in skinning[node["mesh"]]:
        message = "the mesh has joints, but the node has no skin"
        model.warn("NODE_SKINNED_MESH_WITHOUT_SKIN", pointer, message)


def _check_scenes(model: Validation, forest: _Forest) -> dict[int, set[int]]:
    """Returns the scenes that each root node is in."""
    scenes: dict[int, set[int]] = {}
    for number, scene in enumerate(model.all("scenes")):
        for pointer, index in children(scene, "nodes", f"/scenes/{number}"):
            if index in forest.parents:
                message = f"node {index} is a child of node {forest.parents[index]}"
                model.error("SCENE_NON_ROOT_NODE", pointer, message)
            scenes.setdefault(forest.root_of(index), set()).add(number)
    return scenes


def _check_skin(model: Validation, forest: _Forest, skin: Json, pointer: str) -> int | None:
    """Returns the root node of the tree that holds the joints."""
    if skin.get("inverseBindMatrices") is not None:
        _check_binds(model, skin, f"{pointer}/inverseBindMatrices")
    listed = [joint for joint in skin.get("joints") or () if joint is not None]
    joints = _last_in_one_tree(forest, listed)
    if skin.get("joints") and (not joints or len(set(map(forest.root_of, listed))) > 1):
        report = model.warn if joints else model.error
        message = "the joints are not in one tree; give them one parent"
        report("SKIN_NO_COMMON_ROOT", f"{pointer}/joints", message)
    skeleton = skin.get("skeleton")
    if skeleton is not None and {forest.holds(skeleton, joint) for joint in joints} != {True}:
        message = f"node {skeleton} isn't above every joint"
        model.error("SKIN_SKELETON_INVALID", f"{pointer}/skeleton", message)
    return forest.roots.get(joints[0]) if joints else None


def _last_in_one_tree(forest: _Forest, joints: list[int]) -> list[int]:
    """The joints by which the Khronos validator judges a skin.

    It starts afresh after each joint that lies in another tree than those before it, so it
    passes many skins with several roots.
    """
    run: list[int] = []
    for joint in joints:
        if run and forest.root_of(joint) != forest.root_of(run[0]):
            run.clear()
        else:
            run.append(joint)
    return run


def _check_binds(model: Validation, skin: Json, pointer: str) -> None:
    index = skin["inverseBindMatrices"]
    accessor = model.use_accessor(index, _BINDS, _BINDS, pointer)
    if model.check_format(accessor, _BIND_FORMATS, "SKIN_IBM_INVALID_FORMAT", pointer):
        model.expect_values(index, "binds")
    if model.stride_of(accessor):
        model.error("SKIN_IBM_ACCESSOR_WITH_BYTESTRIDE", pointer, f"{_BINDS} can't have a stride")
    joints = len(skin.get("joints") or ())
    if (accessor.get("count") or joints) < joints:
        message = f"{accessor['count']} matrices for {joints} joints"
        model.error("INVALID_IBM_ACCESSOR_COUNT", pointer, message)


def _check_skinned(
    model: Validation,
    forest: _Forest,
    index: int,
    scenes: dict[int, set[int]],
    joints_root: int | None,
) -> None:
    node, pointer = model.at("nodes", index), f"/nodes/{index}"
    at_rest = _AT_REST | {"matrix": _IDENTITY}
    if any((node.get(key) or rest) != rest for key, rest in at_rest.items()):
        message = "a skinned mesh follows its joints, and ignores its node's transform"
        model.warn("NODE_SKINNED_MESH_LOCAL_TRANSFORMS", pointer, message)
    if index in forest.parents:
        message = "a skinned mesh follows its joints, and ignores its parents' transforms"
        model.warn("NODE_SKINNED_MESH_NON_ROOT", pointer, message)
    shown_in = scenes.get(forest.root_of(index), set())
    if joints_root is not None and not shown_in <= scenes.get(joints_root, set()):
        model.error("NODE_SKIN_NO_SCENE", pointer, "the mesh is in a scene that lacks its joints")
