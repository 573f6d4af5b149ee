"""Kits that are a command, and kits that run in Blender."""

import re

import pytest
from support.gltf_files import write_model
from support.kits import EXAMPLES, KitWorld, block, built, complaint

from stepseal.gltf.container import parse

CUBE = """\
import bpy, os
SCHEMA = []
def build(values):
    {first}
    bpy.ops.mesh.primitive_cube_add()
    bpy.context.object.name = f"in {{os.getpid()}}"
"""
# Blender 4.5's bevel does this by itself on some runs, and 3.4's never.
WANDER = """\
    import random
    bpy.ops.object.modifier_apply(modifier="bevel")
    for corner in bpy.context.object.data.uv_layers[0].data:
        corner.uv.x += random.choice([0, 2e-7])
"""


def command(script, *more):
    return "\n".join(["SCHEMA = []", f"COMMAND = {['python', '-c', script, '{glb}']}", *more])


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (command("raise SystemExit('error: no clay')"), "k.py: its COMMAND .*1.*: error: no clay"),
        (command("print('done')"), "wrote no file to {glb}: done"),
        (command("open('a.txt')"), "list it there"),
        (command("import sys; open(sys.argv[1], 'w').write('glTF')"), "can't be used"),
        (command("import time; time.sleep(600)", "TIMEOUT = 1"), "after 1 s|limit of 1 s"),
        (command("", "BASES = {'a': {'b': len}}"), "must be plain JSON"),
        ("SCHEMA = []\nCOMMAND = ['no-such-program', '{glb}']", "no-such-program was not found"),
        ("SCHEMA = []\nCOMMAND = ['python']", "never says where to write"),
        ("SCHEMA = []\nCOMMAND = 'python make.py'", "k.py:2: COMMAND is read without running"),
    ],
)
def test_a_failing_command_says_why(source, words):
    assert re.search(words, complaint(source))


def test_a_command_may_write_a_gltf_and_its_script_and_version_are_recorded(tmp_path):
    world = KitWorld(tmp_path)
    write_model(world.root / "kernels/kits/made/model.gltf", texture="bark.png")
    script = "import os, shutil, sys; shutil.copytree('made', os.path.dirname(sys.argv[1]), "
    world.kit("_copy", script + "dirs_exist_ok=True)")
    source = """
        SCHEMA = []
        FILES = ["made/*"]
        COMMAND = ["python", "_copy.py", "{gltf}"]
        COMMAND_VERSION = ["python", "-c", "print('Maker 4.2')"]
    """
    world.kit("k", source).generated("m", "k").sealed()
    assert "Maker 4.2" in str(world.record("m")["steps"][1]["tool"])
    assert parse((world.root / "models/m/m.glb").read_bytes()).document["images"]
    assert world.refusals("m") == []
    world.kit("_copy", "")
    assert 2 in world.refused_steps("m")


def test_a_missing_blender_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setenv("STEPSEAL_BLENDER", str(tmp_path / "blender"))
    world = KitWorld(tmp_path).example("plinth").kit("block", block())
    failures = world.generated("plinth", "plinth").generated("block", "block").failures()
    assert [model for model, _ in failures] == ["plinth"]
    assert re.search("blender.org.*STEPSEAL_BLENDER.*pip install bpy", *failures.values())


def node_names(source):
    return [node["name"] for node in parse(built(source).data).document["nodes"]]


@pytest.mark.blender
def test_blender_stays_warm_through_an_error_and_starts_each_job_empty():
    first = node_names(CUBE.format(first="print('noise')"))
    assert len(first) == 1
    failing = CUBE.format(first="bpy.ops.mesh.primitive_cone_add(); raise ValueError('no clay')")
    assert complaint(failing) == "k.py:4: ValueError: no clay"
    assert node_names(CUBE.format(first="pass")) == first


@pytest.mark.blender
def test_after_blender_crashes_another_starts():
    first = node_names(CUBE.format(first="pass"))
    assert "the kit crashed: Blender" in complaint(CUBE.format(first="os._exit(3)"))
    assert node_names(CUBE.format(first="pass")) not in ([], first)


@pytest.mark.blender
def test_a_bevel_fails_step_12_until_it_is_snapped(tmp_path, monkeypatch):
    source = EXAMPLES["kernels/kits/plinth.py"] + WANDER
    world = KitWorld(tmp_path).kit("plinth", source).generated("plinth", "plinth")
    failures = world.failures()
    assert failures.keys() == {("plinth", 12)}
    assert re.search(r"accessor \d+ \(TEXCOORD_0 of", failures["plinth", 12])
    world.policy["classes"]["prop"]["snap"] = True
    world.save().sealed()
    assert re.search(r"blender.*\d\.\d+\.\d", str(world.record("plinth")["steps"][1]["tool"]))
    monkeypatch.setenv("STEPSEAL_BLENDER", str(tmp_path / "gone"))
    assert world.cli("install").code == 0
