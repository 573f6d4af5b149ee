import shutil

import pytest
from support.gltf_files import picture, write_model
from support.world import World


def made_for(name, folder=""):
    ends = ("collision.glb", "lod1.glb", "lod2.glb")
    return {f"{folder}{name}.{end}" for end in ends}


def papers(name, folder=""):
    return {f"{folder}{name}.pipeline.json", f"{folder}{name}.manifest.json"}


def test_a_model_arrives_with_its_references_and_its_record(tmp_path):
    world = World(tmp_path).add("barrel", "art/meshes/barrel.gltf", texture="../paint/wood.png")
    game = world.installed().snapshot("game/models/barrel")
    sources = world.snapshot("art")
    assert game.keys() == {*sources, *made_for("barrel", "meshes/"), *papers("barrel")}
    assert {name: game[name] for name in sources} == sources


def test_a_pack_keeps_its_layout_and_needs_nothing_from_its_source(tmp_path):
    world = World(tmp_path).add_pack("dungeon", ["wall", "door"])
    write_model(tmp_path / "art/dungeon/small/key.glb", 48, texture="../Textures/atlas.png")
    game = world.installed().snapshot("game/models")
    assert [name for name in game if name.endswith(".png")] == ["dungeon/Textures/atlas.png"]
    assert {"dungeon/wall.glb", "dungeon/door.glb", "dungeon/small/key.glb"} <= game.keys()
    for folder in ("art", "models", ".stepseal"):
        shutil.rmtree(tmp_path / folder)
    models = [f"game/models/{name}" for name in game if name.endswith(".glb")]
    assert world.cli("inspect", *models).code == 0


def test_two_packs_with_one_texture_name_do_not_collide(tmp_path):
    world = World(tmp_path).add_pack("a/props", ["wall"]).add_pack("b/props", ["door"])
    world.write("art/b/props/Textures/atlas.png", picture((0, 0, 255)))
    game = world.installed().snapshot("game/models")
    assert game["props/Textures/atlas.png"] != game["b_props/Textures/atlas.png"]


@pytest.mark.parametrize(
    ("place", "path"),
    [
        ("cellar/stock", "cellar/stock/barrel.glb"),
        ("cellar/Keg.glb", "cellar/Keg.glb"),
        ("game/models/keg.glb", "keg.glb"),
    ],
)
def test_install_as(tmp_path, place, path):
    world = World(tmp_path).add("barrel", entry={"install_as": place}).installed()
    assert world.snapshot("game/models")[path] == world.snapshot("art")["barrel.glb"]
    assert world.cli("audit").code == 0


def test_an_unread_model_is_refused_and_the_others_go_in(tmp_path):
    world = World(tmp_path).add("barrel").sealed().add("crate", triangles=24)
    world.build()
    ran = world.cli("install")
    assert ran.code == 1 and "REFUSED crate: step 13 sheets" in ran.out
    assert {name.partition("/")[0] for name in world.snapshot("game/models")} == {"barrel"}


def test_a_second_install_writes_nothing(tmp_path):
    world = World(tmp_path).add("barrel").installed()
    folder = tmp_path / "game/models/barrel"
    before = folder.stat().st_ino, (folder / "barrel.glb").stat().st_mtime_ns
    assert "installed barrel" not in world.cli("install").out
    assert (folder.stat().st_ino, (folder / "barrel.glb").stat().st_mtime_ns) == before


def test_leftovers_are_removed_and_nothing_else_is(tmp_path):
    world = World(tmp_path).add("barrel", texture="old/wood.png").installed()
    sidecar = b'[remap]\nimporter="scene"\n'
    theirs = {"barrel.glb.import": sidecar, "barrel.tscn": b"scene", "notes/a.txt": b"note"}
    for name, data in theirs.items():
        world.write(f"game/models/barrel/{name}", data)
    game = world.add("barrel", texture="new.png").installed().snapshot("game/models/barrel")
    assert game.keys() == {"barrel.glb", "new.png", *made_for("barrel"), *papers("barrel"), *theirs}
    assert {name: game[name] for name in theirs} == theirs


def test_a_texture_that_another_model_still_uses_is_no_leftover(tmp_path):
    world = World(tmp_path).add_pack("dungeon", ["wall", "door"]).installed()
    write_model(tmp_path / "art/dungeon/wall.glb")
    assert "dungeon/Textures/atlas.png" in world.installed().snapshot("game/models")
    write_model(tmp_path / "art/dungeon/door.glb", 24)
    assert "dungeon/Textures/atlas.png" not in world.installed().snapshot("game/models")


def test_a_model_that_moves_leaves_no_copy(tmp_path):
    world = World(tmp_path).add("barrel").installed()
    world.add("barrel", entry={"install_as": "cellar"}).installed()
    assert [path.name for path in (tmp_path / "game/models").iterdir()] == ["cellar"]


def test_a_shared_texture_changes_only_when_all_its_models_go_in(tmp_path):
    world = World(tmp_path).add_pack("dungeon", ["wall", "door"]).installed()
    before = world.snapshot("game")
    world.write("art/dungeon/Textures/atlas.png", picture((0, 0, 255)))
    world.build()
    world.cli("read", "wall", "--by", "reviewer")
    for arguments in (["wall"], []):
        ran = world.cli("install", *arguments)
        assert ran.code == 1 and "atlas.png, which door also uses" in ran.out
        assert world.snapshot("game") == before
    game = world.installed().snapshot("game/models")
    assert game["dungeon/Textures/atlas.png"] == picture((0, 0, 255))


def test_two_models_cannot_take_one_path(tmp_path):
    world = World(tmp_path).add("barrel", entry={"install_as": "thing.glb"})
    ran = (
        world.add("crate", entry={"install_as": "Thing.glb"}, triangles=24).sealed().cli("install")
    )
    assert ran.code == 1 and "give one of them another install_as" in ran.out
    assert world.cli("audit").code == 0


def test_a_hand_edit_is_saved_before_it_is_overwritten(tmp_path):
    world = World(tmp_path).add("barrel", texture="wood.png").installed()
    world.write("game/models/barrel/wood.png", b"an afternoon's work")
    (note,) = world.cli("install", "--json").json["notes"]
    assert (tmp_path / note.rpartition(" ")[2]).read_bytes() == b"an afternoon's work"
    assert world.cli("audit").code == 0


def test_nothing_is_written_through_a_link(tmp_path):
    world = World(tmp_path / "project").add("barrel").sealed()
    (tmp_path / "elsewhere").mkdir()
    (world.root / "game/models").mkdir(parents=True)
    (world.root / "game/models/barrel").symlink_to(tmp_path / "elsewhere")
    assert world.cli("install").code == 1
    assert list((tmp_path / "elsewhere").iterdir()) == []


def test_a_file_that_changes_after_the_gate_is_caught_in_the_copy(tmp_path, monkeypatch):
    from stepseal.install.staging import Delivery

    world = World(tmp_path).add("barrel").sealed()
    make = Delivery.make

    def swap_then_make(*arguments):
        write_model(tmp_path / "models/barrel/barrel.glb", 24)
        return make(*arguments)

    monkeypatch.setattr(Delivery, "make", swap_then_make)
    assert world.cli("install").code == 1
    assert world.snapshot("game") == {}
