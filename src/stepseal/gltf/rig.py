"""A model's surfaces as one list of vertices, ready to be posed many times."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from stepseal.geometry.blend import skinned
from stepseal.geometry.topology import joined
from stepseal.geometry.transforms import Floats, move
from stepseal.geometry.weld import Ids
from stepseal.gltf import scene
from stepseal.gltf.asset import Asset
from stepseal.gltf.faults import Undecodable, reading


class Rig:
    """`triangles` and `owners` are as `joined` gives them for `surfaces`, the rest pose."""

    def __init__(self, asset: Asset, nodes: Sequence[int], rest: Floats) -> None:
        self.asset = asset
        self.surfaces = scene.posed_surfaces(asset, rest, {}, nodes=nodes, textures=False)
        self.rest, self.triangles, self.owners = joined(self.surfaces)
        self.nodes = list(dict.fromkeys(surface.node for surface in self.surfaces))
        self._skins: dict[int, int] = {}  # skin -> where its joints start in the palette
        self._palette_size = len(rest)
        self._spans: dict[int, slice] = {}
        self._local = np.zeros_like(self.rest)
        with reading(asset.bundle.entry, "the skins"):
            self._joints, self._weights = self._bind()

    def part(self, face: int) -> str:
        return self.surfaces[self.owners[face]].part

    def positions(self, world: Floats, weights: Mapping[int, Floats]) -> Floats:
        """Given (nodes, 4, 4), and the morph weights of the nodes where they are animated."""
        with reading(self.asset.bundle.entry, "the pose"):
            local = self._local
            if morphing := [node for node in weights if node in self._spans]:
                local = local.copy()
                for node in morphing:
                    parts = self._unposed(node, weights[node].tolist())
                    local[self._spans[node]] = np.concatenate([part[0] for part in parts])
            joints = [scene.joint_matrices(self.asset, skin, world) for skin in self._skins]
            posed = skinned(local, self._joints, self._weights, np.concatenate([world, *joints]))
            if not np.abs(posed).max(initial=0) < scene.FARTHEST:
                raise Undecodable("a vertex is infinitely far away, or not a number")
            return posed

    def _bind(self) -> tuple[Ids, Floats]:
        """The palette holds every node's matrix, then each skin's joints."""
        bound, end = [], 0
        for node in self.nodes:
            start = end
            for positions, skin in self._unposed(node, scene.default_weights(self.asset, node)):
                span = slice(end, end := end + len(positions))
                self._local[span] = positions
                if skin is None:
                    bound.append((span, np.array([[node]]), np.ones((1, 1))))
                else:
                    bound.append((span, skin[0] + self._first_joint(node), skin[1]))
            self._spans[node] = slice(start, end)
        width = max((joints.shape[1] for _, joints, _ in bound), default=1)
        all_joints, all_weights = np.zeros((end, width), np.int64), np.zeros((end, width))
        for span, joints, weights in bound:
            all_joints[span, : joints.shape[1]] = joints
            all_weights[span, : joints.shape[1]] = weights
        return all_joints, all_weights

    def _first_joint(self, node: int) -> int:
        skin = self.asset.item("nodes", node)["skin"]
        if skin not in self._skins:
            self._skins[skin] = self._palette_size
            self._palette_size += len(self.asset.item("skins", skin)["joints"])
        return self._skins[skin]

    def _unposed(
        self, node: int, weights: Sequence[float]
    ) -> Iterator[tuple[Floats, tuple[Ids, Floats] | None]]:
        """Each of the node's surfaces before its matrices: the positions, and any influences."""
        entry, instances = self.asset.item("nodes", node), scene.instance_matrices(self.asset, node)
        for _, primitive in scene.drawn_primitives(self.asset, entry["mesh"]):
            positions = np.asarray(scene.morphed(primitive, "POSITION", weights), float)
            skin = scene.influences(primitive) if "skin" in entry else None
            if skin or instances is None:
                yield positions, skin
            else:
                yield from ((move(matrix, positions), None) for matrix in instances)
