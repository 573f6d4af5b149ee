"""One valid world, and the ways to damage it: each with the step and the words of its refusal."""

import json
import shutil

from support.gltf_files import glb, picture
from support.world import World

from stepseal.records.entry import stamped

BUILT = "models/barrel/"


def valid_world(root):
    world = World(root).add("barrel", texture="Textures/wood.png", sockets=["lid"], triangles=60)
    return world.add("crate").sealed()


def append(path):
    return lambda world: world.write(path, (world.root / path).read_bytes() + b"    ")


def remove(path):
    return lambda world: (world.root / path).unlink()


def in_record(change):
    def damage(world):
        with world.edited_record("barrel") as record:
            change(record)

    return damage


def forged(number, **changes):
    """An edit by somebody who also works out the entry's digest again."""

    def change(record):
        record["steps"][number - 1] = stamped(record["steps"][number - 1] | changes)

    return in_record(change)


def in_policy(change):
    def damage(world):
        change(world.policy)
        world.save()

    return damage


def in_class(**rules):
    return in_policy(lambda policy: policy["classes"]["prop"].update(rules))


def edit_manifest(world):
    path = BUILT + "barrel.manifest.json"
    world.write(path, json.dumps(json.loads((world.root / path).read_bytes()) | {"triangles": 1}))


def borrow_a_read(world):
    with world.edited_record("barrel") as record:
        record["steps"][12] = world.record("crate")["steps"][12]


def drop_texture_from_record(record):
    del record["files"]["Textures/wood.png"]


DAMAGE = {
    "changed model": (append(BUILT + "barrel.glb"), 2, "barrel.glb was changed"),
    "changed texture": (append(BUILT + "Textures/wood.png"), 2, "wood.png was changed"),
    "changed level": (append(BUILT + "barrel.lod1.glb"), 11, "lod1.glb was changed"),
    "missing model": (remove(BUILT + "barrel.glb"), 2, "barrel.glb is missing"),
    "missing texture": (remove(BUILT + "Textures/wood.png"), 2, "wood.png is missing"),
    "missing collision": (remove(BUILT + "barrel.collision.glb"), 11, "is missing"),
    "added file": (lambda w: w.write(BUILT + "Textures/x.png", b"x"), 2, "x.png is not part"),
    "changed manifest": (edit_manifest, 10, "not the manifest that was sealed"),
    "missing manifest": (remove(BUILT + "barrel.manifest.json"), 10, "is missing"),
    "changed source": (lambda w: w.write("art/barrel.glb", glb(24)), 1, "barrel.glb has changed"),
    "missing source": (remove("art/barrel.glb"), 1, "art/barrel.glb is missing"),
    "changed source texture": (
        lambda w: w.write("art/Textures/wood.png", picture((1, 2, 3))),
        2,
        "wood.png has changed",
    ),
    "missing record": (remove(BUILT + "barrel.pipeline.json"), 1, "is missing"),
    "cut record": (lambda w: w.write(BUILT + "barrel.pipeline.json", '{"for'), 1, "is not JSON"),
    "another's record": (
        lambda w: shutil.copy(w.record_path("crate"), w.record_path("barrel")),
        1,
        "the record of crate",
    ),
    "newer record": (in_record(lambda r: r.update(format=2)), 1, "upgrade stepseal"),
    "file dropped from record": (in_record(drop_texture_from_record), 11, "not those that"),
    "file outside": (in_record(lambda r: r["files"].update({"../x": "0"})), 1, "not a whole"),
    "edited subject": (in_record(lambda r: r.update(subject="0" * 64)), 1, "other files"),
    "edited manifest digest": (in_record(lambda r: r.update(manifest="0" * 64)), 10, "manifest"),
    "repeated step": (in_record(lambda r: r["steps"].append(r["steps"][8])), 9, "by hand"),
    "another's read": (borrow_a_read, 13, "other files"),
    "forged failure": (forged(3, status="failed", reason="it leaks"), 3, "it leaks"),
    "forged excuse": (forged(9, status="does_not_apply"), 9, "expected triangles passed"),
    "forged tool": (forged(8, tool={"name": "x", "hash": "0"}), 8, "another revision"),
    "forged chain": (forged(9, inputs={"the output of file_pass": "0"}), 9, "has changed"),
    "drawing passed off as a read": (
        in_record(lambda r: r["steps"].__setitem__(12, r["drawn"][0])),
        13,
        "nobody is named",
    ),
    "lowered cap": (in_class(triangles={"target": 9, "cap": 59}), 9, "60 triangles"),
    "new socket": (in_class(sockets=["hinge"]), 10, "hinge"),
    "new limit": (in_class(limits={"nodes": 1}), 7, "limits changed"),
    "other geometry": (in_class(geometry="rewrite"), 5, "geometry changed"),
    "stronger engine": (in_policy(lambda p: p.update(engine={"kind": "godot"})), 15, "godot"),
    "other licence": (
        in_policy(lambda p: p["models"]["barrel"].update(licence="MIT")),
        1,
        "licence changed",
    ),
}
