"""Installs where no folder can be swapped: on Windows, and at the project's root."""

import errno
import json
import os
import shutil

import pytest
from support.faults import at_every_write, each_fault
from support.gltf_files import write_model
from support.world import DESCRIPTION, World

from stepseal.install import swap
from stepseal.storage import atomic

BARREL = "game/models/barrel"


@pytest.fixture(scope="module")
def upgrade(tmp_path_factory):
    """A project whose next install changes a model and drops a texture, and the game after it."""
    world = World(tmp_path_factory.mktemp("upgrade")).add("barrel", texture="old.png").installed()
    world.write(f"{BARREL}/notes.txt", "the user's")
    world.add("barrel", triangles=24, texture="maps/new.png").sealed()
    old, kept = world.snapshot("game"), tmp_path_factory.mktemp("kept") / "game"
    shutil.copytree(world.root / "game", kept)
    assert world.cli("install").code == 0

    def restore():
        shutil.rmtree(world.root / "game")
        shutil.copytree(kept, world.root / "game")

    return world, restore, old, world.snapshot("game")


def sealed_models(world):
    """Less their levels of detail and collision shapes."""
    files = world.cli("audit", "--json").json["files"]
    assert {file["status"] for file in files} == {"sealed"}
    return [file["path"] for file in files if file["path"].count(".") == 1]


def hold_open(monkeypatch, file):
    """As Windows does: the file can't be replaced or removed, nor a folder above it renamed."""

    def refusing(call):
        def wrapped(*paths, **options):
            if any(file.is_relative_to(path) for path in paths):
                raise PermissionError(errno.EACCES, "Access is denied", os.fspath(paths[0]))
            return call(*paths, **options)

        return wrapped

    for name in ("rename", "replace", "unlink"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    monkeypatch.setattr(swap, "exchange", lambda first, second: False)
    monkeypatch.setattr(atomic, "PATIENCE", 0.01)


@pytest.mark.parametrize("swaps", [True, False])
def test_an_open_file_that_stays_holds_nothing_up(upgrade, monkeypatch, swaps):
    world, restore, _, new = upgrade
    restore()
    monkeypatch.setattr(swap, "SWAPS_FOLDERS", swaps)
    hold_open(monkeypatch, world.root / BARREL / "notes.txt")
    assert world.cli("install").code == 0
    assert world.snapshot("game") == new and world.cli("audit").code == 0


@pytest.mark.parametrize("name", ["old.png", "barrel.glb", "barrel.pipeline.json"])
def test_an_open_file_that_must_change_is_named_and_nothing_changes(upgrade, monkeypatch, name):
    world, restore, old, _ = upgrade
    restore()
    file = world.root / BARREL / name
    hold_open(monkeypatch, file)
    ran = world.cli("install")
    assert ran.code == 1 and f"{file}: Access is denied; close it" in ran.out
    assert "step 15" not in ran.out
    assert world.snapshot("game") == old and not (world.root / BARREL / "maps").exists()
    assert world.cli("audit").code == 0


@each_fault
@pytest.mark.slow
def test_an_interrupted_install_is_seen_and_undone(upgrade, monkeypatch, fault):
    world, restore, old, new = upgrade
    monkeypatch.setattr(swap, "SWAPS_FOLDERS", False)
    mixed = 0
    for _ in at_every_write(fault, restore, lambda: world.cli("install")):
        if world.snapshot("game") not in (old, new):
            mixed += 1
            assert "an install stopped" in world.cli("audit").out
        shutil.rmtree(world.root / ".stepseal", ignore_errors=True)  # always safe, even now
        swap.recover(world.project)
        assert world.snapshot("game") in (old, new)
    assert mixed > 5 and world.snapshot("game") == new


def test_undoing_keeps_what_was_saved_since_and_trusts_no_plan(tmp_path):
    world = World(tmp_path / "project").add("barrel").installed()
    world.write(f"{BARREL}/.stepseal-undo/0", "old")
    saved = world.write(f"{BARREL}/a.png", "painted since")
    plan = f"{BARREL}/.stepseal-undo/plan.json"
    world.write(plan, json.dumps([{"path": "../a.png", "old": "1", "new": None}]))
    assert "is damaged" in world.cli("install").err and not (tmp_path / "a.png").exists()
    world.write(plan, json.dumps([{"path": f"{BARREL}/a.png", "old": "1", "new": "2"}]))
    assert world.cli("install").code == 0 and world.cli("audit").code == 0
    assert saved.read_bytes() == b"painted since"


@pytest.mark.parametrize(
    ("model", "texture"), [("hero.glb", "skins/hero.png"), ("player/hero.glb", "../skins/hero.png")]
)
def test_a_model_that_shares_only_the_root_is_sealed_in_place(tmp_path, model, texture):
    world = World(tmp_path)
    world.policy |= {"install_to": "props", "game_dir": "."}
    write_model(tmp_path / model, texture=texture)
    assert world.save().cli("adopt").code == 0
    world.policy["models"] = {"hero": {"source": model, "install_as": model, **DESCRIPTION}}
    world.save().installed()
    assert sealed_models(world) == [model]
    sealed = world.snapshot()
    assert "installed hero" not in world.cli("install").out and world.snapshot() == sealed

    write_model(tmp_path / model, 24, texture=texture)
    assert world.cli("audit").code == 1
    assert world.installed().cli("audit").code == 0
    assert world.snapshot().keys() >= {model, "skins/hero.png"}


def test_a_model_moves_to_the_root_and_away_again(tmp_path):
    world = World(tmp_path)
    world.policy |= {"install_to": "props", "game_dir": "."}
    world.write("art/.gdignore", "")
    for place in ("props/a.glb", "a.glb", "other/a.glb"):
        world.add("a", entry={"install_as": place}, texture="t/a.png").installed()
        assert sealed_models(world) == [place]
    assert not list(tmp_path.glob("a.*")) and not (tmp_path / "t").exists()
