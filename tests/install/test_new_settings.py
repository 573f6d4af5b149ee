"""A change of import settings needs a comparison when it alters what the engine makes."""

import shutil

import pytest
from support.godot import GODOT, PROJECT
from support.world import World

SIDECAR = "game/models/hero/hero.glb.import"


def installed(folder, engine=None):
    world = World(folder).add("hero", skinned=True).add("other", triangles=24)
    world.write("game/project.godot", PROJECT)
    world.policy["classes"]["prop"] |= {"lods": [], "collision": "none"}
    world.policy |= {"engine": engine} if engine else {}
    return world.save().installed()


def with_settings(world, *lines):
    header = '[remap]\nimporter="scene"\nimporter_version=1\n[params]\n'
    world.write(SIDECAR, header + "\n".join(lines) + "\n")
    assert world.build().failed == []
    return " | ".join(reason for _, reason in world.refusals("hero"))


def test_a_new_scale_needs_a_comparison_each_time(tmp_path):
    world = installed(tmp_path)
    assert "root_scale" in with_settings(world, "nodes/root_scale=100.0")
    assert world.refused_steps("hero") == [14]
    assert world.cli("compare", "hero", "--by", "Ada").code == 0
    assert "root_scale" in with_settings(world, "nodes/root_scale=50.0")
    assert world.cli("compare", "hero", "--by", "Ada").code == 0
    assert [world.cli(command).code for command in ("install", "gate", "audit")] == [0, 0, 0]
    assert world.build().ran == []
    assert "from 50.0 to the default" in with_settings(world)


def test_a_setting_that_is_taken_back_needs_none(tmp_path):
    world = installed(tmp_path)
    assert with_settings(world, "nodes/root_scale=100.0")
    assert with_settings(world) == ""


def test_a_clip_lost_to_a_setting_is_refused_even_with_a_new_record(tmp_path):
    world = installed(tmp_path)
    assert "it loses the clip Wave" in with_settings(world, "animation/import=false")
    shutil.rmtree(world.root / "models")
    assert world.sealed().refused_steps("hero") == [14]


@pytest.mark.godot
def test_real_godot_names_what_a_setting_loses(tmp_path):
    world = installed(tmp_path, {"kind": "godot", "command": GODOT})
    refusals = with_settings(world, "animation/import=false")
    assert "the clip Wave" in refusals and "the node AnimationPlayer" in refusals
    # It has one clip, with no track that this could remove.
    assert with_settings(world, "animation/remove_immutable_tracks=false") == ""
