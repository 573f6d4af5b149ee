"""Jobs for step 15."""

import json
import posixpath

from support.gltf_files import model
from support.godot import GODOT, GODOT3, TIMEOUT

from stepseal.gltf.bundle import Bundle
from stepseal.policy.sections.engine import Engine
from stepseal.steps.job import Job

REAL_GODOT = Engine("godot", (GODOT,), timeout=TIMEOUT)
REAL_GODOT3 = Engine("godot", (GODOT3,), timeout=TIMEOUT)


def job(source, *sockets, engine="builtin"):
    bundle = source if isinstance(source, Bundle) else source.bundle()
    declared = {name: {"aliases": [], "or_origin": False} for name in sockets}
    return Job("model", {"engine": engine, "sockets": declared}, {"model": bundle})


def warnings(outcome):
    return [finding.message for finding in outcome.findings]


def with_part(name, *, mesh=True, child=None):
    """A body of 12 triangles, and a node that draws 12 more, with a child that does too."""
    draft = model()
    node = {"name": name} | ({"mesh": 0} if mesh else {})
    if child:
        node["children"] = [draft.add("nodes", {"name": child, "mesh": 0})]
    draft.document["scenes"][0]["nodes"].append(draft.add("nodes", node))
    return draft


def corpus_models(corpus, game=True):
    """(Job, drawn triangles) for each game model, or else for each other valid one that draws."""
    for entry in json.loads((corpus / "expected.json").read_bytes()):
        if (entry["kind"] == "game") == game and entry["triangles_drawn"]:
            folder = posixpath.dirname(entry["path"])
            paths = [posixpath.normpath(f"{folder}/{name}") for name in entry["references"]]
            files = {path: (corpus / path).read_bytes() for path in (entry["path"], *paths)}
            yield job(Bundle(entry["path"], files)), entry["triangles_drawn"]


# A node's name, whether it has a mesh, the triangles left of 36, and words from the warning.
SUFFIXES = [
    ("Steering_Wheel", True, 36, "physics wheel"),
    ("Axle-WHEEL.001", False, 24, "physics wheel"),
    ("Car-vehicle", True, 36, "physics vehicle"),
    ("Guide-noimp", True, 12, "leave it out"),
    ("Guides_noimp2", False, 12, "leave it out"),
    ("Wall-colonly", True, 24, "collision shape, which isn't drawn"),
    ("Wall-convcolonly", True, 24, "convex collision shape, which isn't drawn"),
    ("Floor-navmesh", True, 24, "navigation mesh"),
    ("Crate-rigid", True, 36, "rigid body"),
    ("Wall-col", True, 36, "static collision"),
    ("Wall_convcol", True, 36, "static convex collision"),
    ("Group-col", False, 24, None),
    ("Cartwheel", True, 36, None),
    ("Wheel_Front", True, 36, None),
    ("Red_colour", True, 36, None),
]


def fan(corners):
    draft = model()
    draft.document["meshes"][0]["primitives"][0] |= {
        "mode": 6,
        "indices": draft.accessor(corners, "u2"),
    }
    return draft


def collider_on_mesh():
    draft = model()
    draft.use("OMI_physics_body", "OMI_physics_shape")
    draft.document["nodes"][0]["extensions"] = {"OMI_physics_body": {"collider": {"shape": 0}}}
    draft.document["extensions"] = {"OMI_physics_shape": {"shapes": [{"type": "box", "box": {}}]}}
    return draft


def one_instance(x):
    draft = model(instances=1)
    instances = draft.document["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]
    instances["attributes"]["TRANSLATION"] = draft.accessor([[x, 0, 0]])
    return draft


def single_root():
    draft = model()
    draft.use("GODOT_single_root")
    draft.document["nodes"][0]["children"] = [draft.add("nodes", {"name": "grip"})]
    return draft


def with_clips(*names, material="Paint"):
    draft = model(skinned=True)
    draft.document["animations"] = [draft.document["animations"][0] | {"name": n} for n in names]
    draft.document["materials"][0]["name"] = material
    return draft


def sidecar(*lines, importer="scene"):
    return "\n".join([f'[remap]\nimporter="{importer}"\nimporter_version=1\n[params]', *lines, ""])
