"""Where people keep their sources, and what else they leave beside the built files."""

import shutil

import pytest
from support.gltf_files import write_model
from support.world import DESCRIPTION, World


def test_a_reference_may_leave_the_folder_and_come_back(tmp_path):
    world = World(tmp_path).add("crate", "art/props/crate.glb", texture="../props/wood.png")
    world.add_pack("town", ["wall", "door"], texture="../town/atlas.png").installed()
    assert {"props/crate.glb", "props/wood.png"} <= world.record("crate")["files"].keys()
    shutil.rmtree(world.root / "art/props")
    installed = ["crate/props/crate.glb", "town/town/wall.glb", "town/town/door.glb"]
    assert world.cli("inspect", *(f"game/models/{path}" for path in installed)).code == 0
    assert world.cli("audit").code == 0


def test_a_pack_in_work_dir_never_matches_what_was_built(tmp_path):
    world = World(tmp_path)
    write_model(world.root / "models/crate.glb")
    write_model(world.root / "models/cellar/keg.glb", 24)
    world.policy["packs"] = [{"match": "models/**/*.glb", **DESCRIPTION}]
    world.save().installed()
    assert sorted(world.project.models) == ["crate", "keg"]
    assert world.build().ran == []


def test_a_build_never_deletes_a_copy_that_somebody_made(tmp_path):
    world = World(tmp_path).add("crate").sealed()
    backup = world.write("models/crate/backup.glb", (world.root / "art/crate.glb").read_bytes())
    [refusal] = world.refusals("crate")
    [(_, _, reason)] = world.build().failed
    assert refusal.reason == reason and "move it out" in reason and backup.exists()


def test_a_build_clears_its_own_files_after_git_swapped_the_record(tmp_path):
    world = World(tmp_path).add("crate", texture="old.png").sealed()
    first = world.snapshot()
    write_model(world.root / "art/crate.glb", texture="new.png")
    world.build()
    for path in ("art/crate.glb", "models/crate/crate.pipeline.json"):
        world.write(path, first[path])
    assert world.build().failed == [] and world.refusals("crate") == []
    assert not (world.root / "models/crate/new.png").exists()


@pytest.mark.parametrize("name", ["crate.manifest.json", "crate.pipeline.json"])
def test_a_hand_edited_paper_is_kept_when_it_is_written_again(tmp_path, name):
    world = World(tmp_path).add("crate").sealed()
    path = world.root / "models/crate" / name
    edited = path.read_bytes().replace(b"cellar", b"attic")
    path.write_bytes(edited)
    assert world.build().failed == []
    assert [copy.read_bytes() for copy in world.root.glob(".stepseal/replaced/*/*")] == [edited]
