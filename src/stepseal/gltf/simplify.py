"""A model's primitives into the edge collapse, and back."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from stepseal.geometry import transforms
from stepseal.geometry.collapse import Collapsed, Collapser, Patch
from stepseal.geometry.collapse_tables import PAINT, PLACE, SHADE
from stepseal.geometry.transforms import Floats
from stepseal.geometry.weld import unique_rows
from stepseal.gltf import scene
from stepseal.gltf.asset import Asset
from stepseal.gltf.count import instance_count, scene_nodes
from stepseal.gltf.primitive import Primitive

Key = tuple[int, int]  # mesh, primitive
LOCK = "_LOCK"

# What a difference of 1 in an attribute is worth, in diagonals.
PAINT_WEIGHT = 0.02
SHADE_WEIGHT = 0.002
SKIN_WEIGHT = 0.05
FLAT_COSINE = 0.999
FLAT_SHARE = 0.9  # a primitive with this many flat faces is flat-shaded


class Simplifier:
    """Shares one budget among all meshes, by their error as they are drawn in the world."""

    def __init__(
        self,
        asset: Asset,
        step_limit: float = np.inf,
        *,
        strict: bool = False,
        frozen: Collection[int] = (),
        spare: Mapping[Key, NDArray[np.bool_]] | None = None,
    ) -> None:
        """`frozen` meshes are left alone. `spare` faces are collapsed, but not counted."""
        self._primitives, patches = {}, []
        draws, shapes = mesh_draws(asset), _shapes(asset)
        self._fixed = [0, 0]  # stored, drawn
        for key, primitive in asset.primitives().items():
            faces = len(primitive.triangles)
            if key[0] in frozen or "POSITION" not in primitive.attributes:
                self._fixed = [self._fixed[0] + faces, self._fixed[1] + faces * draws[key[0]]]
            elif faces:
                self._primitives[key] = primitive = _without_unused(primitive)
                patch = _patch(primitive, shapes[key[0]])
                uncounted = (spare or {}).get(key)
                patches.append(replace(patch, body=key[0], draws=draws[key[0]], spare=uncounted))
        self._collapser = Collapser(_scaled(patches), step_limit, strict) if patches else None

    def reduce(self, triangles: int) -> dict[Key, Primitive]:
        """The primitives that changed, for `rewrite`. Call again for a smaller number."""
        if self._collapser is None:
            return {}
        results = self._collapser.reduce(triangles - self._fixed[0], triangles - self._fixed[1])
        return {
            key: _rebuilt(primitive, result)
            for (key, primitive), result in zip(self._primitives.items(), results, strict=True)
            if 0 < len(result.faces) < len(primitive.triangles)
        }


def marked(primitive: Primitive) -> NDArray[np.bool_] | None:
    """The vertices that their author has locked."""
    values = primitive.attributes.get(LOCK)
    return None if values is None else values.reshape(len(values), -1)[:, 0] > 0


def _without_unused(primitive: Primitive) -> Primitive:
    used = np.zeros(primitive.vertex_count, bool)
    used[primitive.triangles] = True
    return primitive if used.all() else primitive.with_triangles(primitive.triangles)


def mesh_draws(asset: Asset) -> list[int]:
    """How often the default scene draws each mesh."""
    draws = [0] * len(asset.document.get("meshes", ()))
    for index in scene_nodes(asset.document):
        if "mesh" in (node := asset.item("nodes", index)):
            draws[int(node["mesh"])] += instance_count(node, asset.document.get("accessors", []))
    return draws


def _shapes(asset: Asset) -> list[Floats]:
    """For each mesh the 3 x 3 of its largest use, so that errors compare in metres."""
    shapes = [np.eye(3)] * len(asset.document.get("meshes", ()))
    sizes: dict[int, float] = {}
    world = scene.world_matrices(asset)
    for index, node in enumerate(asset.document.get("nodes", ())):
        if "mesh" not in node:
            continue
        if "skin" in node:
            uses = scene.joint_matrices(asset, node["skin"], world)
        else:
            instances = scene.instance_matrices(asset, index)
            uses = (
                world[[index]]
                if instances is None
                else transforms.multiply(world[index], instances)
            )
        scales = transforms.lengths(uses[:, :3, :3].reshape(-1, 9))
        chosen = np.argsort(scales, kind="stable")[len(uses) // 2 if "skin" in node else -1]
        shape, size = uses[chosen, :3, :3], float(scales[chosen])
        if size > sizes.get(mesh := int(node["mesh"]), 0.0):
            squashed = abs(transforms.determinant(shape)) < 1e-9 * size * size * size
            shapes[mesh], sizes[mesh] = np.eye(3) * size if squashed else shape, size
    return shapes


def _channel(name: str) -> int:
    if name == "POSITION" or name.startswith(("JOINTS_", "WEIGHTS_")):
        return PLACE
    return SHADE if name in ("NORMAL", "TANGENT") else PAINT


def _patch(primitive: Primitive, shape: Floats) -> Patch:
    """Its PLACE traits are three columns of skin, then any morphs in metres."""
    count = primitive.vertex_count
    columns: list[list[NDArray]] = [[np.zeros((count, 0))] for _ in (PLACE, PAINT, SHADE)]
    for name in sorted(primitive.attributes):
        if (channel := _channel(name)) != PLACE:
            values = primitive.floats(name).reshape(count, -1)
            moves = [target[name] for target in primitive.targets if name in target]
            weight = np.float32(PAINT_WEIGHT if channel == PAINT else SHADE_WEIGHT)
            columns[channel] += [weight * v for v in (values, *_blended(moves, count))]
    skin = scene.influences(primitive)
    morphs = _blended([target.get("POSITION") for target in primitive.targets], count)
    if skin or morphs:
        columns[PLACE] += [_skin_traits(*skin) if skin else np.zeros((count, 3))]
        columns[PLACE] += [transforms.turn(shape, moves) for moves in morphs]
    return Patch(
        positions=transforms.turn(shape, primitive.floats("POSITION").astype(np.float64)),
        triangles=primitive.triangles,
        traits=tuple(np.hstack(group, dtype=np.float32) for group in columns),
        locked=marked(primitive),
    )


def _scaled(patches: list[Patch]) -> list[Patch]:
    """Turns the morphs from metres into diagonals."""
    size = max(float(transforms.lengths(np.ptp(p.positions, axis=0))) for p in patches) or 1.0
    for patch in patches:
        assert patch.traits is not None
        patch.traits[PLACE][:, 3:] /= np.float32(size)
    return patches


def _codes(numbers: NDArray, salt: int) -> NDArray[np.int64]:
    """A well-scattered whole number from -1024 to 1023 for each."""
    mixed = (numbers.astype(np.uint64) * np.uint64(8) + np.uint64(salt + 1)) * np.uint64(
        0x9E3779B97F4A7C15
    )
    mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    return (mixed >> np.uint64(53)).astype(np.int64) - 1024


def _skin_traits(joints: NDArray[np.int64], weights: Floats) -> Floats:
    """Each joint is a scattered point, and a vertex their blend. Slot order has no effect."""
    shares = np.rint(weights * 1024).astype(np.int64)
    blends = [(shares * _codes(joints, axis)).sum(axis=1) for axis in range(3)]
    return np.stack(blends, axis=1) * (SKIN_WEIGHT / 1024 / 1024)


def _blended(moves: list[NDArray | None] | list[NDArray], count: int) -> list[NDArray]:
    """Two mixtures that stand for any number of morph targets."""
    mixtures = []
    for salt in (0, 1):
        codes = _codes(np.arange(len(moves)), salt) / 1024
        factors = np.where(codes < 0, codes - 1, codes + 1) / 2
        terms = (
            values.reshape(count, -1) * factor
            for values, factor in zip(moves, factors, strict=True)
            if values is not None
        )
        if (mixture := next(terms, None)) is not None:
            mixtures.append(sum(terms, mixture))
    return mixtures


def _rebuilt(primitive: Primitive, result: Collapsed) -> Primitive:
    sources = result.sources.reshape(-1, 3)
    normals = _flat_normals(primitive, result)
    keys = [sources] if normals is None else [sources[:, [PLACE, PAINT]], normals]
    first, corners = unique_rows(keys)

    def taken(group: Mapping[str, NDArray]) -> dict[str, NDArray]:
        return {name: values[sources[first, _channel(name)]] for name, values in group.items()}

    attributes, normalized = taken(primitive.attributes), primitive.normalized
    if normals is not None:
        attributes["NORMAL"], normalized = normals[first], normalized - {"NORMAL"}
    targets = [taken(target) for target in primitive.targets]
    return Primitive(attributes, corners.reshape(-1, 3), targets, normalized)


def _flat_normals(primitive: Primitive, result: Collapsed) -> NDArray[np.float32] | None:
    """Each corner's normal if the primitive is flat-shaded: a face that moved gets its own."""
    if "NORMAL" not in primitive.attributes or "TANGENT" in primitive.attributes:
        return None
    positions = primitive.floats("POSITION").astype(np.float64)
    normals = primitive.floats("NORMAL")

    def face_normals(triangles: NDArray) -> Floats:
        a, b, c = (positions[triangles[:, slot]] for slot in range(3))
        return transforms.normalised(transforms.cross(b - a, c - a))

    def is_flat(triangles: NDArray) -> NDArray[np.bool_]:
        a, b, c = (normals[triangles[:, slot]] for slot in range(3))
        return (np.abs(a - b) + np.abs(a - c)).max(axis=1) < 1e-3

    every = max(1, len(primitive.triangles) // 10_000)
    if is_flat(primitive.triangles[::every]).mean() < FLAT_SHARE or _morphs_normals(primitive):
        return None
    before = primitive.triangles[result.faces]
    old, new = face_normals(before), face_normals(result.sources[:, :, PLACE])
    flat = is_flat(before)
    shading = normals[result.sources[:, :, SHADE]]
    shading[flat] = normals[before[flat]]
    turned = flat & (transforms.inner(old, new) < FLAT_COSINE) & new.any(axis=1)
    backward = transforms.inner(old, shading[:, 0].astype(np.float64)) < 0
    shading[turned] = np.where(backward[:, None], -new, new)[turned, None]
    shading = shading.reshape(-1, 3)
    if "NORMAL" in primitive.normalized:
        return transforms.normalised(shading.astype(np.float64)).astype(np.float32)
    return shading


def _morphs_normals(primitive: Primitive) -> bool:
    return any("NORMAL" in target for target in primitive.targets)
