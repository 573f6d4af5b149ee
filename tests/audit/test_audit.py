import json
import shutil
import subprocess
import sys

import pytest
from support.gltf_files import LFS_POINTER, glb, picture
from support.world import World

from stepseal.audit.game import audit_problems

BARREL = "game/models/barrel"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("installed"))
    return world.add("barrel", "art/barrel.gltf", texture="wood.png").add("crate").installed()


@pytest.fixture
def world(installed, tmp_path):
    """With no sources and no work folder, as in a job that checks out only the game."""
    shutil.copytree(installed.root / "game", tmp_path / "game")
    copy = World(tmp_path)
    copy.policy = json.loads(json.dumps(installed.policy))
    return copy.save()


def refused(world):
    ran = world.cli("audit", "--json")
    reasons = {f["path"]: f["reason"] for f in ran.json["files"] if f["status"] == "refused"}
    assert ran.code == bool(reasons)
    assert len(audit_problems(world.project)) == len(reasons)
    return reasons


def test_installed_models_are_sealed_and_the_audit_writes_nothing(world):
    before = sorted(world.root.rglob("*")), world.snapshot()
    files = world.cli("audit", "--json").json["files"]
    assert len(files) == 8 and {file["status"] for file in files} == {"sealed"}
    assert (sorted(world.root.rglob("*")), world.snapshot()) == before


@pytest.mark.parametrize(
    "name",
    ["a.glb", "A.GLB", "barrel/b.gltf", "barrel/barrel.lod3.glb", ".hidden/a.glb", "岩 1.v2.glb"],
)
def test_a_file_copied_in_by_hand(world, name):
    world.write(f"game/models/{name}", (world.root / "game/models/crate/crate.glb").read_bytes())
    assert list(refused(world)) == [f"game/models/{name}"]


@pytest.mark.parametrize("name", ["a.fbx", "a.OBJ", "a.blend", "a.dae"])
def test_another_format_is_told_how_to_become_gltf(world, name):
    world.write(f"game/models/{name}", "anything")
    assert "glTF 2.0" in refused(world)[f"game/models/{name}"]


@pytest.mark.parametrize("content", [glb(24), LFS_POINTER, None], ids=["other", "lfs", "deleted"])
@pytest.mark.parametrize(
    "name",
    ["barrel.bin", "wood.png", "barrel.lod1.glb", "barrel.manifest.json", "barrel.pipeline.json"],
)
def test_any_changed_file_refuses_its_model_and_no_other(world, name, content):
    file = world.write(f"{BARREL}/{name}", content or b"")
    if content is None:
        file.unlink()
    reasons = refused(world)
    assert (
        name in reasons[f"{BARREL}/barrel.gltf"] or "no record" in reasons[f"{BARREL}/barrel.gltf"]
    )
    assert all(path.startswith(BARREL) for path in reasons)


@pytest.mark.parametrize(
    "edit",
    [
        lambda record: record["steps"].pop(12),
        lambda record: record["steps"][12].update(by="somebody else"),
        lambda record: record["files"].pop("wood.png"),
        lambda record: record["files"].update({"../a.glb": "0" * 64}),
        lambda record: record.update(format=2),
        lambda record: record.update(model="crate"),
    ],
)
def test_an_edited_record(world, edit):
    path = world.root / BARREL / "barrel.pipeline.json"
    record = json.loads(path.read_bytes())
    edit(record)
    path.write_text(json.dumps(record), encoding="utf-8")
    assert f"{BARREL}/barrel.gltf" in refused(world)


def test_a_built_but_unread_model_copied_with_its_record(tmp_path):
    world = World(tmp_path).add("crate")
    world.build()
    shutil.copytree(tmp_path / "models/crate", tmp_path / "game/models/crate")
    assert "step 13" in refused(world)["game/models/crate/crate.glb"]


def test_what_godot_and_file_managers_write_is_left_alone(world):
    for name in (
        "barrel_0.png", "Paint.material", "barrel.tscn",
        "a.gd.uid", ".DS_Store", "._barrel.gltf", "../.godot/imported/a-123.gltf",
    ):  # fmt: skip
        world.write(f"{BARREL}/{name}", picture())
    world.write(f"{BARREL}/barrel.gltf.import", '[remap]\nimporter="scene"\n')
    world.write(f"{BARREL}/wood.png.import", '[remap]\nimporter="texture"\n')
    assert refused(world) == {}


def test_the_copy_is_held_to_todays_policy(world):
    triangles = world.policy["classes"]["prop"]["triangles"]
    triangles.update(target=100, cap=100)
    assert refused(world.save()) == {}
    triangles["cap"] = 11
    assert "12 triangles, over the cap of 11" in refused(world.save())[f"{BARREL}/barrel.gltf"]
    triangles["cap"] = 100
    world.policy["engine"] = {"kind": "godot"}
    assert "step 15" in refused(world.save())[f"{BARREL}/barrel.gltf"]


def test_a_model_that_is_no_longer_listed(world):
    del world.policy["models"]["barrel"]
    assert "doesn't list" in refused(world.save())[f"{BARREL}/barrel.gltf"]


def test_links_hide_nothing(world):
    world.write("elsewhere/a.glb", glb())
    (world.root / "game/models/linked").symlink_to(world.root / "elsewhere")
    (world.root / "game/models/loop.glb").symlink_to("loop.glb")
    assert list(refused(world)) == ["game/models/linked", "game/models/loop.glb"]


def test_refusals_are_grouped_by_cause(world):
    for name in ("a.glb", "b.fbx", "c.glb"):
        world.write(f"game/models/{name}", glb())
    starts = [line.partition(":")[0] for line in world.cli("audit").out.splitlines()]
    assert starts == [
        "no record (2 files)",
        "REFUSED game/models/a.glb",
        "REFUSED game/models/c.glb",
        "not glTF (1 file)",
        "REFUSED game/models/b.fbx",
        "11 model files in game/models",
    ]


@pytest.mark.parametrize("command", ["audit", "status"])
def test_no_heavy_library_is_loaded(installed, command):
    script = (
        "import atexit, sys; from stepseal.cli import main;"
        "atexit.register(lambda: print({'numpy', 'numba', 'doit'} & set(sys.modules)));"
        f"main(['{command}'])"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=installed.root, capture_output=True)
    assert done.returncode == 0 and done.stdout.splitlines()[-1] == b"set()"
