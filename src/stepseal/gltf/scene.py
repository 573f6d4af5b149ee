"""What the default scene draws, in world space."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stepseal.geometry import transforms
from stepseal.geometry.surface import Surface
from stepseal.geometry.transforms import Floats
from stepseal.gltf import limits, materials
from stepseal.gltf.animation import poses
from stepseal.gltf.asset import Asset
from stepseal.gltf.count import INSTANCING, count_triangles, scene_nodes
from stepseal.gltf.faults import Undecodable, extension, reading
from stepseal.gltf.primitive import Primitive

FARTHEST = 1e15  # metres; beyond it squares and volumes overflow


def world_matrices(asset: Asset, animation: int | None = None, time: float = 0) -> Floats:
    """(nodes, 4, 4), acting on column vectors."""
    return poses(asset, animation, np.array([time], float)).world[0]


def surfaces(
    asset: Asset, animation: int | None = None, time: float = 0, textures: bool = True
) -> list[Surface]:
    """One for each node, primitive and GPU instance that draws triangles.

    Faces are in the primitive's order. So are vertices, unless it uses only a sliver of a large
    shared list.
    """
    if (drawn := count_triangles(asset.document).drawn) > limits.TRIANGLES:
        with reading(asset.bundle.entry, "the scene"):
            raise Undecodable(f"it draws {drawn:,} triangles, over {limits.TRIANGLES:,}")
    pose = poses(asset, animation, np.array([time], float))
    weights = {node: values[0] for node, values in pose.weights.items()}
    return posed_surfaces(asset, pose.world[0], weights, textures=textures)


def posed_surfaces(
    asset: Asset,
    world: Floats,
    weights: Mapping[int, Floats],
    *,
    nodes: Iterable[int] | None = None,
    textures: bool = True,
) -> list[Surface]:
    """As `surfaces`, with the world matrices and the animated morph weights given."""
    found: list[Surface] = []
    for node in scene_nodes(asset.document) if nodes is None else nodes:
        with reading(asset.bundle.entry, f"nodes[{node}]"):
            if "mesh" in asset.item("nodes", node):
                found += _node_surfaces(asset, node, world, weights.get(node), textures)
    return found


def bounds(surfaces: Sequence[Surface]) -> tuple[Floats, Floats]:
    """The box round every vertex that a face uses; zeros if nothing is drawn."""
    low, high = np.full(3, np.inf), np.full(3, -np.inf)
    for surface in surfaces:
        used = np.zeros(len(surface.positions), bool)
        used[surface.triangles] = True
        if used.any():
            axes = np.ascontiguousarray(surface.positions[used].T)
            low, high = np.minimum(low, axes.min(axis=1)), np.maximum(high, axes.max(axis=1))
    return (low, high) if low[0] <= high[0] else (np.zeros(3), np.zeros(3))


def part_name(asset: Asset, node: int) -> str:
    entry = asset.item("nodes", node)
    mesh = asset.item("meshes", entry["mesh"]) if "mesh" in entry else {}
    return str(entry.get("name") or mesh.get("name") or f"node {node}")


def instance_matrices(asset: Asset, node: int) -> Floats | None:
    """(instances, 4, 4) in the node's own space, or None without GPU instancing."""
    instancing = extension(asset.item("nodes", node), INSTANCING)
    if not instancing:
        return None
    given = {name: asset.floats(index) for name, index in instancing["attributes"].items()}
    count = len(next(iter(given.values())))
    rest = {"TRANSLATION": (0, 0, 0), "ROTATION": (0, 0, 0, 1), "SCALE": (1, 1, 1)}
    return transforms.compose(
        *(
            np.broadcast_to(np.asarray(given.get(name, value), float), (count, len(value)))
            for name, value in rest.items()
        )
    )


