"""Projects of many sealed models, made in minutes and not hours.

The models differ in the last bits of one normal. The real build runs over all of them, but each
step is worked out once, and its result is given to the others under their own names and digests.
"""

import json
import math
from pathlib import Path

import numpy as np
import trimesh
import yaml

from stepseal.build.chain import follow
from stepseal.build.execute import execute
from stepseal.build.executor import Chain, Done, Ref, Request, Result, project_store
from stepseal.build.plan import Plan
from stepseal.build.reviews import Review, review
from stepseal.graph.models import build
from stepseal.install.installer import install
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.pipeline.mesh import CLIPS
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
KIT = """\
from stepseal.kit import Model, box, num

SCHEMA = [num("size", 0.5, 2, default=1, help="In metres.")]

def build(values):
    model = Model()
    model.part("body", box(values["size"], 1, 1).moved(y=0.5))
    return model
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


def variants(count: int) -> dict[str, bytes]:
    """Files of about 200 kB, no two alike."""
    data = bytearray(lump(8400))
    found = {}
    for number in range(count):
        data[-4], data[-8] = divmod(number, 256)
        found[f"m{number:05}"] = bytes(data)
    return found


def write_project(root: Path, sources: dict[str, bytes]) -> None:
    (root / "art").mkdir(parents=True)
    (root / "pipeline.yaml").write_text(PIPELINE, encoding="utf-8")
    for name, data in sources.items():
        (root / "art" / f"{name}.glb").write_bytes(data)


def crowd(folder: Path, count: int) -> Path:
    """A project of `count` installed models. One made earlier in `folder` is used again."""
    root = folder / f"crowd{count}"
    if not root.exists():
        write_project(root, variants(count))
    return _sealed(root, installed=True)


def mixed_crowd(folder: Path, count: int) -> Path:
    """Half are imported scenery, a quarter are generated, and a quarter are held by one figure."""
    root = folder / f"mixed{count}"
    if not root.exists():
        write_project(root, variants(count))
        (root / "kernels/kits").mkdir(parents=True)
        (root / "kernels/kits/crate.py").write_text(KIT, encoding="utf-8")
        policy = yaml.safe_load(PIPELINE)
        [pack] = policy["packs"]
        about = {key: value for key, value in pack.items() if key != "match"}
        prop = policy["classes"]["prop"]
        clips = {"wearer": "figure", "socket": "hand"}
        policy["classes"] |= {"tool": prop | {"kind": "held", "clips": clips}}
        policy["packs"] = [
            pack | {"match": "art/m*.glb"},
            pack | {"match": "art/tool*.glb", "class": "tool"},
        ]
        policy["models"] = {"figure": about | {"source": "art/figure.glb"}}
        (root / "art/m00000.glb").rename(root / "art/figure.glb")
        for number in range(1, count // 4 + 1):
            (root / f"art/m{number:05}.glb").rename(root / f"art/tool{number:05}.glb")
            (root / f"art/m{count - number:05}.glb").unlink()
            name, values = f"crate{number:05}", {"size": 1 + number / count}
            spec = {"format": 1, "generator": "crate", "schema": 1, "values": values}
            (root / f"art/{name}.json").write_text(json.dumps(spec), encoding="utf-8")
            policy["models"][name] = about | {"spec": f"art/{name}.json"}
        # Through JSON, so that there are no aliases.
        text = yaml.safe_dump(json.loads(json.dumps(policy)))
        (root / "pipeline.yaml").write_text(text, encoding="utf-8")
    return _sealed(root, installed=False)


def _sealed(root: Path, *, installed: bool) -> Path:
    project = load_project(root)
    models = list(project.models.values())
    plan = Plan(project, models)
    plan.decide()
    if plan.through:
        failed = build(plan, _WorkedOutOnce(project_store(project)), _Unheard(), 1).failed
        assert not failed, failed[:3]
        snapshot = Snapshot(project)
        for model in models:
            review(Facts(snapshot, model), SHEETS, Review("benchmark", agent=True))
    if installed and (plan.through or not (root / project.install_to).exists()):
        assert all(verdict.passed for verdict in install(project, models).verdicts)
    return root


class _WorkedOutOnce:
    def __init__(self, store: ObjectStore) -> None:
        self._store = store
        self._first: dict[tuple[int, str], tuple[str, str, Result]] = {}

    def prepare(self) -> None:
        pass

    def run_chain(self, chain: Chain) -> Done:
        return follow(chain, self.run)

    def run(self, request: Request) -> Result:
        own = next((ref.files[ref.entry] for ref in request.bundles.values() if ref.files), "?")
        key = request.step, request.model.rstrip("0123456789")
        if request.step == CLIPS.number:  # the lumps have no skeleton
            return Result.of({})
        if key not in self._first:
            policy = {name: value for name, value in request.policy.items() if name != "fit"}
            result = execute(request._replace(policy=policy), self._store)
            # Ten thousand sheets would fill gigabytes, and nobody reads them.
            result = result._replace(pictures=dict.fromkeys(result.pictures, self._store.put(b"")))
            self._first[key] = request.model, own, result
        name, digest, result = self._first[key]
        text = json.dumps(result).replace(name, request.model).replace(digest, own)
        renamed = Result(*json.loads(text))
        return renamed._replace(made=renamed.made and Ref(*renamed.made))

    def close(self) -> None:
        pass


class _Unheard:
    def __getattr__(self, event: str) -> object:
        return lambda *arguments: None
