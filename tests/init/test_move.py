import pytest
from support.gltf_files import write_model
from support.world import World

SIDECAR = '[remap]\nimporter="scene"\nuid="uid://b{}"\n[params]\nmeshes/generate_lods=false\n'


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path)
    world.policy["game_dir"] = "game"
    world.policy["classes"]["prop"] |= {"lods": [], "collision": "none"}
    world.write("game/project.godot", "config_version=5\n")
    for number, name in enumerate(("wall", "door"), 1):
        write_model(tmp_path / f"game/old/{name}.glb", 12 * number, texture="Textures/atlas.png")
        world.write(f"game/old/{name}.glb.import", SIDECAR.format(number))
    return world.save()


def sealed_paths(world):
    ran = world.cli("audit", "--json")
    assert ran.code == 0, ran
    return [each["path"] for each in ran.json["files"] if each["path"].count(".") == 1]


@pytest.mark.slow
@pytest.mark.parametrize("how", ["entry", "pack", "moved in Godot"])
def test_a_model_in_place_keeps_its_read_its_settings_and_its_uid(world, how):
    credit = {"author": "A", "licence": "CC0-1.0"}
    if how == "pack":
        pack = {"match": "game/old/*.glb", "install_as": "game/old", "class": "prop", "brief": "B."}
        world.policy["packs"] = [pack | credit | {"replaces": {"nothing": "New."}}]
        world.save()
    else:
        world.cli("add", "game", "--author", "A", "--licence", "CC0-1.0")
    world.write("game/level.gd", 'var a = 1\nvar wall = preload("res://old/wall.glb")\n')
    read = world.installed().record("wall")["steps"][12]
    for name in ("wall.glb", "wall.glb.import") if how == "moved in Godot" else ():
        (world.root / "game/new").mkdir(exist_ok=True)
        (world.root / "game/old" / name).rename(world.root / "game/new" / name)
    ran = world.cli("move", "wall", "game/new")
    assert ran.code == 0 and "game/level.gd:2" in ran.out, ran
    assert sealed_paths(world) == ["game/new/wall.glb", "game/old/door.glb"]
    assert world.record("wall")["steps"][12] == read
    game = world.snapshot("game")
    assert game["new/wall.glb.import"].decode() == SIDECAR.format(1)
    assert not [path for path in game if path.startswith("old/wall")]


@pytest.mark.slow
def test_a_model_with_its_source_elsewhere_and_a_move_that_is_refused(tmp_path):
    world = World(tmp_path).add("keg").add("cup", triangles=24).installed()
    world.write("game/models/taken/keg.glb", "other bytes")
    before = world.snapshot()
    for folder in ("game/models/taken", "art", "game/models/a/barrel.glb"):
        assert world.cli("move", "keg", folder).code and world.snapshot() == before
    (tmp_path / "game/models/taken/keg.glb").unlink()
    assert world.cli("move", "keg", "game/models/cellar").code == 0
    assert sealed_paths(world) == ["game/models/cellar/keg.glb", "game/models/cup/cup.glb"]
    write_model(tmp_path / "art/cup.glb", 36)  # a new version, which nobody has read
    before, policy = world.snapshot("game"), world.project.settings
    assert "put back" in world.cli("move", "cup", "game/models/cellar").err
    assert (world.snapshot("game"), world.project.settings) == (before, policy)
