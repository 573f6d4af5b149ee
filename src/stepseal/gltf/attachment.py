"""Putting one model on another, as a game would."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from stepseal.geometry.transforms import Floats, compose, inverse, lengths, multiply
from stepseal.gltf.animation import parents
from stepseal.gltf.asset import Asset
from stepseal.gltf.count import scene_nodes
from stepseal.gltf.faults import reading
from stepseal.gltf.scene import part_name, world_matrices


def nodes_by_name(asset: Asset) -> dict[str, list[int]]:
    """The default scene's nodes, by the names that messages give them."""
    named: dict[str, list[int]] = {}
    for node in scene_nodes(asset.document):
        with reading(asset.bundle.entry, f"nodes[{node}]"):
            named.setdefault(part_name(asset, node), []).append(node)
    return named


def nodes_without(asset: Asset, roots: set[int]) -> list[int]:
    """The default scene, less these nodes and all below them."""
    above, gone = parents(asset), set(roots)
    for node in (order := scene_nodes(asset.document)):
        if above.get(node) in gone:
            gone.add(node)
    return [node for node in order if node not in gone]


def shared_joints(model: Asset, wearer: Asset) -> dict[int, int]:
    """The model's joints that the wearer has too, by name: the model's node -> the wearer's."""
    named, shared = nodes_by_name(wearer), {}
    with reading(model.bundle.entry, "the skins"):
        for skin in model.document.get("skins", ()):
            for joint in skin["joints"]:
                if (name := model.item("nodes", joint).get("name")) in named:
                    shared[int(joint)] = named[name][0]
    return shared


class Attachment:
    """Each of the model's nodes follows the nearest shared joint above it, else the socket."""

    def __init__(
        self,
        model: Asset,
        wearer: Asset,
        socket: int | None,
        grip: Mapping[str, Any],
        joints: Mapping[int, int],
    ) -> None:
        rest, above = world_matrices(model), parents(model)
        anchors: dict[int | None, int] = {joint: joint for joint in joints}
        for node in scene_nodes(model.document):
            if node not in anchors and above.get(node) in anchors:
                anchors[node] = anchors[above[node]]
        self._leaders = np.full(len(rest), -1 if socket is None else socket)
        self._offsets = rest.copy()
        if socket is not None:
            self._offsets = multiply(_grip_matrix(world_matrices(wearer)[socket], grip), rest)
        for node in range(len(rest)):
            if node in anchors:
                self._leaders[node] = joints[anchors[node]]
                self._offsets[node] = multiply(inverse(rest[anchors[node]]), rest[node])
        self._offsets[list(joints)] = np.eye(4)

    def world(self, wearer_world: Floats) -> Floats:
        """The model's world matrices, given the wearer's."""
        return multiply(np.concatenate([wearer_world, [np.eye(4)]])[self._leaders], self._offsets)


def _grip_matrix(socket: Floats, grip: Mapping[str, Any]) -> Floats:
    """It undoes the socket's scale at rest: a rig made in centimetres must not shrink the model."""
    scale = lengths(socket[:3, :3].T)
    unscale = np.diag([*(1 / np.where(scale > 0, scale, 1)), 1])
    translation = np.array(grip.get("translation", (0, 0, 0)), float)
    rotation = np.array(grip.get("rotation", (0, 0, 0, 1)), float)
    return multiply(unscale, compose(translation, rotation, np.ones(3)))