def joint_matrices(asset: Asset, skin: int, world: Floats) -> Floats:
    """(..., joints, 4, 4): from the bind pose to the world, given (..., nodes, 4, 4)."""
    entry = asset.item("skins", skin)
    for joint in entry["joints"]:
        asset.item("nodes", joint)
    joints = world[..., [int(joint) for joint in entry["joints"]], :, :]
    if "inverseBindMatrices" not in entry:
        return joints
    inverse = asset.floats(entry["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
    return transforms.multiply(joints, inverse[: len(entry["joints"])].astype(np.float64))


def influences(primitive: Primitive) -> tuple[NDArray[np.int64], Floats] | None:
    """Each vertex's joints, and weights that sum to 1; None if it isn't skinned."""
    sets = sorted(name[7:] for name in primitive.attributes if name.startswith("JOINTS_"))
    if not sets:
        return None
    joints = np.hstack([primitive.attributes[f"JOINTS_{n}"] for n in sets]).astype(np.int64)
    weights = np.hstack([primitive.floats(f"WEIGHTS_{n}") for n in sets]).astype(np.float64)
    total = transforms.inner(weights, np.ones(weights.shape[1]))
    weights[total == 0, 0] = total[total == 0] = 1
    return np.where(weights != 0, joints, 0), weights / total[:, None]


def default_weights(asset: Asset, node: int) -> Sequence[float]:
    entry = asset.item("nodes", node)
    return entry.get("weights", asset.item("meshes", entry["mesh"]).get("weights", ()))


def morphed(primitive: Primitive, name: str, weights: Sequence[float]) -> NDArray | None:
    if name not in primitive.attributes:
        return None
    values: NDArray = primitive.floats(name)
    for target, weight in zip(primitive.targets, weights, strict=False):
        if weight and name in target:
            values = values + target[name].astype(np.float64) * weight
    return values


def drawn_primitives(asset: Asset, mesh: int) -> Iterator[tuple[int, Primitive]]:
    for index in range(len(asset.item("meshes", mesh)["primitives"])):
        primitive = asset.primitive(mesh, index)
        if "POSITION" not in primitive.attributes or not len(primitive.triangles):
            continue
        if primitive.vertex_count > 4096 + 4 * primitive.triangles.size:
            primitive = primitive.with_triangles(primitive.triangles)
        yield index, primitive


def _node_surfaces(
    asset: Asset, node: int, world: Floats, animated: Floats | None, textures: bool
) -> Iterator[Surface]:
    entry = asset.item("nodes", node)
    weights = default_weights(asset, node) if animated is None else animated.tolist()
    for index, primitive in drawn_primitives(asset, entry["mesh"]):
        stored = asset.item("meshes", entry["mesh"])["primitives"][index]
        positions, normals = (morphed(primitive, name, weights) for name in ("POSITION", "NORMAL"))
        assert positions is not None
        shared = _appearance(asset, stored, primitive, weights, textures)
        shared.update(part=part_name(asset, node), node=node, mesh=int(entry["mesh"]))
        for matrix in _placements(asset, node, primitive, world):
            moved = transforms.move(matrix, positions)
            if not (np.abs(moved) < FARTHEST).all():
                raise Undecodable("a vertex is infinitely far away, or not a number")
            mirrored = np.mean(transforms.determinant(matrix) < 0) > 0.5
            yield Surface(
                positions=moved,
                triangles=primitive.triangles[:, [0, 2, 1]] if mirrored else primitive.triangles,
                normals=None if normals is None else _turned_normals(matrix, normals, mirrored),
                primitive=index,
                **shared,
            )


def _placements(asset: Asset, node: int, primitive: Primitive, world: Floats) -> Iterable[Floats]:
    """For each copy drawn, a matrix, or with a skin a matrix for each vertex."""
    entry = asset.item("nodes", node)
    if "skin" in entry and (skinned := influences(primitive)):
        joints, weights = skinned
        palette = joint_matrices(asset, entry["skin"], world)[:, :3]
        blended = np.zeros((len(joints), 3, 4))
        for slot in np.flatnonzero(weights.any(axis=0)):
            blended += palette[joints[:, slot]] * weights[:, slot, None, None]
        return [blended]
    instances = instance_matrices(asset, node)
    return [world[node]] if instances is None else transforms.multiply(world[node], instances)


def _turned_normals(matrix: Floats, normals: NDArray, mirrored: bool | np.bool_) -> NDArray:
    turned = transforms.normalised(transforms.turn(transforms.cofactors(matrix), normals))
    return (-turned if mirrored else turned).astype(np.float32)


def _appearance(
    asset: Asset,
    stored: Mapping[str, Any],
    primitive: Primitive,
    weights: Sequence[float],
    textures: bool,
) -> dict[str, Any]:
    index = stored.get("material")
    slot = None if index is None else materials.main_slot(asset.item("materials", index))
    uvs = morphed(primitive, materials.uv_set(slot), weights)
    colours = morphed(primitive, "COLOR_0", weights)
    if colours is not None:
        opaque = np.ones((len(colours), 4 - colours.shape[1]), np.float32)
        colours = np.hstack([colours.astype(np.float32), opaque])
    return {
        "material": materials.material(asset, index, textures),
        "uvs": None if uvs is None else materials.transformed_uvs(uvs.reshape(len(uvs), 2), slot),
        "colours": colours,
    }
