"""Scenes of simple solids, and the steps that shape and measure them, run without a project.

scene = Scene(); scene.part("Crate", box(2)); scene.part("Coin", box(0.2))
assert carve(scene.bundle()).numbers["buried"] == 12
"""

import json
from functools import cache
from importlib import import_module

import numpy as np
from support import gltf_files, surfaces

from stepseal.gltf import scene as gltf_scene
from stepseal.gltf.asset import load
from stepseal.gltf.bundle import Bundle
from stepseal.steps.job import Job

QUARTER_TURN_Z = [0, 0, 0.5**0.5, 0.5**0.5]


def box(size=1.0, at=(0, 0, 0)):
    solid = surfaces.box(np.array(size, float), at)
    return solid.positions, solid.triangles


def ball(triangles=200, size=1.0, at=(0, 0, 0)):
    positions, faces = gltf_files.ball(triangles, size)
    return positions - (0, size / 2, 0) + at, faces


def sheet(cells=10, height=lambda x, z: 0 * x):
    """An open square metre that faces up."""
    x, z = np.meshgrid(*[np.linspace(0, 1, cells + 1)] * 2)
    ids = np.arange(x.size).reshape(x.shape)
    a, b, c, d = ids[:-1, :-1], ids[1:, :-1], ids[1:, 1:], ids[:-1, 1:]
    faces = np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)
    return np.stack([x, height(x, z), z], -1).reshape(-1, 3), faces


def together(*shapes):
    starts = np.cumsum([0, *(len(positions) for positions, _ in shapes)])
    faces = [faces + start for (_, faces), start in zip(shapes, starts, strict=False)]
    return np.vstack([positions for positions, _ in shapes]), np.vstack(faces)


def opened(shape, lost=2):
    return shape[0], shape[1][lost:]


def inside_out(shape):
    return shape[0], shape[1][:, ::-1]


def unwelded(shape):
    """Three vertices of its own for each face."""
    positions, faces = shape
    return positions[faces].reshape(-1, 3), np.arange(faces.size).reshape(-1, 3)


class Scene(gltf_files.Draft):
    def __init__(self, *shapes):
        super().__init__()
        self.document["scene"] = self.add("scenes", {"nodes": []})
        for number, shape in enumerate(shapes):
            self.part(f"Part{number}", shape)

    def node(self, name, parent=None, **entry):
        index = self.add("nodes", {"name": name, **entry})
        if parent is None:
            self.document["scenes"][0]["nodes"].append(index)
        else:
            self.document["nodes"][parent].setdefault("children", []).append(index)
        return index

    def part(self, name, shape, material=(), attributes=(), morph=None, **node):
        """A node with a mesh and a colour of its own, so that a lost face shows."""
        positions, faces = shape
        stored = {"POSITION": self.accessor(positions, bounds=True)}
        for key, values in dict(attributes).items():
            stored[key] = self.accessor(values, "u1" if key.startswith("JOINTS") else "f4")
        number = len(self.document.get("meshes", ()))
        colour = [0.1 + 0.8 * (number + 1 >> bit & 1) for bit in range(3)]
        alpha = 0.5 if "alphaMode" in material else 1
        paint = {"baseColorFactor": [*colour, alpha], "metallicFactor": 0}
        primitive = {
            "attributes": stored,
            "indices": self.accessor(np.ravel(faces), "u4"),
            "material": self.add("materials", {"pbrMetallicRoughness": paint, **dict(material)}),
        }
        if morph is not None:
            primitive["targets"] = [{"POSITION": self.accessor(morph, bounds=True)}]
        mesh = self.add("meshes", {"name": name, "primitives": [primitive]})
        return self.node(name, mesh=mesh, **node)

    def animate(self, node, path, values, name="Move"):
        """The values are spread evenly over one second."""
        times = self.accessor(np.linspace(0, 1, len(values)), bounds=True)
        sampler = {"input": times, "output": self.accessor(values)}
        channel = {"sampler": 0, "target": {"node": node, "path": path}}
        self.add("animations", {"name": name, "samplers": [sampler], "channels": [channel]})


def following(second_share):
    """Skin attributes: each vertex follows joint 1 by its share, and joint 0 by the rest."""
    share = np.asarray(second_share, float)
    weights = np.stack([1 - share, share, 0 * share, 0 * share], axis=1)
    return {"JOINTS_0": (weights > 0) * [0, 1, 0, 0], "WEIGHTS_0": weights}


def run_step(step, model, **policy):
    bundle = model if isinstance(model, Bundle) else model.bundle()
    return import_module(f"stepseal.steps.{step}").run(Job("model", policy, {"model": bundle}))


def carve(model, target=10**9, **policy):
    usual = {"geometry": "rewrite", "max_error": None, "protect": [], "sockets": {}}
    return run_step("carve", model, target=target, **usual | policy)


def file_pass(model, **policy):
    return run_step("file_pass", model, geometry="rewrite", **policy)


def lods(model, shares=(0.5, 0.25)):
    return run_step("lod_collision", model, name="model", lods=shares)


def drawn(bundle, entry=None, **pose):
    return gltf_scene.surfaces(load(Bundle(entry or bundle.entry, bundle.files)), **pose)


def corners(bundle, entry=None, **pose):
    """(faces, 3, 3): all that is drawn, in the world."""
    return np.concatenate([s.positions[s.triangles] for s in drawn(bundle, entry, **pose)])


@cache
def corpus_models(corpus, kinds=("game",)):
    """Path in the corpus -> bundle, of the valid models that draw something."""
    found = {}
    for row in json.loads((corpus / "expected.json").read_text("utf-8")):
        if row["kind"] in kinds and row["valid"] and row["triangles_drawn"]:
            keys = Bundle(row["path"], {})
            paths = [row["path"], *map(keys.path_of, row["references"])]
            found[row["path"]] = Bundle(row["path"], {p: (corpus / p).read_bytes() for p in paths})
    return found
