"""Step 14: the model beside the one that it replaces."""

from typing import Any

from stepseal.gltf.asset import load
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.references import references
from stepseal.gltf.scene import surfaces
from stepseal.render import Stage, png_bytes, prepare
from stepseal.render.canvas import dimensions
from stepseal.render.comparison import Entrant, draw_comparison
from stepseal.steps.job import Job, Outcome
from stepseal.storage.digests import digest_bytes

Numbers = dict[str, Any]


def run(job: Job) -> Outcome:
    old_stage, old = _measure(job.bundles["replaced"])
    new_stage, new = _measure(job.bundle)
    name = job.policy["replaced"]
    comparison = draw_comparison(
        Entrant(name, old_stage, _facts(old, old)), Entrant(job.model, new_stage, _facts(new, old))
    )
    numbers = {
        "model": new,
        "replaced": {"name": name, **old},
        "silhouette_overlap": round(comparison.overlap, 6),
        "pixels": digest_bytes(comparison.views.tobytes()),
    }
    return Outcome(numbers=numbers, pictures={"compare.png": png_bytes(comparison.image)})


def _measure(bundle: Bundle) -> tuple[Stage, Numbers]:
    asset = load(bundle)
    drawn = surfaces(asset)
    stage = prepare(drawn)
    meshes = asset.document.get("meshes", [])
    materials = {meshes[s.mesh]["primitives"][s.primitive].get("material") for s in drawn}
    paths = {bundle.entry, *map(bundle.path_of, references(asset.document))}
    return stage, {
        "triangles": stage.face_count,
        "size": [round(float(side), 6) for side in stage.size],
        "materials": len(materials),
        "bytes": sum(len(bundle.files.get(path, b"")) for path in paths),
    }


def _facts(own: Numbers, old: Numbers) -> dict[str, str]:
    def counted(key: str) -> str:
        change = f"   ({own[key] / old[key] - 1:+,.0%})" if 0 != old[key] != own[key] else ""
        return f"{own[key]:,}{change}"

    return {
        "Triangles": counted("triangles"),
        "Size": dimensions(own["size"]),
        "Materials": counted("materials"),
        "File bytes": counted("bytes"),
    }
