"""What `build` remembers of models that had nothing to run."""

import json
import os
import sys

import pytest
from support.gltf_files import glb
from support.godot import PROJECT
from support.import_jobs import sidecar
from support.world import DESCRIPTION, InlineExecutor, World, next_tick

from stepseal.build import plan
from stepseal.build.executor import Result
from stepseal.storage.files import Files
from stepseal.storage.stat_cache import StatCache

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no true ctime")

KIT = """
import numpy
from stepseal.kit import Model, box

SCHEMA = []

def build(values):
    model = Model()
    model.part("body", box(1, 1, 1).moved(y=0.5))
    return model
"""


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path).add_pack("dungeon", ["door", "wall"]).sealed()
    (world.root / "models/wall/empty").mkdir()
    next_tick(tmp_path)
    world.build()
    return world


def test_an_up_to_date_model_is_not_read_again(world, monkeypatch):
    monkeypatch.setattr(plan, "Facts", None)
    assert world.build().ran == []
    world.write("art/dungeon/wall.glb", glb(48))
    with pytest.raises(TypeError):
        world.build()


def test_no_change_to_any_file_is_missed(world):
    paths = [*world.root.glob("art/**/*.*"), *world.root.glob("models/wall/**/*.*")]
    assert len(paths) == 10
    for path in paths:
        before, data = path.stat(), path.read_bytes()
        path.write_bytes(b"?" + data[1:])
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert stale_models(world), path
        path.write_bytes(data)
        next_tick(world.root)
        assert not stale_models(world)
    world.write("models/wall/empty/stray.png", b"")
    assert stale_models(world) == ["wall"]


def test_generated_and_held_models_are_remembered_with_all_that_decides_them(tmp_path, monkeypatch):
    world = World(tmp_path).add("figure").add("sword", entry={"class": "tool"})
    clips = {"wearer": "figure", "socket": "hand"}
    world.policy["classes"]["tool"] = world.policy["classes"]["prop"] | {"kind": "held"}
    world.policy["models"]["sword"]["clips"] = clips
    world.policy["models"]["crate"] = DESCRIPTION | {"spec": "specs/crate.json"}
    world.write(
        "specs/crate.json", '{"format": 1, "generator": "crate", "schema": 1, "values": {}}'
    )
    world.write("kernels/kits/crate.py", KIT)
    world.write("pipeline.yaml", json.dumps(world.policy))
    run = InlineExecutor.run

    def without_skeleton(self, request):
        policy = {key: value for key, value in request.policy.items() if key != "fit"}
        return Result.of({}) if request.step == 4 else run(self, request._replace(policy=policy))

    monkeypatch.setattr(InlineExecutor, "run", without_skeleton)
    assert world.build().failed == []
    for path, data, stale in (
        ("kernels/kits/numpy.py", b"", ["crate"]),  # it would be imported in numpy's place
        ("art/figure.glb", glb(48), ["figure", "sword"]),
    ):
        next_tick(tmp_path)
        stale_models(world)
        with monkeypatch.context() as patch:
            patch.setattr(plan, "Facts", None)
            assert stale_models(world) == []
        file = world.write(path, data)
        assert stale_models(world) == stale
        file.unlink()


def test_what_all_models_share_is_watched_for_each_of_them(tmp_path):
    world = World(tmp_path).add_pack("dungeon", ["door", "wall"])
    enabled = '[editor_plugins]\nenabled=PackedStringArray("res://addons/p/plugin.cfg")\n'
    world.write("game/project.godot", PROJECT + enabled)
    world.write("game/addons/p/plugin.cfg", '[plugin]\nscript="p.gd"\n')
    world.write("game/addons/p/p.gd", "extends EditorPlugin\n")
    world.write("game/post.gd", "func _post_import(scene): return Helper.go(scene)\n")
    world.write("game/scripts/other.gd", "")
    for name in ("door", "wall"):
        setting = 'import_script/path="res://post.gd"'
        world.write(f"game/models/dungeon/{name}.glb.import", sidecar(setting))
    for path, text in (
        ("game/addons/p/p.gd", "add_scene_post_import_plugin(null)\n"),
        ("game/scripts/helper.gd", "class_name Helper\n"),
    ):
        assert world.build().failed == []
        next_tick(world.root / ".stepseal")
        assert stale_models(world) == stale_models(world) == []
        world.write(path, text)
        assert stale_models(world) == ["door", "wall"]


def test_a_named_model_is_looked_at_afresh(world, monkeypatch):
    monkeypatch.setattr(plan, "Facts", None)
    assert world.cli("build").code == 0
    with pytest.raises(TypeError):
        world.cli("build", "wall")


def stale_models(world):
    project = world.project
    decided = plan.Plan(project, list(project.models.values()))
    decided.decide()
    decided.save()
    return list(decided.through)


@pytest.mark.parametrize("junk", ["", "[]", "7", '{"a": 1}', "\0"])
def test_a_damaged_cache_is_no_cache(world, junk):
    for name in ("up-to-date.json", "digests.json"):
        assert (world.root / ".stepseal" / name).exists()
        world.write(f".stepseal/{name}", junk)
    assert stale_models(world) == []


def test_a_file_changed_within_the_current_tick_is_not_remembered(tmp_path):
    (tmp_path / "old").write_bytes(b"old")
    next_tick(tmp_path)
    cache = StatCache(tmp_path / ".stepseal")
    cache.read_clock()
    (tmp_path / "new").write_bytes(b"new")
    files = Files(tmp_path, cache)
    assert files.digest("old") != files.digest("new")
    assert list(cache.lines) == ["old"]
