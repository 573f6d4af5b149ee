"""What stops a release before Godot is needed, and what the audit says of baked meshes."""

import pytest
from support.gltf_files import write_model
from support.packs import baked_scene, game_world, scene

from stepseal.audit.game import audit_problems
from stepseal.policy.looser import loosenings_in, rules_of
from stepseal.policy.sections.pipeline import Pipeline
from stepseal.release import run

BARREL = "game/models/barrel/barrel.glb"
SCALED = '[remap]\nimporter="scene"\n[params]\nnodes/root_scale=100.0\n'


@pytest.fixture
def world(tmp_path):
    return game_world(tmp_path / "project").add("barrel").installed()


def refusals(world, *options):
    target = world.root.parent / "out" / "game.pck"
    before = world.snapshot()
    ran = world.cli("release", "Linux", "--to", target, "--json", *options)
    assert (ran.code, ran.json["passed"]) == (1, False)
    assert not target.parent.exists() and world.snapshot() == before
    return {each["path"]: each["reason"] for each in ran.json["refusals"]}


def test_a_model_swapped_after_its_install(world):
    write_model(world.root / BARREL, size=2)
    assert "barrel.glb" in refusals(world)[BARREL]


def test_a_changed_import_setting(world):
    world.write(f"{BARREL}.import", SCALED)
    assert "root_scale" in refusals(world)[BARREL]


def test_a_legacy_models_changed_setting(world):
    write_model(world.root / "game/old.glb")
    assert world.cli("adopt").code == 0
    world.write("game/old.glb.import", SCALED)
    assert world.cli("adopt").code == 0
    assert "root_scale" in refusals(world)["game/old.glb"]


def test_a_rejection_after_the_install(world):
    world.cli("reject", "barrel", "--by", "reviewer", "--note", "It leaks.")
    assert "It leaks." in refusals(world)[BARREL]


def test_the_level_and_the_tier_that_are_demanded(world):
    assert "below level game" in refusals(world, "--level", "game")[BARREL]
    world.policy["release"] = {"level": "approved", "tier": "fast"}
    found = refusals(world.save(), "--level", "install")
    assert "step 19" in found[BARREL] and "evidence/fast.tier.json" in found


def test_a_file_that_is_put_right_between_the_copy_and_the_audit(world, monkeypatch):
    sidecar, judge = world.write(f"{BARREL}.import", SCALED), run.Clearance

    def late(*arguments):
        sidecar.unlink()
        return judge(*arguments)

    monkeypatch.setattr(run, "Clearance", late)
    ran = world.cli("release", "Linux", "--to", world.root.parent / "game.pck")
    assert ran.code == 1 and f"{BARREL}.import: it changed" in ran.out


def test_a_missing_preset_says_how_to_make_one(world):
    assert "did you mean Linux?" in world.cli("release", "linx").err
    (world.root / "game/export_presets.cfg").unlink()
    ran = world.cli("release", "Linux")
    assert ran.code == 2 and "Project > Export" in ran.err


@pytest.mark.parametrize(
    "demand", [{"level": "game"}, {"tier": "fast"}, {"baked_meshes": "fail"}, {"signed": True}]
)
def test_dropping_a_demand_is_a_loosening(demand):
    assert list(loosenings_in("", {"release": demand}, {}, rules_of(Pipeline)))
    assert not list(loosenings_in("", {}, {"release": demand}, rules_of(Pipeline)))


def test_baked_meshes_and_unused_models(world):
    world.write("game/coin.tscn", baked_scene())
    ran = world.cli("audit", "--json")
    assert (ran.code, ran.json["unused"]) == (0, ["barrel"])
    assert [(m["path"], m["triangles"]) for m in ran.json["baked_meshes"]] == [
        ("game/coin.tscn", 1)
    ]
    for path, use in (
        ("game/main.gd", 'load("res://models/%s/%s.glb" % [a, a])'),
        ("game/uses.tscn", scene("models/barrel/barrel.glb")),
    ):
        file = world.write(path, use)
        assert world.cli("audit", "--json").json["unused"] == []
        file.unlink()

    world.policy["release"] = {"baked_meshes": "fail"}
    assert world.save().cli("audit").code == 1
    assert "game/coin.tscn" in refusals(world) and audit_problems(world.project)
    assert (world.cli("adopt").code, world.cli("audit").code) == (0, 0)
    world.write("game/coin.tscn", baked_scene() + '[node name="More" type="Node" parent="."]\n')
    assert world.cli("audit").code == 0
    world.write("game/coin.tscn", baked_scene(height=2))
    assert (world.cli("adopt").code, world.cli("audit").code) == (0, 1)
    assert (world.cli("adopt", "--add").code, world.cli("audit").code) == (0, 0)
