"""Step 7: under `rewrite`, weld and tidy the files; always, hold them to the class's limits."""

from collections.abc import Mapping
from typing import Any

from stepseal.gltf import measures
from stepseal.gltf.asset import Asset, load
from stepseal.gltf.faults import reading
from stepseal.gltf.tidy import tidy
from stepseal.rules.subject import Subject
from stepseal.steps.job import Job, Outcome

Limits = Mapping[str, Any]

_COUNTS = {
    "file_size": ("bytes in its files", "shrink its textures or meshes"),
    "materials": ("materials", "merge some"),
    "textures": ("images", "pack some into one"),
    "nodes": ("nodes", "join some"),
    "primitives": ("primitives", "join meshes that share a material"),
}
_RANGES = {
    "uv_range": (measures.uv_range, "{place} reaches {value:.6g}", "move its UVs"),
    "texel_density": (
        measures.texel_density,
        "{place} has {value:.6g} pixels a metre",
        "rescale its UVs or its texture",
    ),
}
_ROUNDING = 1e-5


def run(job: Job) -> Outcome:
    outcome, asset = Outcome(), load(job.bundle)
    if job.policy["geometry"] == "rewrite":
        outcome.made = tidy(asset, snapping=bool(job.policy.get("snap")))
        asset = load(outcome.made)
    for hold in (_hold_counts, _hold_images, _hold_ranges, _hold_edges):
        hold(asset, job.policy.get("limits") or {}, outcome)
    outcome.findings += Subject(asset, job.policy).findings("file_pass")
    return outcome


def _hold_counts(asset: Asset, limits: Limits, outcome: Outcome) -> None:
    with reading(asset.bundle.entry, "the model"):
        outcome.numbers |= {
            "file_size": sum(map(len, asset.bundle.files.values())),
            "materials": len(asset.document.get("materials", ())),
            "textures": len(asset.document.get("images", ())),
            "nodes": len(asset.document.get("nodes", ())),
            "primitives": len(asset.primitives()),
            "vertices": sum(primitive.vertex_count for primitive in asset.primitives().values()),
        }
    for key, (things, fix) in _COUNTS.items():
        if key in limits and outcome.numbers[key] > limits[key]:
            outcome.failures.append(
                f"the model has {outcome.numbers[key]:,} {things}, and the class allows "
                f"{limits[key]:,}; {fix}, or raise limits.{key}"
            )


def _hold_images(asset: Asset, limits: Limits, outcome: Outcome) -> None:
    outcome.numbers |= {"texture_size": 0, "power_of_two": True}
    outcome.numbers["texture_memory"] = measures.texture_memory(asset)
    for name, width, height in measures.image_sizes(asset):
        outcome.numbers["texture_size"] = max(outcome.numbers["texture_size"], width, height)
        fact = f"{name} is {width} x {height} pixels"
        if "texture_size" in limits and max(width, height) > limits["texture_size"]:
            outcome.failures.append(
                f"{fact}, and the class allows {limits['texture_size']} a side; "
                "shrink it, or raise limits.texture_size"
            )
        if width.bit_count() != 1 or height.bit_count() != 1:
            outcome.numbers["power_of_two"] = False
            if limits.get("power_of_two"):
                outcome.failures.append(f"{fact}; resize it so that each side is a power of two")


def _hold_ranges(asset: Asset, limits: Limits, outcome: Outcome) -> None:
    for key, (measure, fact, fix) in _RANGES.items():
        found, allowed = measure(asset), limits.get(key, {})
        outcome.numbers[key] = None
        if found is None:
            continue
        outcome.numbers[key] = {}
        for end, sign, extreme in zip(("min", "max"), (-1, 1), found, strict=True):
            outcome.numbers[key][end] = round(extreme.value, 6) + 0
            slack = _ROUNDING * max(abs(extreme.value), 1)
            if end in allowed and sign * (extreme.value - allowed[end]) > slack:
                outcome.failures.append(
                    f"{fact.format(**extreme._asdict())}, and the class's {end} is "
                    f"{allowed[end]:g}; {fix}, or change limits.{key}"
                )


def _hold_edges(asset: Asset, limits: Limits, outcome: Outcome) -> None:
    counts = measures.non_manifold_counts(asset)
    total = outcome.numbers["non_manifold_edges"] = sum(count.value for count in counts)
    if total > limits.get("non_manifold_edges", total):
        outcome.failures.append(
            f"more than two faces share {total:,} of the edges, most of them in "
            f"{max(counts).place}, and the class allows {limits['non_manifold_edges']:,}; "
            "remove the inner faces, or raise limits.non_manifold_edges"
        )
