"""Step 6: a family's root has exactly its declared parts, and a variant names what it adds."""

from typing import Any

from stepseal.gltf.bundle import Bundle
from stepseal.gltf.container import parse
from stepseal.pipeline.family import family_refusals, member_key, naming_faults, part_nodes
from stepseal.steps.job import Job, Outcome
from stepseal.storage.digests import digest_bytes

_STEPS_A_METRE = 100_000
_DIGEST_LENGTH = 16


def run(job: Job) -> Outcome:
    if job.policy["family"] is None:
        return Outcome({"state": "stands alone"})
    built = job.bundles["uncarved"]
    numbers = _state(job) | {"parts": measure_parts(built)}
    failures = naming_faults(parse(built.data).document) or family_refusals(
        job.policy, parse(job.bundle.data).document, numbers
    )
    return Outcome(numbers, failures)


def _state(job: Job) -> dict[str, Any]:
    key = member_key(job.policy)
    if key is None:
        return {"state": "undeclared"}
    member = job.policy["family"][key]
    return {"state": "variant", **member} if "root" in member else {"state": "root", "root": key}


def measure_parts(bundle: Bundle) -> dict[str, list[Any]]:
    """Each part's triangle count, and a digest of where its triangles are at rest.

    The digest ignores colours, and the order of vertices and faces.
    """
    import numpy as np

    from stepseal.gltf.asset import load
    from stepseal.gltf.scene import surfaces

    asset = load(bundle)
    faces: dict[int, list[Any]] = {}
    for surface in surfaces(asset, textures=False):
        corners = np.rint(surface.positions * _STEPS_A_METRE)[surface.triangles] + 0.0
        faces.setdefault(surface.node, []).extend(corners.tolist())
    return {
        name: [triangles, _digest(faces.get(index, []))]
        for index, name, triangles in part_nodes(asset.document)
    }


def _digest(faces: list[Any]) -> str:
    ordered = sorted(min([a, b, c], [b, c, a], [c, a, b]) for a, b, c in faces)
    return digest_bytes(repr(ordered).encode())[:_DIGEST_LENGTH]
