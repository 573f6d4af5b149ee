"""For step 15: holds what arrived in the engine against the file, and against the class."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from stepseal.engines.godot.adapter import Arrival
from stepseal.engines.godot.forecast import find_arrived
from stepseal.gltf.count import scene_nodes
from stepseal.gltf.sockets import ORIGIN, find_sockets
from stepseal.steps.import_plan import Plan
from stepseal.steps.job import Outcome
from stepseal.wording import listing, suggestion

_SIDES = ("wide (x)", "high (y)", "deep (z)")
_SAME_PLACE = 0.02  # of the diagonal
_ROUNDING = 1e-3  # Godot stores a position in 16 bits
_LOOK = "open the model in Godot to see what differs"


def hold_against_file(plan: Plan, arrival: Arrival, outcome: Outcome) -> None:
    """What a script or setting may have been meant to do is told, and never refused."""
    causes = plan.unsupported + plan.refusals
    for difference, is_grave in _differences(plan, arrival):
        if plan.unapplied and not causes:
            outcome.warn("import_changes", f"{difference}, under {listing(plan.unapplied, 3)}")
        elif is_grave or causes:
            outcome.failures.append(
                f"{difference}: {'; also, '.join(causes + plan.doubts) or _LOOK}"
            )
            return
        else:
            outcome.warn("import_changes", f"{difference}; {_LOOK}")
    if arrival.textured < plan.expected.textured and plan.textures and not plan.unapplied:
        outcome.failures.append(
            f"Godot lost the colour texture of {plan.expected.textured - arrival.textured:,} "
            "triangles; save the model's images as PNG or JPEG, in a folder whose name starts "
            "with no dot"
        )


def _differences(plan: Plan, arrival: Arrival) -> Iterator[tuple[str, bool]]:
    expected = plan.expected
    if arrival.triangles != expected.triangles:
        yield f"Godot draws {arrival.triangles:,} triangles, not {expected.triangles:,}", True
    if arrival.bounds and plan.bounds:
        diagonal = math.dist(*plan.bounds)
        if max(map(math.dist, arrival.bounds, plan.bounds)) > _SAME_PLACE * diagonal:
            is_point = math.dist(*arrival.bounds) < _ROUNDING * diagonal
            yield f"in Godot it spans {_span(arrival.bounds)}, not {_span(plan.bounds)}", is_point
    if arrival.textures is None:
        return  # Godot 3 has other names for most things
    wanted = {
        "node": (expected.nodes, arrival.names["nodes"]),
        "bone": (expected.bones, arrival.names["bones"]),
        "clip": (expected.clips, arrival.names["clips"]),
        "morph target": (expected.morphs, arrival.names["morphs"]),
        "material": (expected.materials.values(), arrival.names["materials"]),
        "texture": (plan.textures, arrival.textures),
    }
    for kind, (names, arrived) in wanted.items():
        if missing := sorted(set(names) - set(arrived)):
            yield f"Godot's scene has no {kind} {listing(missing)}", False
    for name, size in plan.textures.items():
        if size and (found := arrival.textures.get(name, size)) != size:
            yield f"the texture {name} is {_pixels(found)} in Godot, not {_pixels(size)}", False


def _span(bounds: Sequence[Sequence[float]]) -> str:
    low, high = (", ".join(f"{round(n, 4) + 0:.4g}" for n in corner) for corner in bounds)
    return f"({low}) to ({high}) m"


def _pixels(size: Sequence[int]) -> str:
    return " x ".join(map(str, size))


def class_faults(policy: Mapping[str, Any], arrival: Arrival) -> Iterator[str]:
    """The policy has the class's limits only for a model with import settings."""
    fix = "change its import settings, or the class"
    if arrival.triangles > policy.get("cap", math.inf):
        yield (
            f"it has {arrival.triangles} triangles as imported, "
            f"over the cap of {policy['cap']}; {fix}"
        )
    sides = (
        [high - low for low, high in zip(*arrival.bounds, strict=True)] if arrival.bounds else []
    )
    for key, sign, word in (("min", -1, "least"), ("max", 1, "most")):
        for side, length, limit in zip(
            _SIDES, sides, policy.get("size", {}).get(key, ()), strict=False
        ):
            if sign * (length - limit) > _ROUNDING * max(sides):
                yield (
                    f"as imported it is {length:.4g} m {side}, "
                    f"and the class's {word} is {limit:g} m; {fix}"
                )
    for name, size in (arrival.textures or {}).items():
        if max(size, default=0) > policy.get("texture_size", math.inf):
            yield (
                f"as imported the texture {name} is {_pixels(size)}, over the class's "
                f"texture_size of {policy['texture_size']}; make it smaller"
            )


def missing_clips(policy: Mapping[str, Any], clips: list[str]) -> Iterator[str]:
    for name in policy.get("animations", ()):
        if name not in clips:
            fix = (
                suggestion(name, clips) if clips else "it has none there, so export or import them"
            )
            yield f"the class needs the clip {name}, which is not in Godot's scene; {fix}"


def engine_sockets(plan: Plan, arrival: Arrival, outcome: Outcome) -> dict[str, str | None]:
    """What the engine calls each socket, which is what a game's script must use."""
    names = {path.rpartition("/")[2] for path in arrival.names["nodes"]} | {*arrival.names["bones"]}
    found = find_sockets(plan.document, plan.job.policy["sockets"])
    for socket, node in found.items():
        if node is None or node == ORIGIN:
            continue
        index, *rivals = _nodes_named(plan, node)
        found[socket] = find_arrived(index, node, plan.expected, names)
        if rivals:
            found[socket] = None
            outcome.failures.append(
                f"the socket {socket} is ambiguous: {len(rivals) + 1} nodes are named {node}; "
                "rename all but one"
            )
        elif found[socket] is None:
            outcome.failures.append(
                f"the socket {socket} (the node {node}) is not in Godot's scene; give it a plain "
                "name, and keep it out of branches that end in -noimp or that the import skips"
            )
        elif found[socket] != node and node in names:
            outcome.warn(
                "import_names",
                f"Godot calls the socket {socket} {found[socket]}, and gives the name {node} to "
                "another node; rename one of them",
            )
    return found


def _nodes_named(plan: Plan, name: str) -> list[int]:
    """A bone or an empty node is meant, sooner than a mesh of the same name."""
    nodes = plan.document["nodes"]
    named = [index for index in scene_nodes(plan.document) if nodes[index].get("name") == name]
    return [index for index in named if "mesh" not in nodes[index]] or named
