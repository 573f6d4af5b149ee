import json

import pytest
from support.gltf_files import glb, write_model
from support.world import World

CREDIT = ("--author", "no: #1", "--licence", "CC0-1.0")
HEAD = "format: 1\nclasses:\n  prop: {kind: scenery, triangles: {target: 50, cap: 100}}\n"
OLD = "{source: art/keg.glb, class: prop, brief: Kég., replaces: {nothing: New.}}"


def add(world, *words, code=0):
    ran = world.cli("add", *words, *CREDIT)
    assert ran.code == code, ran
    return ran


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (HEAD + "# the end", ""),
        (HEAD + f"models:\n    keg: {OLD}  # old\n", "\n# About tiers\ntiers: {}\n"),
        (HEAD + "models:  # none yet", "\ntiers: {}\n"),
        (HEAD + f"models: {{keg: {OLD}", "}\n"),
        (HEAD + f"models:\n  keg: &keg {OLD}\n  tun:\n    <<: *keg\n    brief: |\n      # 1\n", ""),
    ],
)
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_all_that_was_typed_stays(tmp_path, before, after, encoding, line_end):
    world = World(tmp_path)
    world.write("art/wall.glb", glb())
    world.write("pipeline.yaml", (before + after).replace("\n", line_end).encode(encoding))
    old = world.project.models
    add(world, "art/wall.glb")
    text = (tmp_path / "pipeline.yaml").read_bytes().decode(encoding)
    assert text.count("\n") == text.count(line_end)
    assert text.replace("\r", "").startswith(before) and text.replace("\r", "").endswith(after)
    wall = world.project.models["wall"]
    assert world.project.models == old | {"wall": wall} and wall.author == "no: #1"


@pytest.mark.parametrize(
    "text", ["format: 1\nmodels: {}\n", json.dumps({"format": 1}, indent="\t")]
)
def test_a_class_is_made_where_there_is_none(tmp_path, text):
    world = World(tmp_path)
    write_model(tmp_path / "art/wall.glb")
    world.write("pipeline.yaml", text)
    assert "new class prop" in add(world, "art").out
    assert world.installed().cli("audit").code == 0


def test_each_model_gets_a_class_that_fits(tmp_path):
    world = World(tmp_path)
    small = {"kind": "scenery", "triangles": {"target": 20, "cap": 40}}
    world.policy["classes"] |= {"small": small, "bust": small | {"sockets": ["hat"]}}
    for name, triangles in {"cup": 12, "mug": 14, "wall": 500, "deep/cup": 16}.items():
        world.write(f"art/{name}.glb", glb(triangles))
    world.write("art/hero.glb", glb(300, skinned=True))
    add(world.save(), "art")
    assert {name: model.model_class.name for name, model in world.project.models.items()} == {
        **dict.fromkeys(("cup", "mug", "deep_cup"), "small"),
        "wall": "prop",
        "hero": "character",
    }
    assert len(world.project.settings["packs"]) == 1
    assert "listed already" in add(world, "art").out


def test_a_model_in_the_game_stays_where_it_is(tmp_path):
    world = World(tmp_path)
    world.policy["game_dir"] = "game"
    write_model(tmp_path / "game/level/Terrain.glb", texture="Textures/a.png")
    write_model(tmp_path / "game/props/terrain.glb", 24)
    world.write("game/props/old.obj", "v 0 0 0\n")
    assert "left out game/props/old.obj" in add(world.save(), "game").out
    world.installed().cli("adopt")
    files = {each["path"]: each["status"] for each in world.cli("audit", "--json").json["files"]}
    assert files["game/level/Terrain.glb"] == files["game/props/terrain.glb"] == "sealed"
    assert not (tmp_path / "game/models").exists()
    assert "listed already" in add(world, "game").out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["art/wall.glb", "art/none.glb"], "art/none.glb is missing"),
        (["dodo.py"], "not a model file"),
        ([".."], "outside the project"),
        (["empty"], "holds no model"),
        (["art", "--class", "prp"], "did you mean prop?"),
    ],
)
def test_a_wrong_call_changes_nothing(tmp_path, words, cause):
    world = World(tmp_path)
    world.write("art/wall.glb", glb())
    world.write("empty/notes.txt", "")
    before = world.snapshot()
    assert cause in add(world, *words, code=2).err and world.snapshot() == before


def test_a_member_of_a_pack_gets_its_own_entry_only_where_it_differs(tmp_path):
    world = World(tmp_path).add_pack("kit", ["wall", "door"])
    same = ("--author", "The test", "--licence", "CC0-1.0")
    assert "listed already" in world.cli("add", "art/kit/door.glb", *same).out
    assert "added door" in add(world, "art/kit/door.glb", "--brief", "The way out.").out
    door, wall = (world.project.models[name] for name in ("door", "wall"))
    assert (door.brief, door.author, door.folder) == ("The way out.", "no: #1", wall.folder)
    assert wall.author == "The test"
    assert "listed already" in add(world, "art/kit/door.glb", "--brief", "Another.").out
