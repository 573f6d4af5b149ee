"""What the rest of the tool takes on trust from the steps' declarations."""

import copy
import shutil
import sys

import pytest
from support import fake_godot
from support.world import World

from stepseal.pipeline import LEVELS, RUN_ORDER, STEPS
from stepseal.pipeline.final import TRIANGLES
from stepseal.records.names import FOR_WORN_ONLY, OPEN_TO_CHECKS, STEP_NAMES


def test_the_stored_names_and_the_declarations_agree(tmp_path):
    steps, scenery = list(STEPS.values()), World(tmp_path).add("rock").project.models["rock"]
    assert tuple(step.name for step in steps) == STEP_NAMES
    assert tuple(step.name for step in steps if step.sealed and step.reads) == OPEN_TO_CHECKS
    assert tuple(step.name for step in steps if step.why_not_applicable(scenery)) == FOR_WORN_ONLY
    assert LEVELS == {"install": 15, "game": 18, "approved": 19}
    order = [1, 2, 3, 4, 5, 7, 6, *range(8, 14), 15, 14, *range(16, 20)]
    assert [step.number for step in RUN_ORDER] == order


@pytest.mark.parametrize("accepted", [True, False])
def test_the_gate_accepts_only_a_named_earlier_revision(tmp_path, monkeypatch, accepted):
    world = World(tmp_path).add("crate").sealed()
    monkeypatch.setattr(TRIANGLES, "earlier", (copy.copy(TRIANGLES),) * accepted)
    monkeypatch.setattr(TRIANGLES, "revision", 99)
    assert world.refused_steps("crate") == ([] if accepted else [9])
    assert world.build().ran == [("crate", 9)]
    assert world.refused_steps("crate") == []


@pytest.mark.slow
def test_a_real_engine_imports_every_model_in_one_task(tmp_path):
    world = World(tmp_path).add("crate").add("barrel")
    command = [sys.executable, "-S", fake_godot.__file__, "4.3.stable", "well"]
    world.policy["engine"] = {"kind": "godot", "command": command}
    assert "build:godot_import" in world.save().process("doit", "info", "build").out
    assert world.process("doit", "build").code == 0
    assert (tmp_path / "calls").read_text("utf-8").count("--import") == 1


def test_files_between_steps_are_made_again_by_their_own_tasks(tmp_path):
    world = World(tmp_path).add("crate")
    world.policy["classes"]["prop"]["geometry"] = "rewrite"
    world.save().sealed()
    shutil.rmtree(tmp_path / ".stepseal")
    world.policy["classes"]["prop"]["limits"] = {"nodes": 50}
    assert [step for _, step in world.save().build().ran] == [2, 5, 7]
    assert world.refusals("crate") == []


def test_one_step_can_be_asked_for_in_a_fresh_clone(tmp_path):
    world = World(tmp_path).add("crate").sealed()
    shutil.rmtree(tmp_path / ".stepseal")
    for built in (tmp_path / "models/crate").glob("*.glb"):
        built.unlink()
    assert world.process("doit", "model:crate:02_build").code == 0
    assert world.refused_steps("crate") == [11]
