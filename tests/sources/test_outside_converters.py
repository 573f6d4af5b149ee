import os
from pathlib import Path

import pytest
from PIL import Image
from support.world import DESCRIPTION, World

from stepseal import process
from stepseal.generate.blender import find_blender
from stepseal.gltf.container import parse


def listed(world, *sources):
    world.policy["models"] = {
        source.replace(".", "_"): {"source": f"art/{source}", **DESCRIPTION} for source in sources
    }
    return world.save()


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("sources"))
    Image.new("RGB", (4, 4), "red").save(world.write("art/maps/skin.png", b""))
    blender, script = find_blender(), Path(__file__).with_name("scenes.py")
    argv = [blender, "-b", "--factory-startup", "-P", str(script), "--", str(world.root / "art")]
    path = {"PATH": os.pathsep.join([os.path.dirname(blender), os.environ["PATH"]])}
    made = process.run(argv, cwd=world.root, env=path, home=world.root / ".home", timeout=300)
    assert (world.root / "art/arm.blend").exists(), made.output
    return world


def built(world, source):
    """The converted document, once its size, skin, clip and texture have been checked."""
    world.write(f"art/cut{source[3:]}", (world.root / "art" / source).read_bytes()[:900])
    ran = listed(world, source, f"cut{source[3:]}").cli("build", "--json")
    name = source.replace(".", "_")
    assert [(each["model"][:3], each["step"]) for each in ran.json["failed"]] == [("cut", 2)]
    steps = {step["name"]: step for step in world.record(name)["steps"]}
    assert set(steps["build"]["inputs"]) == {f"art/{source}", "art/maps/skin.png"}
    bounds = steps["class_fields"]["numbers"]["bounds"]
    assert bounds["min"] + bounds["max"] == pytest.approx([-0.5, 0, -0.5, 0.5, 2, 0.5], abs=1e-4)
    assert steps["twice"]["status"] == "passed"
    data = (world.root / f"models/{name}/{name}.glb").read_bytes()
    document = parse(data).document
    assert document["asset"] == {"version": "2.0"} and steps["build"]["tool"]["outside"]
    assert "wave" in document["animations"][0]["name"] and len(document["skins"]) == 1
    assert "baseColorTexture" in document["materials"][0]["pbrMetallicRoughness"]
    return document


@pytest.mark.blender
@pytest.mark.godot
def test_an_fbx_arrives_whole(world):
    assert len(built(world, "arm.fbx")["meshes"]) == 1


@pytest.mark.blender
def test_a_blend_keeps_its_shape_keys_and_neither_its_cutter_nor_its_scripts(world):
    document = built(world, "arm.blend")
    (mesh,) = document["meshes"]
    assert mesh["extras"]["targetNames"] == ["Swell"]
    assert document["accessors"][mesh["primitives"][0]["indices"]]["count"] > 36  # it was cut
    assert not (world.root / "art/ran").exists()


@pytest.mark.parametrize(
    ("source", "variable", "fix"),
    [
        ("a.fbx", "STEPSEAL_GODOT", "godotengine.org"),
        ("a.blend", "STEPSEAL_BLENDER", "blender.org"),
    ],
)
def test_a_missing_converter_says_how_to_get_it(tmp_path, monkeypatch, source, variable, fix):
    monkeypatch.setenv(variable, "no-such-program")
    world = listed(World(tmp_path), source)
    world.write(f"art/{source}", variable)
    ((name, step, reason),) = world.build().failed
    assert step == 2 and fix in reason and world.refusals(name)[0].reason == reason
