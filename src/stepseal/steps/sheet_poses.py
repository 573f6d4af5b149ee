"""The moments that a sheet shows: frames of a model's clips, or of its wearer's."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from stepseal.gltf import in_godot
from stepseal.gltf.animation import animation_names, duration, poses
from stepseal.gltf.asset import Asset
from stepseal.render.canvas import metres
from stepseal.render.layout import FRAMES, Pose, Worn

# Where there are more clips than frames, a player sees these most.
_USUAL = ("idle", "walk", "run|sprint", "attack|shoot", "jump", "death|die")
_MOST_TRIANGLES = 400_000  # in all frames together


def clip_frames(asset: Asset, nodes: Sequence[int], triangles: int) -> Iterator[Pose]:
    names = animation_names(asset)
    frames = min(max(_MOST_TRIANGLES // max(triangles, 1), 2), FRAMES)
    chosen = _chosen(names, frames)
    for place, number in enumerate(chosen):
        count = len(range(place, frames, len(chosen)))
        for frame in range(count):
            # Not the middle, where many a cycle passes through its rest pose.
            time = duration(asset, number) * (frame + (0.3 if count > 1 else 0.6)) / count
            yield Pose(names[number], number, time, in_godot.surfaces(asset, number, time, nodes))


def _chosen(names: Sequence[str], most: int) -> list[int]:
    shortest_first = sorted(range(len(names)), key=lambda number: len(names[number]))
    usual = (
        next((n for n in shortest_first if re.search(word, names[n], re.IGNORECASE)), None)
        for word in _USUAL
    )
    return [n for n in dict.fromkeys([*usual, *range(len(names))]) if n is not None][:most]


def on_wearer(model: Asset, wearer: Asset, fit: Mapping[str, Any]) -> Worn:
    """At the frame where step 4 found it deepest in its wearer. `fit` is that step's entry."""
    from stepseal.steps.clips import chosen_animations, mount

    mounted, worst = mount(model, wearer, fit["policy"]), fit["numbers"].get("worst")
    clips = dict(chosen_animations(wearer, fit["policy"]))
    if worst:
        name, time, place = worst["animation"], worst["time"], np.array(worst["place"])
        caption = f"Worst: {name}, frame {worst['frame']}, {metres(fit['numbers']['depth'])} in"
    else:
        name, time, place = next(iter(clips)), 0, None
        caption = f"Clear of its wearer: {name}"
    pose = poses(wearer, clips.get(name), np.array([time], float))
    weights = {node: values[0] for node, values in pose.weights.items()}
    return Worn(
        caption,
        in_godot.posed_surfaces(model, mounted.attachment.world(pose.world[0]), {}),
        in_godot.posed_surfaces(wearer, pose.world[0], weights, mounted.wearer_nodes),
        place,
    )
