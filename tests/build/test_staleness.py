"""Exactly which steps run, after each kind of change."""

import os
import shutil

import pytest
from support.gltf_files import glb, picture
from support.world import World

from stepseal.pipeline import STEPS

EVERY_STEP = list(range(1, 16))


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path).add("crate", triangles=36).add_pack("dungeon", ["wall", "door"])
    # The second build is the first that can remember digests.
    assert world.sealed().build().ran == []
    return world


def steps_run(world):
    summary, ran = world.build(), {}
    assert summary.failed == []
    for model, step in sorted(summary.ran):
        ran.setdefault(model, []).append(step)
    return ran


def test_a_touch_runs_nothing(world):
    for path in world.root.rglob("*.*"):
        os.utime(path)
    assert steps_run(world) == {}


def test_an_edit_that_keeps_size_and_mtime_is_seen(world):
    source = world.root / "art/crate.glb"
    before = source.stat()
    source.write_bytes(source.read_bytes().replace(b"Paint", b"Taint"))
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert world.cli("status", "crate", "--json").json["models"][0]["steps"][0]["state"] == "stale"
    assert steps_run(world) == {"crate": [step for step in EVERY_STEP if step != 4]}


def test_a_changed_texture_reruns_only_its_models_and_drops_only_their_reads(world):
    world.write("art/dungeon/Textures/atlas.png", picture((9, 9, 9)))
    assert sorted(steps_run(world)) == ["door", "wall"]
    assert [world.refused_steps(name) for name in ("crate", "door", "wall")] == [[], [13], [13]]


def test_a_changed_cap_reruns_step_9_and_keeps_the_reads(world):
    world.policy["classes"]["prop"]["triangles"]["cap"] = 9000
    assert steps_run(world.save()) == {"crate": [9], "door": [9], "wall": [9]}
    assert world.cli("gate").code == 0


def test_a_model_that_fails_a_cap_for_a_while_keeps_its_read(world):
    budget = world.policy["classes"]["prop"]["triangles"]
    budget["cap"] = 30
    assert [failure[:2] for failure in world.save().build().failed] == [("crate", 9)]
    assert [failure[:2] for failure in world.build().failed] == [("crate", 9)]
    budget["cap"] = 40
    assert world.save().build().failed == [] and world.cli("gate").code == 0


@pytest.mark.parametrize(
    ("path", "steps"),
    [("crate.glb", [2]), ("crate.lod2.glb", [11]), ("crate.manifest.json", [10])],
)
def test_a_built_file_edited_by_hand_is_made_again(world, path, steps):
    before = world.snapshot()
    world.write(f"models/crate/{path}", b"{}")
    assert steps_run(world) == {"crate": steps}
    assert world.snapshot() == before


def test_an_edited_entry_is_run_again_and_an_edited_read_is_not_fixed(world):
    with world.edited_record("crate") as record:
        record["steps"][8]["numbers"]["triangles"] = 1
        record["steps"][12]["by"] = "somebody else"
    assert steps_run(world) == {"crate": [9]}
    assert world.refused_steps("crate") == [13]


def test_a_file_that_somebody_put_among_the_built_ones_is_never_deleted(world):
    mine = world.write("models/crate/notes.txt", "mine")
    [(model, _, reason)] = world.build().failed
    assert model == "crate" and "notes.txt is not part of the model" in reason and mine.exists()


def test_a_deleted_cache_runs_nothing(world):
    shutil.rmtree(world.root / ".stepseal")
    assert steps_run(world) == {} and world.cli("gate").code == 0


def test_a_deleted_sheet_is_drawn_again_for_its_reader(tmp_path):
    world = World(tmp_path).add("crate")
    [(_, _, sheet)] = world.build().unread
    assert world.build().unread == [("crate", 13, sheet)]
    (world.root / sheet).unlink()
    assert steps_run(world) == {} and (world.root / sheet).is_file()


@pytest.mark.parametrize("built_files_committed", [True, False])
def test_a_fresh_clone_keeps_its_reads_and_its_bytes(
    world, tmp_path_factory, built_files_committed
):
    clone = World(tmp_path_factory.mktemp("clone"))
    for path, data in world.snapshot().items():
        if built_files_committed or not path.startswith("models/") or path.endswith(".json"):
            clone.write(path, data)
    ran = steps_run(clone)
    assert ran == (
        {} if built_files_committed else {name: [2, 11] for name in world.project.models}
    )
    assert clone.snapshot() == world.snapshot() and clone.cli("gate").code == 0


def test_an_edit_during_the_run_voids_it(world):
    def edit(request):
        if request.step == 9:
            world.write("art/crate.glb", glb(96))

    world.write("art/crate.glb", glb(48))
    [(model, _, reason)] = world.build(before_step=edit).failed
    assert model == "crate" and "art/crate.glb changed during the run" in reason
    assert world.cli("read", "crate", "--by", "reviewer").code == 1
    assert world.sealed().record("crate")["steps"][8]["numbers"]["triangles"] == 96


def test_an_edit_after_the_seal_fails_the_build_too(world):
    def edit(request):
        if request.step == 15:
            world.write("art/crate.glb", glb(96))

    world.write("art/crate.glb", glb(48))
    assert [failure[:2] for failure in world.build(before_step=edit).failed] == [("crate", 1)]


@pytest.mark.slow
@pytest.mark.parametrize("number", [7, 11, 13])
def test_a_new_revision_of_a_step_loses_no_review(world, monkeypatch, number):
    monkeypatch.setattr(STEPS[number], "revision", 99)
    assert steps_run(world).get("crate", []) == ([] if number == 13 else [number])
    assert world.cli("gate").code == 0


def test_a_failed_model_stops_no_other(world):
    world.write("art/crate.glb", glb(48)[:-40])
    world.write("art/dungeon/Textures/atlas.png", picture((9, 9, 9)))
    summary = world.build()
    assert [model for model, _, _ in summary.failed] == ["crate"]
    assert {("door", 15), ("wall", 15)} <= set(summary.ran)
