import shutil

import pytest
from support.faults import at_every_write, each_fault
from support.gltf_files import write_model
from support.world import World


def restorer(world):
    files = world.snapshot()

    def restore():
        shutil.rmtree(world.root)
        for path, data in files.items():
            world.write(path, data)

    return restore


@pytest.mark.slow
@each_fault
def test_a_rebuild_to_other_bytes_recovers_and_never_passes_unread(tmp_path, fault):
    world = World(tmp_path).add("crate", texture="old.png").installed()
    write_model(world.root / "art/crate.glb", 24, texture="Textures/new.png")
    restore = restorer(world)
    world.build()
    expected = world.snapshot()
    for _ in at_every_write(fault, restore, world.build):
        assert world.refusals("crate")
        shutil.rmtree(world.root / ".stepseal", ignore_errors=True)
        assert world.build().failed == []
        assert world.snapshot() == expected


@pytest.mark.slow
@each_fault
def test_a_rebuild_to_the_same_bytes_loses_no_read(tmp_path, fault):
    world = World(tmp_path).add("crate").sealed()
    world.policy["classes"]["prop"]["triangles"]["cap"] = 9000
    world.save()
    for built in world.root.glob("models/crate/*.glb"):
        built.unlink()
    for _ in at_every_write(fault, restorer(world), world.build):
        assert world.build().failed == [] and world.refusals("crate") == []


@pytest.mark.slow
@each_fault
def test_a_read_is_whole_or_absent_and_spoils_no_other(tmp_path, fault):
    world = World(tmp_path).add("crate").add("keg", triangles=24)
    world.build()
    world.cli("read", "keg", "--by", "owner")
    outcomes = set()

    def read():
        world.cli("read", "--all", "--by", "reviewer")

    for _ in at_every_write(fault, restorer(world), read):
        assert world.refusals("keg") == []
        outcomes.add(tuple(world.refused_steps("crate")))
    assert outcomes == {(13,), ()}
