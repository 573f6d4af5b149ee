import json
import shutil
from pathlib import Path

import jsonschema
import pytest
from support.gltf_files import LFS_POINTER, glb, model, picture, write_model
from support.world import DESCRIPTION, World

from stepseal.pipeline.game.legacy import LegacyList
from stepseal.policy.json_schema import schema_of
from stepseal.tiers.plan import all_checks

LIST = "stepseal.legacy.json"
WALL, DOOR, ATLAS = (f"game/models/{n}" for n in ("set/wall.gltf", "set/door.glb", "paint/a.png"))


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path)
    write_model(tmp_path / WALL, texture="../paint/a.png")
    write_model(tmp_path / DOOR, 24, texture="../paint/a.png")
    world.write(f"{WALL}.import", 'uid="uid://wall"')
    assert world.cli("adopt").code == 0
    return world


def statuses(world):
    return {file["path"]: file["status"] for file in world.cli("audit", "--json").json["files"]}


def listed(world):
    stored = json.loads((world.root / LIST).read_bytes())
    jsonschema.validate(stored, schema_of(LegacyList))
    return stored["models"]


def test_adopted_models_pass_as_legacy(world):
    assert statuses(world) == {WALL: "legacy", DOOR: "legacy"}
    assert world.cli("audit").code == 0
    assert listed(world)[WALL]["files"].keys() == {WALL, ATLAS, "game/models/set/wall.bin"}
    assert "2 legacy models left" in world.cli("status").out


@pytest.mark.parametrize(
    ("path", "ended"),
    [(DOOR, {DOOR}), ("game/models/set/wall.bin", {WALL}), (ATLAS, {WALL, DOOR})],
)
def test_an_edit_ends_the_exemption(world, path, ended):
    world.write(path, (world.root / path).read_bytes() + b" ")
    assert {path for path, status in statuses(world).items() if status == "refused"} == ended
    assert world.cli("status", "--json").json["legacy"] == 2 - len(ended)
    assert set(world.cli("adopt", "--json").json["removed"]) == ended
    assert world.cli("audit").code == 1


def test_a_copy_of_a_legacy_model_is_not_legacy(world):
    shutil.copy(world.root / DOOR, world.root / "game/models/set/gate.glb")
    assert statuses(world)["game/models/set/gate.glb"] == "refused"


def test_the_list_only_shrinks(world):
    for path in (WALL, DOOR):
        (world.root / path).unlink()
    world.cli("adopt")
    world.write("game/models/new.glb", glb())
    assert "--add" in world.cli("adopt").out
    assert listed(world) == {}
    world.cli("adopt", "--add")
    assert statuses(world) == {"game/models/new.glb": "legacy"}


def test_adopt_does_not_launder_a_changed_install(tmp_path):
    world = World(tmp_path).add("barrel").installed()
    world.write("game/models/barrel/barrel.glb", glb(24))
    world.cli("adopt", "--add")
    assert listed(world) == {}


def test_a_game_is_adopted_with_its_faults(tmp_path):
    world = World(tmp_path)
    world.write("game/models/cut.glb", glb()[:50])
    world.write("game/models/lost.glb", glb(texture="lost.png"))
    world.write("game/models/case.glb", glb(texture="Case.PNG"))
    world.write("game/models/old.fbx", "Kaydara FBX")
    world.write("game/models/old.obj", "mtllib old paint.mtl\r\nv 0 0 0\r\n")
    world.write("game/models/old paint.mtl", "map_Kd C:\\a.png\nmap_Bump -bm 0.5 maps\\b.png\n")
    textures = {"case.png": "case.glb", "maps/b.png": "old.obj"}
    for name in textures:
        world.write(f"game/models/{name}", picture())
    world.cli("adopt")
    assert list(statuses(world).values()) == ["legacy"] * 5
    for name, user in (textures | {"lost.png": "lost.glb"}).items():
        world.write(f"game/models/{name}", picture((0, 0, 0)))
        assert statuses(world)[f"game/models/{user}"] == "refused"


@pytest.mark.parametrize("uri", ["../../../secret.png", "/secret.png", "file:///secret.png"])
def test_a_reference_that_leaves_the_project_is_not_adopted(tmp_path, uri):
    world, draft = World(tmp_path / "project"), model(texture="a.png")
    draft.document["images"][0]["uri"] = uri
    world.write("game/models/a.glb", draft.glb())
    assert "outside the project" in world.cli("adopt").out
    assert listed(world) == {}


@pytest.mark.parametrize("pointer", ["a.glb", "a.png"])
def test_a_checkout_of_pointers_is_not_adopted(tmp_path, pointer):
    world = World(tmp_path)
    write_model(tmp_path / "game/models/a.glb", texture="a.png")
    world.write(f"game/models/{pointer}", LFS_POINTER)
    ran = world.cli("adopt")
    assert ran.code == 1 and "git lfs pull" in ran.err
    assert not (tmp_path / LIST).exists()


