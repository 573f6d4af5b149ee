import shutil

import pytest
from support.faults import at_every_write, each_fault
from support.world import World

from stepseal.install import swap


@pytest.fixture(scope="module")
def upgrade(tmp_path_factory):
    """A project whose next install changes a model and drops a texture, and the game after it."""
    world = World(tmp_path_factory.mktemp("upgrade")).add("barrel", texture="old.png").installed()
    world.write("game/models/barrel/barrel.glb.import", '[remap]\nimporter="scene"\n')
    world.add("barrel", triangles=24, texture="new.png").sealed()
    old, kept = world.snapshot("game"), tmp_path_factory.mktemp("kept") / "game"
    shutil.copytree(world.root / "game", kept)
    assert world.cli("install").code == 0
    return world, kept, old, world.snapshot("game")


@pytest.mark.slow
@each_fault
@pytest.mark.parametrize("renames", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_the_game_holds_a_whole_old_or_new_model(upgrade, monkeypatch, fault, renames):
    world, kept, old, new = upgrade
    if renames == 2:
        monkeypatch.setattr(swap, "exchange", lambda first, second: False)

    def restore():
        shutil.rmtree(world.root / "game")
        shutil.copytree(kept, world.root / "game")

    seen = []
    for _ in at_every_write(fault, restore, lambda: world.cli("install")):
        game = world.snapshot("game")
        visible = {name: data for name, data in game.items() if "/." not in name}
        # Between two renames the folder is absent, and the old one is whole beside it.
        assert visible in (old, new) or (renames == 2 and not visible and len(game) == len(old))
        untidy = (world.root / "game/models/.barrel.stepseal-old").exists()
        assert world.cli("audit").code == untidy
        seen.append("new" if visible == new else "old" if visible else "absent")
        shutil.rmtree(world.root / ".stepseal")  # always safe to delete, even now
        assert world.cli("install").code == 0
        assert world.snapshot("game") == new
    assert seen == sorted(seen, key=["old", "absent", "new"].index)
    assert seen.count("old") > 5 and seen[-1] == "new"


def test_a_folder_set_aside_comes_back_even_if_the_next_install_is_refused(tmp_path):
    world = World(tmp_path).add("barrel").installed()
    good = world.snapshot("game")
    (tmp_path / "game/models/barrel").rename(tmp_path / "game/models/.barrel.stepseal-old")
    assert world.add("barrel", triangles=24).cli("install").code == 1
    assert world.snapshot("game") == good


@each_fault
@pytest.mark.slow
def test_a_model_that_is_moving_is_always_whole_somewhere(tmp_path, fault):
    world = World(tmp_path / "project").add("barrel").installed()
    shutil.copytree(world.root / "game", tmp_path / "kept")
    new = world.add("barrel", entry={"install_as": "cellar"}).installed().snapshot("game")

    def restore():
        shutil.rmtree(world.root / "game")
        shutil.copytree(tmp_path / "kept", world.root / "game")

    for _ in at_every_write(fault, restore, lambda: world.cli("install")):
        assert any(
            file["status"] == "sealed" for file in world.cli("audit", "--json").json["files"]
        )
        assert world.cli("install").code == 0
        assert world.snapshot("game") == new
