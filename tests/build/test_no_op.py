"""What `build` remembers of a whole build that had nothing to run."""

import os
import sys

import pytest
from support.gltf_files import glb, write_model
from support.world import World, next_tick

from stepseal import engines
from stepseal.build.no_op import recall_no_op, remember_no_op
from stepseal.build.plan import Plan

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no true ctime")


def remembered(world):
    world.write(".stepseal/clock", "")
    next_tick(world.root / ".stepseal")
    said = world.cli("build")
    assert said.code == 0 and recall_no_op(world.root)
    return said


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path).add_pack("dungeon", ["door", "wall"])
    assert world.build().failed == []
    return world


def test_it_says_what_the_long_way_says(world):
    said = remembered(world)
    assert "to read door" in said.out and "next:" in said.out
    assert world.cli("build") == said
    recalled = world.cli("build", "--json")
    (world.root / ".stepseal/no-op.json").unlink()
    assert world.cli("build", "--json") == recalled
    assert world.cli("build", "door").out.count("to read") == 1


def test_it_loads_neither_the_policy_nor_the_steps(world):
    remembered(world.sealed())
    imported = world.process("stepseal", "build", PYTHONPROFILEIMPORTTIME="1").err
    assert "stepseal.build.no_op" in imported
    assert "stepseal.policy" not in imported and "stepseal.pipeline" not in imported


def test_any_change_ends_it(world):
    root = world.root
    sheets = list(root.glob(".stepseal/sheets/wall/*.sheet.png"))
    paths = [root / "pipeline.yaml", *root.glob("art/**/*.*"), *root.glob("models/wall/**/*.*")]
    assert sheets and len(paths) == 11
    for path in (*paths, *sheets):
        remembered(world)
        before, data = path.stat(), path.read_bytes()
        path.write_bytes(b"?" + data[1:])
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert recall_no_op(root) is None, path
        path.write_bytes(data)
    for path in ("art/dungeon/deep/er/new.glb", "models/wall/stray.png"):
        remembered(world)
        file = world.write(path, glb(12))
        assert recall_no_op(root) is None, path
        file.unlink()


def test_a_read_ends_it(world):
    remembered(world)
    assert world.cli("read", "door", "--by", "reviewer").code == 0
    assert "to read door" not in world.cli("build").out


def test_a_model_added_during_the_look_is_not_missed(world):
    next_tick(world.root / ".stepseal")
    project = world.project
    plan = Plan(project, list(project.models.values()))
    plan.decide()
    write_model(world.root / "art/dungeon/late.glb")
    remember_no_op(plan)
    assert recall_no_op(world.root) is None


def test_another_version_of_the_engine_ends_it(world, monkeypatch):
    world.policy["engine"] = {"kind": "godot", "command": "the-engine"}
    monkeypatch.setattr("stepseal.build.plan.first_work", lambda *arguments: None)
    monkeypatch.setattr(engines, "engine_version", lambda engine, root: engine.command[0])
    remembered(world.save())
    monkeypatch.setattr(engines, "engine_version", lambda engine, root: "a later one")
    assert recall_no_op(world.root) is None


@pytest.mark.parametrize("junk", ["", "[]", '{"install": 1}', "\0"])
def test_a_damaged_file_is_none(world, junk):
    said = remembered(world)
    world.write(".stepseal/no-op.json", junk)
    assert world.cli("build") == said
