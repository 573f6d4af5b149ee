"""Models' steps under the real `doit` command."""

import pytest
from support.tiers import python
from support.world import World

TRIANGLES = "model:crate:09_triangles"


@pytest.fixture
def world(tmp_path):
    return World(tmp_path).add("crate").sealed()


def stale(world):
    lines = map(str.split, world.process("doit", "list", "--all", "-s", "-q").out.splitlines())
    return {name for mark, name in lines if mark == "R" and name.startswith(("model", "build"))}


@pytest.mark.slow
def test_status_is_true_and_info_gives_the_reason(world):
    assert stale(world) == set()
    world.policy["classes"]["prop"]["triangles"]["cap"] = 20
    before = world.save().snapshot()
    assert {"build", "model", TRIANGLES} <= stale(world)
    for task in (TRIANGLES, "build"):
        ran = world.process("doit", "info", task)
        assert ran.code == 1 and "changed from 2000 to 20" in ran.out
    assert world.snapshot() == before


def test_a_step_is_stale_when_its_model_will_be_made_again(world):
    world.add("crate", triangles=36)
    assert "step 2 build runs first: art/crate.glb" in world.process("doit", "info", TRIANGLES).out


@pytest.mark.slow
def test_always_runs_fresh_steps_and_costs_no_review(world):
    before = world.snapshot()
    assert "nothing to run" in world.process("doit", "build").out
    ran = world.process("doit", "-a", "build")
    assert ran.code == 0 and "nothing to run" not in ran.out and world.snapshot() == before


def test_a_step_is_neither_forgotten_nor_cleaned_and_doit_says_so(world):
    before = world.snapshot()
    ran = world.process("doit", "forget", TRIANGLES)
    assert ran.code == 2 and f"doit -a {TRIANGLES}" in ran.err and not ran.out
    assert "nothing was removed" in world.process("doit", "clean", "build").err
    assert world.snapshot() == before


@pytest.mark.slow
@pytest.mark.parametrize("flags", ["-r console", "-s"])
def test_a_failed_tier_stops_the_install_after_it(world, flags):
    world.policy["tiers"] = {"fast": {"a": python("open('fixed')")}}
    words = ["doit", *flags.split(), "fast", "install"]
    assert world.save().process(*words).code == 1 and not (world.root / "game").exists()
    world.write("fixed", "")
    assert world.process(*words).code == 0 and (world.root / "game").exists()
