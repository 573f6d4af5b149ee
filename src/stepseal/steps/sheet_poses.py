"""What sheets and films show: a model at rest, frames of its clips, or one of its wearer's."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from stepseal.engines.godot import godot4
from stepseal.engines.godot.forecast import forecast
from stepseal.geometry.surface import Surface
from stepseal.gltf import in_godot
from stepseal.gltf.animation import animation_names, duration, poses
from stepseal.gltf.asset import Asset
from stepseal.gltf.count import scene_nodes
from stepseal.render.canvas import metres
from stepseal.render.layout import FRAMES, Pose, View, Worn
from stepseal.render.views import Shot
from stepseal.steps.job import Outcome

# Where there are more clips than frames, a player sees these most.
_USUAL = ("idle", "walk", "run|sprint", "attack|shoot", "jump", "death|die")
_MOST_TRIANGLES = 400_000  # in all frames together


class Draft(NamedTuple):
    """A picture before anything is drawn."""

    views: Sequence[View]
    finish: Callable[[list[Shot], str], Outcome]  # given a shot for each, and who drew them


def drawn_surfaces(
    asset: Asset, scale: float, clip: int | None = None, time: float = 0
) -> list[Surface]:
    """Less the nodes that Godot drops for their names, such as -colonly, unless none is left."""
    kept = asset.once(
        "the scene", lambda: set(forecast(asset.document, godot4.ADAPTER.dialect).drawn)
    )
    nodes = [node for node in scene_nodes(asset.document) if node in kept or not kept]
    found = in_godot.surfaces(asset, clip, time, nodes)
    return found if scale == 1 else [replace(s, positions=s.positions * scale) for s in found]


def clip_frames(asset: Asset, scale: float, triangles: int) -> Iterator[Pose]:
    names = animation_names(asset)
    frames = min(max(_MOST_TRIANGLES // max(triangles, 1), 2), FRAMES)
    chosen = _chosen(names, frames)
    for place, number in enumerate(chosen):
        count = len(range(place, frames, len(chosen)))
        for frame in range(count):
            # Not the middle, where many a cycle passes through its rest pose.
            time = duration(asset, number) * (frame + (0.3 if count > 1 else 0.6)) / count
            yield Pose(names[number], number, time, drawn_surfaces(asset, scale, number, time))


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
