"""Step 14: the model beside its old version, or the one that it replaces."""

from typing import Any

import numpy as np

from stepseal.gltf.asset import load
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.count import scene_nodes
from stepseal.gltf.references import references
from stepseal.render import Stage, png_bytes
from stepseal.render.canvas import dimensions
from stepseal.render.changes import draw_band, draw_rows
from stepseal.render.comparison import Entrant, draw_comparison
from stepseal.steps.changes import rows_of, stages
from stepseal.steps.job import Job, Outcome
from stepseal.storage.digests import digest_bytes

Numbers = dict[str, Any]
_WIDTH = 1516


def run(job: Job) -> Outcome:
    changes, name = job.policy.get("changes", []), job.policy["replaced"]
    old_stage, new_stage = stages(job, "replaced", changes[0] if changes else None)
    new = _measure(job.bundle, new_stage)
    numbers = {"model": new, "replaced": {"name": name}, "changes": changes}
    numbers |= job.policy.get("kept", {})
    if old_stage is None:
        image = draw_band(None, new_stage, f"Against {name}", rows_of(changes), _WIDTH)
    else:
        old = _measure(job.bundles["replaced"], old_stage)
        comparison = draw_comparison(
            Entrant(name, old_stage, _facts(old, old)),
            Entrant(job.model, new_stage, _facts(new, old)),
        )
        width = comparison.image.shape[1]
        image = np.vstack([comparison.image, draw_rows(rows_of(changes), width)])
        numbers["replaced"] |= old
        numbers["silhouette_overlap"] = round(comparison.overlap, 6)
        numbers["pixels"] = digest_bytes(comparison.views.tobytes())
    return Outcome(numbers=numbers, pictures={"compare.png": png_bytes(image)})


def _measure(bundle: Bundle, stage: Stage) -> Numbers:
    document = load(bundle).document
    nodes = (document["nodes"][index] for index in scene_nodes(document))
    meshes = [document["meshes"][int(node["mesh"])] for node in nodes if "mesh" in node]
    materials = {each.get("material") for mesh in meshes for each in mesh["primitives"]}
    paths = {bundle.entry, *map(bundle.path_of, references(document))}
    return {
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
