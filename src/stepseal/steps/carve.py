"""Step 5: remove buried faces and collapse to the target; under `keep`, measure what is hidden."""

from collections.abc import Collection, Mapping
from typing import Any

from stepseal.geometry.hidden import hidden_share
from stepseal.gltf.asset import Asset, load
from stepseal.gltf.burial import below
from stepseal.gltf.carver import Carver
from stepseal.gltf.count import count_triangles
from stepseal.gltf.rewrite import rewrite
from stepseal.gltf.rigid import looks
from stepseal.gltf.scene import surfaces
from stepseal.gltf.sockets import Declared
from stepseal.gltf.tidy import tidy
from stepseal.policy.sections.classes import MAX_ERROR
from stepseal.steps.job import Job, Outcome


def run(job: Job) -> Outcome:
    asset = load(job.bundle)
    if job.policy["geometry"] == "keep":
        return _measure(asset, job.policy)
    if job.policy.get("snap"):  # first, or an exporter's noise would steer the collapse
        asset = load(tidy(asset, snapping=True))
    return _carve(asset, job.policy)


def _measure(asset: Asset, policy: Mapping[str, Any]) -> Outcome:
    drawn = surfaces(asset, textures=False)
    opaque = [looks(asset, surface.mesh, surface.primitive)[0] for surface in drawn]
    share = round(hidden_share(drawn, opaque), 6)
    outcome = Outcome(numbers={"hidden_share": share})
    if (limit := policy["hidden_share"]) is not None and share > limit:
        outcome.failures.append(
            f"about {share:.1%} of the faces can't be seen from outside, and the class allows "
            f"{limit:.1%}; delete them, set `geometry: rewrite`, or raise carve.hidden_share"
        )
    return outcome


def _carve(asset: Asset, policy: Mapping[str, Any]) -> Outcome:
    target, before = policy["target"], max(count_triangles(asset.document))
    allowed = MAX_ERROR if policy["max_error"] is None else policy["max_error"]
    carver = Carver(asset, _protected(asset, policy["protect"]), _sockets(asset, policy["sockets"]))
    changes, error = carver.removal, 0.0
    unburied = carver.count(changes)
    if unburied > target:
        changes, error = carver.collapse(target, allowed)
    made = rewrite(asset, changes) if changes else asset.bundle
    after = max(count_triangles(load(made).document))
    numbers = {
        "before": before,
        "buried": before - unburied,
        "after": after,
        "error": round(error, 6),
    }
    outcome = Outcome(numbers=numbers, made=made)
    if after > target:
        outcome.warn(
            "collapse_stopped",
            f"the collapse stopped at {after:,} triangles, over the target of {target:,}: going on "
            f"would move a border, a protected part, or the surface by over {allowed:.1%} of the "
            "model's size; simplify the model, or raise carve.max_error",
        )
    return outcome


def _protected(asset: Asset, names: Collection[str]) -> set[int]:
    """The meshes with these names, and those on or under nodes with them."""
    nodes, meshes = asset.document.get("nodes", ()), asset.document.get("meshes", ())
    named = (index for index, node in enumerate(nodes) if node.get("name") in names)
    held = {int(nodes[index]["mesh"]) for index in below(asset, named) if "mesh" in nodes[index]}
    return held | {index for index, mesh in enumerate(meshes) if mesh.get("name") in names}


def _sockets(asset: Asset, declared: Declared) -> set[int]:
    """The sockets and what hangs on them, since a game shows such things one at a time."""
    names = {name for socket, rule in declared.items() for name in (socket, *rule["aliases"])}
    nodes = asset.document.get("nodes", ())
    found = {index for index, node in enumerate(nodes) if node.get("name") in names}
    return found | {int(child) for index in found for child in nodes[index].get("children", ())}
