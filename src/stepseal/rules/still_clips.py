"""Clips of which none moves. One pose among moving clips is meant, and so is a set of poses."""

import re
from collections.abc import Iterator

import numpy as np

from stepseal.geometry.transforms import Floats
from stepseal.gltf.animation import animation_names
from stepseal.gltf.scene import default_weights
from stepseal.rules.subject import Json, Subject, names

_REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
_NAMED_STILL = re.compile(r"pose|(?<![a-z])(rest|reset|bind|static)(?![a-z])", re.IGNORECASE)
_NOISE = 1e-4

Pose = dict[tuple[int, str], Floats]  # (node, path) -> its value, where that isn't the rest pose's


def find(subject: Subject) -> Iterator[str]:
    clips = animation_names(subject.asset)
    if all(map(_NAMED_STILL.search, clips)):
        return
    poses = []
    for clip in subject.document["animations"]:
        if (pose := _held_pose(subject, clip)) is None:
            return
        poses.append(pose)
    first, *others = poses
    if not any(poses):
        fault = "no clip leaves the rest pose"
    elif others and all(_is_same(first, pose) for pose in others):
        fault = "every clip holds one and the same pose"
    else:
        return
    yield (
        f"{fault} ({names(clips)}); in Blender, set the armature to Pose Position, unmute its "
        "actions, and export with Sampling Animations"
    )


def _held_pose(subject: Subject, clip: Json) -> Pose | None:
    """None if the clip moves, or drives something other than a node."""
    pose = {}
    for channel in clip["channels"]:
        target, sampler = channel["target"], clip["samplers"][int(channel["sampler"])]
        if "node" not in target or target["path"] not in (*_REST, "weights"):
            return None
        node, path = int(target["node"]), target["path"]
        slots = 3 if sampler.get("interpolation") == "CUBICSPLINE" else 1
        count = len(subject.asset.accessor(sampler["input"]))
        keys = subject.asset.floats(sampler["output"]).astype(float).reshape(count, slots, -1)
        values = keys[:, slots // 2]
        if _differs(values, values[0], path) or (slots == 3 and _differs(keys[:, ::2], 0, "")):
            return None
        if path == "weights":
            rest = default_weights(subject.asset, node) or 0
        else:
            rest = subject.asset.item("nodes", node).get(path, _REST[path])
        if _differs(values[0], np.array(rest, float), path):
            pose[node, path] = values[0]
    return pose


def _differs(values: Floats, other: Floats | int, path: str) -> bool:
    apart = np.abs(values - other).max(axis=-1)
    if path == "rotation":  # q and -q are one rotation
        apart = np.minimum(apart, np.abs(values + other).max(axis=-1))
    return bool(apart.max() > _NOISE)


def _is_same(one: Pose, other: Pose) -> bool:
    return one.keys() == other.keys() and not any(_differs(one[k], other[k], k[1]) for k in one)
