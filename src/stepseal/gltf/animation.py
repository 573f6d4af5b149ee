"""Playing animations: node transforms and morph weights, at many times at once."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from stepseal.geometry.transforms import Floats, compose, multiply, normalised, slerp
from stepseal.gltf.asset import Asset
from stepseal.gltf.faults import Undecodable, extension, item, reading

_REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


@dataclass(frozen=True, eq=False)
class Poses:
    world: Floats  # (times, nodes, 4, 4)
    weights: dict[int, Floats]  # node -> (times, targets), only where they are animated


def animation_names(asset: Asset) -> list[str]:
    with reading(asset.bundle.entry, "animations"):
        return [
            str(animation.get("name") or f"animation {index}")
            for index, animation in enumerate(asset.document.get("animations", ()))
        ]


def key_times(asset: Asset, animation: int) -> Floats:
    """Every time at which the animation has a key, in order."""
    with reading(asset.bundle.entry, f"animations[{animation}]"):
        inputs = {sampler["input"] for sampler in asset.item("animations", animation)["samplers"]}
        times = np.unique(np.concatenate([asset.floats(index) for index in inputs]))
        if not np.isfinite(times).all():
            raise Undecodable("a key's time is not a number")
        return times.astype(np.float64)


def duration(asset: Asset, animation: int) -> float:
    return float(key_times(asset, animation)[-1])


def poses(asset: Asset, animation: int | None, times: Floats) -> Poses:
    what = "the node tree" if animation is None else f"animations[{animation}]"
    with reading(asset.bundle.entry, what):
        nodes = asset.document.get("nodes", ())
        local = {
            path: np.tile(
                np.array([node.get(path, rest) for node in nodes], float).reshape(-1, len(rest)),
                (len(times), 1, 1),
            )
            for path, rest in _REST.items()
        }
        weights = {}
        for node, path, sampler in _channels(asset, animation):
            values = _sample(asset, sampler, times, path == "rotation")
            if path == "weights":
                weights[node] = values
            else:
                local[path][:, node] = values
        world = compose(**local)
        for index, entry in enumerate(nodes):
            if "matrix" in entry:
                world[:, index] = np.array(entry["matrix"], float).reshape(4, 4).T
        for children, above in asset.once("the node tree", lambda: _levels(asset)):
            world[:, children] = multiply(world[:, above], world[:, children])
        return Poses(world, weights)


def parents(asset: Asset) -> dict[int, int]:
    """Child -> parent."""
    found: dict[int, int] = {}
    with reading(asset.bundle.entry, "the node tree"):
        for index, node in enumerate(asset.document.get("nodes", ())):
            for child in node.get("children", ()):
                asset.item("nodes", child)
                if found.setdefault(int(child), index) != index:
                    raise Undecodable(f"nodes[{child}] has two parents")
    return found


def _levels(asset: Asset) -> list[tuple[list[int], list[int]]]:
    """(Nodes, their parents) for each depth below the roots."""
    nodes, above = asset.document.get("nodes", ()), parents(asset)
    level = [index for index in range(len(nodes)) if index not in above]
    levels = []
    while level := sorted({int(c) for index in level for c in nodes[index].get("children", ())}):
        levels.append((level, [above[child] for child in level]))
    if sum(len(children) for children, _ in levels) != len(above):
        raise Undecodable("a node is its own ancestor")
    return levels


def _channels(asset: Asset, animation: int | None) -> Iterator[tuple[int, str, Any]]:
    if animation is None:
        return
    entry = asset.item("animations", animation)
    for channel in entry["channels"]:
        node, path = channel["target"].get("node"), channel["target"]["path"]
        if pointer := extension(channel["target"], "KHR_animation_pointer"):
            steps = pointer["pointer"].split("/")
            if len(steps) == 4 and steps[1] == "nodes":
                node, path = int(steps[2]), steps[3]
        if node is not None and path in (*_REST, "weights"):
            asset.item("nodes", node)
            yield int(node), path, item(entry, "samplers", channel["sampler"])


def _sample(asset: Asset, sampler: Mapping[str, Any], times: Floats, turns: bool) -> Floats:
    keys = asset.floats(sampler["input"]).astype(np.float64)
    method = sampler.get("interpolation", "LINEAR")
    slots = 3 if method == "CUBICSPLINE" else 1  # in-tangent, value, out-tangent
    values = asset.floats(sampler["output"]).astype(np.float64).reshape(len(keys), slots, -1)
    before = np.maximum(np.searchsorted(keys, times, side="right") - 1, 0)
    if method == "STEP" or len(keys) == 1:
        return values[before, slots // 2]
    after = np.minimum(before + 1, len(keys) - 1)
    span = keys[after] - keys[before]
    share = np.clip((times - keys[before]) / np.where(span > 0, span, np.inf), 0, 1)
    start, end = values[before, slots // 2], values[after, slots // 2]
    if slots == 1:
        return slerp(start, end, share) if turns else start + (end - start) * share[:, None]
    t, rest, span = share[:, None], 1 - share[:, None], span[:, None]
    curve = rest * rest * ((1 + 2 * t) * start + t * span * values[before, 2])
    curve += t * t * ((1 + 2 * rest) * end - rest * span * values[after, 0])
    return normalised(curve) if turns else curve
