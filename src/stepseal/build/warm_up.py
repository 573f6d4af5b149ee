"""Puts a tiny model through steps, so that a worker has loaded or compiled all that they need."""

from importlib import import_module
from typing import Any

import numpy as np

from stepseal.gltf.bundle import Bundle
from stepseal.gltf.primitive import Primitive
from stepseal.gltf.writer import Writer
from stepseal.pipeline import BUILT
from stepseal.steps.job import Job

_POLICIES: dict[str, dict[str, Any]] = {
    "carve": {"geometry": "keep", "hidden_share": None},
    "lod_collision": {"name": "tiny", "lods": [0.5]},
    "sheets": {},
}


def run_steps(*names: str) -> None:
    job = Job("tiny", {}, {"model": _octahedron()})
    for name in names:
        import_module(f"stepseal.steps.{name}").run(Job(job.model, _POLICIES[name], job.bundles))


def load_all() -> None:
    for step in BUILT:
        import_module(f"stepseal.steps.{step.name}")
    run_steps(*_POLICIES)


def load_all_twice() -> None:
    """Step 12's second process too."""
    from stepseal.steps.twice import other_process

    load_all()
    other_process().call(f"{__name__}:run_steps", "carve", "lod_collision")


def _octahedron() -> Bundle:
    points = np.vstack([np.eye(3), -np.eye(3)]).astype(np.float32)
    faces = [(x, y, z) for x in (0, 3) for y in (1, 4) for z in (2, 5)]
    wound = np.array([face[:: -1 if sum(face) % 2 == 0 else 1] for face in faces])
    writer = Writer()
    mesh = writer.add(
        "meshes", {"primitives": [writer.primitive(Primitive({"POSITION": points}, wound))]}
    )
    writer.document["scene"] = writer.add(
        "scenes", {"nodes": [writer.add("nodes", {"mesh": mesh})]}
    )
    return writer.bundle("tiny.glb")
