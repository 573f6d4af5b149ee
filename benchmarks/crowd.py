"""Projects of many sealed models, made in minutes and not hours.

Every model is a copy of one file. The real build runs over all of them, but each step is worked
out once, and its result is given to the other models under their own names.
"""

import json
import math
from pathlib import Path

import numpy as np
import trimesh

from stepseal.build.execute import execute
from stepseal.build.executor import Ref, Request, Result, project_store
from stepseal.build.plan import Plan
from stepseal.build.reviews import Review, review
from stepseal.graph.models import build
from stepseal.install.installer import install
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.pipeline.reviews import SHEETS
from stepseal.policy.load import load_project
from stepseal.storage.objects import ObjectStore

PIPELINE = """\
format: 1
classes:
  prop: {kind: scenery, triangles: {target: 5000000, cap: 5000000}}
packs:
  - {match: art/**/*.glb, class: prop, brief: A lump., author: stepseal, licence: CC0-1.0,
     replaces: {nothing: It is a benchmark.}}
"""


def lump(triangles: int) -> bytes:
    """A bumpy ring. 8,400 triangles make a file of about 200 kB."""
    around = round(math.sqrt(triangles))
    ring = trimesh.creation.torus(1, 0.4, around, around // 2)
    hub = ring.vertices * [1, 1, 0]
    normals = trimesh.unitize(ring.vertices - trimesh.unitize(hub))
    ring.vertices += 0.03 * np.sin(9 * ring.vertices[:, ::-1])
    ring.vertex_normals = normals
    return ring.export(file_type="glb", include_normals=True)


def write_project(root: Path, sources: dict[str, bytes]) -> None:
    (root / "art").mkdir(parents=True)
    (root / "pipeline.yaml").write_text(PIPELINE, encoding="utf-8")
    for name, data in sources.items():
        (root / "art" / f"{name}.glb").write_bytes(data)


def crowd(folder: Path, count: int) -> Path:
    """A project of `count` installed models. One made earlier in `folder` is used again."""
    root = folder / f"crowd{count}"
    if not root.exists():
        write_project(root, dict.fromkeys((f"m{n:05}" for n in range(count)), lump(8400)))
    project = load_project(root)
    models = list(project.models.values())
    plan = Plan(project, models)
    plan.decide()
    if plan.through or not (root / project.install_to).exists():
        failed = build(plan, _WorkedOutOnce(project_store(project)), _Unheard(), 1).failed
        snapshot = Snapshot(project)
        for model in models:
            review(Facts(snapshot, model), SHEETS, Review("benchmark", agent=True))
        assert not failed and all(verdict.passed for verdict in install(project, models).verdicts)
    return root


class _WorkedOutOnce:
    def __init__(self, store: ObjectStore) -> None:
        self._store = store
        self._first: dict[int, tuple[str, Result]] = {}

    def run(self, request: Request) -> Result:
        if request.step not in self._first:
            result = execute(request, self._store)
            # Ten thousand sheets would fill gigabytes, and nobody reads them.
            result = result._replace(pictures=dict.fromkeys(result.pictures, self._store.put(b"")))
            self._first[request.step] = request.model, result
        name, result = self._first[request.step]
        renamed = Result(*json.loads(json.dumps(result).replace(name, request.model)))
        return renamed._replace(made=renamed.made and Ref(*renamed.made))

    def close(self) -> None:
        pass


class _Unheard:
    def __getattr__(self, event: str) -> object:
        return lambda *arguments: None
