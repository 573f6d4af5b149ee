"""Step 3: parts that touch nothing, and open edges after welding, and the rules on faces."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from stepseal.geometry.gaps import floating_faces
from stepseal.geometry.topology import joined, welded
from stepseal.gltf.asset import load
from stepseal.gltf.scene import surfaces
from stepseal.rules.subject import Subject
from stepseal.steps.job import Job, Outcome
from stepseal.wording import listing

_FAULTS = {
    "floating_parts": ("part that touches nothing", "parts that touch nothing", "attach"),
    "open_edges": ("open edge", "open edges", "close"),
}


def run(job: Job) -> Outcome:
    asset = load(job.bundle)
    drawn = surfaces(asset, textures=False)
    positions, triangles, owners = joined(drawn)
    mesh = welded(positions, triangles)
    owners = owners[mesh.faces]
    owner_of_vertex = np.zeros(len(mesh.positions), np.int64)
    np.maximum.at(owner_of_vertex, mesh.triangles.reshape(-1), np.repeat(owners, 3))
    floating, strayed = floating_faces(mesh)
    found = {
        "floating_parts": (owners[floating], mesh.triangles[floating, 0]),
        "open_edges": (owner_of_vertex[mesh.open_edges].min(axis=1), mesh.open_edges[:, 0]),
    }
    outcome = Outcome(numbers={"pieces": int(mesh.pieces.max(initial=-1)) + 1})
    for key, (culprits, vertices) in found.items():
        count, limit = len(culprits), job.policy.get(key)
        outcome.numbers[key] = count
        if key == "floating_parts" and limit is None:
            culprits, vertices, count = culprits[strayed], vertices[strayed], int(strayed.sum())
        if count <= (limit or 0):
            continue
        one, many, fix = _FAULTS[key]
        place = ", ".join(f"{round(value, 3) + 0:g}" for value in mesh.positions[vertices[0]])
        names = _tally(drawn[surface].part for surface in culprits.tolist())
        fault = f"{count:,} {one if count == 1 else many}, in {names}; one is at ({place})"
        if limit is None:
            outcome.warn(key, f"{fault}; {fix} what isn't meant")
        else:
            outcome.failures.append(
                f"{fault}; the class allows {limit:,}, so {fix} them or raise gaps.{key}"
            )
    outcome.findings += Subject(asset, job.policy, drawn).findings("gaps")
    return outcome


def _tally(names: Iterable[str]) -> str:
    counts = Counter(names)
    return listing(f"{name} ({count:,})" for name, count in counts.most_common())
