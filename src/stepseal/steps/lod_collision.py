"""Step 11: levels of detail and a convex collision shape, as files beside the model."""

import posixpath
from typing import Any

import numpy as np

from stepseal.errors import StepsealError
from stepseal.geometry import transforms
from stepseal.geometry.deviation import Skin, deviation, farthest
from stepseal.geometry.hull import enclosing_hull
from stepseal.geometry.surface import Surface
from stepseal.gltf.asset import Asset, load
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.count import count_triangles
from stepseal.gltf.primitive import Primitive
from stepseal.gltf.rewrite import rewrite
from stepseal.gltf.scene import bounds, surfaces
from stepseal.gltf.simplify import Simplifier
from stepseal.gltf.validate import validate
from stepseal.gltf.writer import Writer
from stepseal.steps.job import Job, Outcome

STEP_LIMIT = 0.15  # in diagonals: a box stays a box, whatever share is asked of it
# Godot turns a node with this suffix into a static body with a convex shape, and draws nothing.
_NODE_NAMES = {"hull": "collision", "body": "collision-convcolonly"}

Made = tuple[Bundle, float]  # with its error in metres


def run(job: Job) -> Outcome:
    asset = load(job.bundle)
    drawn = surfaces(asset, textures=False)
    if not drawn:
        raise StepsealError(
            f"{job.bundle.entry} draws no triangles, so it has no shape to simplify; "
            "put a mesh in its default scene"
        )
    stem = posixpath.join(posixpath.dirname(job.bundle.entry), job.policy["name"])
    shares, kind = job.policy["lods"], job.policy.get("collision", "hull")
    levels, shape = [], None
    if shares or kind != "none":
        skin = Skin(drawn)
        levels = _levels(asset, drawn, skin, stem, shares) if shares else []
        if kind != "none":
            shape = _collision(skin, f"{stem}.collision.glb", _NODE_NAMES[kind])
    added = [made[0] for made in (*levels, shape) if made]
    if failures := [line for bundle in added for line in _faults(bundle, job.bundle)]:
        return Outcome(failures=failures)
    return Outcome(
        numbers={
            "lods": [_numbers(*level) for level in levels],
            "collision": _numbers(*shape) if shape else None,
        },
        made=Bundle(job.bundle.entry, {**job.bundle.files, **{b.entry: b.data for b in added}}),
    )


def _levels(
    asset: Asset, drawn: list[Surface], skin: Skin, stem: str, shares: list[float]
) -> list[Made]:
    """One run of the collapse gives them all, so the largest share is made first."""
    low, high = bounds(drawn)
    simplifier = Simplifier(asset, STEP_LIMIT * float(transforms.lengths(high - low)))
    triangles = max(count_triangles(asset.document))
    levels = {}
    for number, share in sorted(enumerate(shares, 1), key=lambda level: -level[1]):
        changed = simplifier.reduce(int(triangles * share))
        bundle = rewrite(asset, changed, entry=f"{stem}.lod{number}.glb", likeness=True)
        error = deviation(skin, Skin(surfaces(Asset(bundle), textures=False))) if changed else 0.0
        levels[number] = bundle, error
    return [levels[number] for number in sorted(levels)]


def _collision(skin: Skin, entry: str, node_name: str) -> Made:
    """Its error is the widest gap between the shape's surface and the model's."""
    vertices, triangles = enclosing_hull(skin.vertices)
    writer = Writer()
    stored = writer.primitive(Primitive({"POSITION": vertices}, triangles))
    mesh = writer.add("meshes", {"name": "collision", "primitives": [stored]})
    node = writer.add("nodes", {"name": node_name, "mesh": mesh})
    writer.document["scene"] = writer.add("scenes", {"nodes": [node]})
    shape = Skin([Surface(vertices.astype(np.float64), triangles)])
    return writer.bundle(entry), farthest(shape, skin)


def _faults(made: Bundle, model: Bundle) -> list[str]:
    if made.entry.casefold() in map(str.casefold, model.files):
        return [f"the model already has a file named {made.entry}; rename it, or the model"]
    return [
        f"{made.entry} came out invalid ({issue.code}: {issue.message}); if the model itself "
        "passes `stepseal inspect`, report this as a bug"
        for issue in validate(made).errors[:1]
    ]


def _numbers(bundle: Bundle, error: float) -> dict[str, Any]:
    triangles = max(count_triangles(Asset(bundle).document))
    return {"file": bundle.entry, "triangles": triangles, "error": round(error, 6)}
