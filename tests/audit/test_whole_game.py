"""A game at the project's root, with models in several of its folders."""

import pytest
from support.gltf_files import glb, write_model
from support.world import DESCRIPTION, World

from stepseal import cores

HERO = "player/hero.glb"


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path)
    world.policy |= {"install_to": "props", "game_dir": "."}
    write_model(tmp_path / HERO, texture="skins/hero.png")
    world.write(f"{HERO}.import", '[remap]\nimporter="scene"\nuid="uid://hero"\n')
    for path in ("props/crate.glb", "loose.glb", "addons/x/gizmo.glb", "raw/a.glb", ".cache/a.glb"):
        world.write(path, glb(24))
    world.write("raw/.gdignore", "")
    assert world.save().cli("adopt").code == 0
    return world


def statuses(world):
    return {file["path"]: file["status"] for file in world.cli("audit", "--json").json["files"]}


def test_all_that_godot_sees_is_audited_but_addons(world):
    assert statuses(world) == dict.fromkeys((HERO, "props/crate.glb", "loose.glb"), "legacy")
    world.write("enemies/boss.glb", glb())
    world.write("player/skins/hero.png", "edited")
    refused = {path for path, status in statuses(world).items() if status == "refused"}
    assert refused == {HERO, "enemies/boss.glb"}


def test_a_linked_folder_matters_only_if_it_holds_models(world):
    (world.root / "shared").symlink_to(world.write("raw/scripts/a.gd", "").parent)
    assert world.cli("audit").code == 0
    world.write("raw/scripts/a.glb", glb())
    assert statuses(world)["shared"] == "refused"


@pytest.mark.parametrize("as_pack", [False, True])
def test_a_model_outside_install_to_comes_under_the_record(world, as_pack):
    before = world.snapshot("player")
    if as_pack:
        world.policy["packs"] = [{"match": "player/*.glb", "install_as": "player", **DESCRIPTION}]
    else:
        world.policy["models"] = {"hero": {"source": HERO, "install_as": HERO, **DESCRIPTION}}
    world.save().installed()
    assert before.items() <= world.snapshot("player").items()
    assert statuses(world)[HERO] == "sealed" and world.cli("audit").code == 0
    assert list(world.project.models) == ["hero"]
    world.write(HERO, glb(48))
    assert statuses(world)[HERO] == "refused"


def test_a_source_in_godots_sight_must_be_what_was_installed(world):
    assert statuses(world.add("barrel"))["art/barrel.glb"] == "refused"
    assert statuses(world.installed())["art/barrel.glb"] == "sealed"
    world.write("art/barrel.glb", glb(48))
    assert ".gdignore" in world.cli("audit").out
    world.write("art/.gdignore", "")
    assert world.cli("audit").code == 0


@pytest.mark.parametrize(
    ("place", "words"),
    [
        ("models/b", "doesn't look in models"),
        (".git/a.glb", "doesn't look in .git"),
    ],
)
def test_places_that_take_no_install(world, place, words):
    before = world.add("a", "raw/a.glb", {"install_as": place}).sealed().snapshot()
    ran = world.cli("install")
    assert ran.code == 1 and words in ran.out and world.snapshot() == before


@pytest.mark.parametrize(
    "policy", [{"install_to": "Props"}, {"install_to": "loose.glb"}, {"game_dir": "player"}]
)
def test_a_mistyped_folder_is_not_an_empty_game(world, policy):
    world.policy |= policy
    assert world.save().cli("audit").code == 2


def test_the_audit_is_the_same_on_several_cores(world, monkeypatch):
    world.add_pack("set", ["a", "b", "c", "d"]).installed().write("props/set/a.glb", glb(60))
    alone = world.cli("audit", "--json")
    monkeypatch.setattr(cores, "_LEAST_SHARE", 2)
    monkeypatch.setattr(cores, "every_core", lambda: 2)
    assert alone.code == 1 and world.cli("audit", "--json") == alone


def test_the_audit_alone_makes_a_tier(world):
    assert world.cli("run", "fast").code == 0
    world.write("enemies/boss.glb", glb())
    assert world.cli("run", "fast").code == 1