@pytest.mark.parametrize(
    "text",
    [
        "",
        "<<<<<<< ours",
        '{"format": 2, "models": {}}',
        '{"format": 1, "models": []}',
        '{"format": 1, "models": {"game/models/set/door.glb": {"files": {}}}}',
        '{"format": 1, "models": {"a": {"files": {"a": "0", "../b": "0"}}}}',
    ],
)
def test_a_damaged_list_exempts_nothing_and_is_not_overwritten(world, text):
    world.write(LIST, text)
    for command in ("audit", "adopt"):
        ran = world.cli(command)
        assert ran.code == 1 and LIST in ran.err
    assert (world.root / LIST).read_text(encoding="utf-8") == text


def test_a_format_1_list_still_holds(tmp_path):
    world = World(tmp_path)
    shutil.copytree(Path(__file__).parent / "format1", tmp_path, dirs_exist_ok=True)
    assert list(statuses(world).values()) == ["legacy"] * len(listed(world)) != []
    world.write("game/models/paint.png", picture())
    assert statuses(world)["game/models/ball.glb"] == "refused"


def test_a_model_comes_under_the_record_in_place(world):
    before = world.snapshot("game")
    world.add("wall", WALL, {"install_as": WALL}, texture="../paint/a.png").installed()
    after = world.snapshot("game")
    assert {name: after[name] for name in before} == before
    assert (statuses(world)[WALL], statuses(world)[DOOR]) == ("sealed", "legacy")
    assert list(listed(world)) == [DOOR]

    world.add("wall", WALL, {"install_as": WALL}, triangles=36, texture="../paint/a.png")
    assert statuses(world)[WALL] == "refused"
    assert world.installed().cli("audit").code == 0


def test_a_whole_folder_comes_under_the_record_in_place(world):
    before = world.snapshot("game")
    pack = {"match": "game/models/**/*", "install_as": "game/models", **DESCRIPTION}
    world.policy["packs"] = [pack]
    after = world.save().installed().installed().snapshot("game")
    assert {name: after[name] for name in before} == before
    assert set(statuses(world).values()) == {"sealed"} and listed(world) == {}
    assert list(world.project.models) == ["door", "wall"]


def test_a_source_in_the_game_is_never_a_leftover(tmp_path):
    world, path = World(tmp_path), "game/models/a.glb"
    world.add("a", path, {"install_as": path}, texture="a.png").installed()
    world.add("a", path, {"install_as": path}).installed()
    assert (tmp_path / "game/models/a.png").exists()


def test_a_replacement_keeps_the_path_and_removes_only_its_leftovers(world):
    for name, path in (("wall", WALL), ("door", DOOR)):
        assert (world.root / ATLAS).exists()
        entry = {"install_as": path, "replaces": {"file": path}}
        world.add(name, f"art/new_{Path(path).name}", entry, triangles=36).build()
        world.cli("compare", "--all", "--by", "reviewer")
        world.installed()
    game = world.snapshot("game/models")
    assert game["set/wall.gltf.import"] == b'uid="uid://wall"'
    assert not {"set/wall.bin", "paint/a.png"} & game.keys()
    assert set(statuses(world).values()) == {"sealed"} and listed(world) == {}
    assert world.cli("gate").code == 0


def test_a_texture_shared_with_a_legacy_model_is_not_changed(world):
    before = world.snapshot("game")
    shape = {"texture": "../paint/a.png", "colour": (0, 0, 255)}
    world.add("wall", "art/set/wall.gltf", {"install_as": WALL}, **shape)
    ran = world.sealed().cli("install")
    assert ran.code == 1 and f"{ATLAS}, which {DOOR} also uses" in ran.out
    assert world.snapshot("game") == before


def test_a_model_with_a_texture_outside_install_to_is_told_to_widen_it(tmp_path):
    path = "game/models/a.glb"
    world = World(tmp_path).add("a", path, {"install_as": path}, texture="../paint/a.png").sealed()
    assert "widen install_to" in world.cli("install").out
    world.policy["install_to"] = "game"
    assert (world.save().cli("install").code, world.cli("audit").code) == (0, 0)


def test_the_audit_joins_the_tiers_of_a_game_that_has_only_legacy_models(world):
    world.policy["tiers"] = {"fast": {"smoke": {"run": ["python", "-V"]}}}
    assert "audit" in all_checks(world.save().project)


@pytest.mark.parametrize("as_pack", [False, True])
def test_naming_its_own_folder_keeps_a_model_and_a_texture_above_it_in_place(world, as_pack):
    before, entry = world.snapshot("game"), {"install_as": "game/models/set", **DESCRIPTION}
    if as_pack:
        world.policy["packs"] = [{"match": "game/models/set/*", **entry}]
    else:
        world.policy["models"] = {"wall": {"source": WALL, **entry}}
    after = world.save().installed().snapshot("game")
    assert before.items() <= after.items() and sum(p.endswith("a.png") for p in after) == 1
    assert statuses(world)[WALL] == "sealed" and world.cli("audit").code == 0
    assert world.build().ran == [] and world.cli("install").code == 0


def test_a_legacy_model_that_is_installed_elsewhere_is_said_to_be_a_copy(world):
    world.policy["models"] = {"door": {"source": DOOR, **DESCRIPTION}}
    assert f"{DOOR} is still legacy" in world.save().sealed().cli("install").out
    assert statuses(world)[DOOR] == "legacy"
