"""Step 5: remove buried faces and collapse to the target; under `keep`, measure what is hidden."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from stepseal.geometry import transforms
from stepseal.geometry.deviation import Skin, deviation
from stepseal.geometry.hidden import hidden_share
from stepseal.gltf.asset import Asset, load
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.burial import Masks, below, find_buried, without
from stepseal.gltf.count import count_triangles
from stepseal.gltf.rewrite import rewrite
from stepseal.gltf.rigid import looks
from stepseal.gltf.scene import bounds, surfaces
from stepseal.gltf.simplify import Simplifier
from stepseal.steps.job import Job, Outcome

MAX_ERROR = 0.01  # in diagonals, unless the class sets its own
LEAST_ERROR = 1e-6  # float32's rounding
STEP_LIMITS = (
    1.0,
    0.7,
    0.45,
    0.25,
    0.1,
)  # of the error allowed, tried until the total is within it
ROUNDS = 8


class Spared(NamedTuple):
    frozen: set[int]  # meshes
    apart: set[int]  # nodes that the game may move


def run(job: Job) -> Outcome:
    asset = load(job.bundle)
    return (
        _measure(asset, job.policy)
        if job.policy["geometry"] == "keep"
        else _carve(asset, job.policy)
    )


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
    target, before = policy["target"], _count(asset.bundle)
    spared = _spared(asset, policy)
    buried = find_buried(asset, *spared)
    made = without(asset, buried)
    unburied, error = _count(made), 0.0
    allowed = MAX_ERROR if policy["max_error"] is None else policy["max_error"]
    if unburied > target:
        made, error = _collapse_within(asset, buried, policy, allowed) or (made, 0.0)
    after = _count(made)
    numbers = {
        "before": before,
        "buried": before - unburied,
        "after": after,
        "error": round(error, 6),
    }
    outcome = Outcome(numbers=numbers, made=None if made is asset.bundle else made)
    if after > target:
        outcome.warnings.append(
            f"the collapse stopped at {after:,} triangles, over the target of {target:,}: going on "
            f"would move a border, a protected part, or the surface by over {allowed:.1%} of the "
            "model's size; simplify the model, or raise carve.max_error"
        )
    return outcome


def _count(bundle: Bundle) -> int:
    return max(count_triangles(load(bundle).document))


def _spared(asset: Asset, policy: Mapping[str, Any]) -> Spared:
    nodes, meshes = asset.document.get("nodes", ()), asset.document.get("meshes", ())
    named = (index for index, node in enumerate(nodes) if node.get("name") in policy["protect"])
    frozen = {int(nodes[index]["mesh"]) for index in below(asset, named) if "mesh" in nodes[index]}
    frozen |= {index for index, mesh in enumerate(meshes) if mesh.get("name") in policy["protect"]}
    sockets = {n for name, rule in policy["sockets"].items() for n in (name, *rule["aliases"])}
    return Spared(
        frozen, {index for index, node in enumerate(nodes) if node.get("name") in sockets}
    )


def _collapse_within(
    asset: Asset, buried: Masks, policy: Mapping[str, Any], allowed: float
) -> tuple[Bundle, float] | None:
    """The carved model and its measured error in metres; None if every try was over the limit."""
    drawn = surfaces(asset, textures=False)
    low, high = bounds(drawn)
    limit = max(allowed, LEAST_ERROR) * float(transforms.lengths(high - low))
    original, frozen = Skin(drawn), _spared(asset, policy).frozen
    for share in STEP_LIMITS if drawn else ():
        simplifier = Simplifier(asset, limit * share, strict=True, frozen=frozen, spare=buried)
        whole, carved = _collapse(asset, simplifier, policy)
        error = deviation(original, Skin(surfaces(whole, textures=False)))
        if error <= limit:
            return carved, error
    return None


def _collapse(
    asset: Asset, simplifier: Simplifier, policy: Mapping[str, Any]
) -> tuple[Asset, Bundle]:
    """The collapsed model, and that without its buried faces.

    Buried faces ride along uncounted and are proved buried again afterwards. Cut out first, they
    would leave holes that a shrinking neighbour could uncover.
    """
    goal = target = policy["target"]
    last = None
    for _ in range(ROUNDS):
        changed = simplifier.reduce(goal)
        whole = Asset(rewrite(asset, changed)) if changed else asset
        carved = without(whole, find_buried(whole, *_spared(whole, policy)))
        count = _count(carved)
        if count <= target or carved == last:
            break
        goal, last = goal - (count - target) - 1, carved
    return whole, carved
