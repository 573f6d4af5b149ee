"""One valid world, damaged one way at a time."""

import contextlib
import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.damage import BUILT, DAMAGE, forged, in_record, valid_world
from support.world import World


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return valid_world(tmp_path_factory.mktemp("valid"))


@pytest.fixture
def world(original, tmp_path):
    shutil.copytree(original.root, tmp_path, dirs_exist_ok=True, ignore=lambda *_: [".stepseal"])
    copy = World(tmp_path)
    copy.policy = json.loads(json.dumps(original.policy))
    return copy.save()


def test_the_undamaged_world_passes(world):
    before = world.snapshot()
    assert world.cli("gate", "--json").json["models"] == [
        {"model": name, "passed": True, "refusals": []} for name in ("barrel", "crate")
    ]
    assert world.snapshot() == before and not (world.root / ".stepseal").exists()


@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_is_refused_with_its_step_and_reason(world, kind):
    damage, step, words = DAMAGE[kind]
    damage(world)
    ran = world.cli("install", "barrel")
    lines = [line for line in ran.out.splitlines() if f"REFUSED barrel: step {step} " in line]
    assert ran.code == 1 and any(words in line for line in lines), ran.out
    assert not (world.root / "game").exists()


@pytest.mark.parametrize("number", range(1, 16))
def test_a_missing_or_edited_step_is_refused(world, number):
    with world.edited_record("barrel") as record:
        record["steps"][number - 1]["date"] = "2020-01-01"
    assert any(step == number and "by hand" in why for step, why in world.refusals("barrel"))
    with world.edited_record("barrel") as record:
        del record["steps"][number - 1]
    assert number in world.refused_steps("barrel")
    assert world.refusals("crate") == []


def test_a_record_that_claims_a_lower_count_is_refused_with_the_real_one(tmp_path):
    world = World(tmp_path)
    budget = world.policy["classes"]["prop"]["triangles"]
    budget["cap"] = 20000
    world.add("barrel", triangles=120, copies=100).sealed()
    budget["cap"] = 10000
    world.save()
    forged(9, policy=budget, numbers={"triangles": 9000})(world)
    assert (9, "it has 12000 triangles, over the cap of 10000; reduce the model") in world.refusals(
        "barrel"
    )


def places_in(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places_in(value[key], (*path, key))


REFUSED = {
    "unread": in_record(lambda record: record["steps"].pop(12)),
    "rejected": lambda world: world.cli("reject", "barrel", "--by", "owner", "--note", "Ugly."),
    "over the cap": lambda world: (DAMAGE["lowered cap"][0](world), world.build()),
    "stale": DAMAGE["changed source texture"][0],
}
DROP = object()
JUNK = st.sampled_from([DROP, None, True, 0, 13, 1e400, "", "passed", [], [[]], {}, {"a": {}}])


@pytest.mark.parametrize("why", REFUSED)
def test_no_damage_to_the_evidence_turns_a_refusal_into_a_pass(world, why):
    REFUSED[why](world)
    whole = world.record("barrel")
    assert world.refusals("barrel")

    @settings(max_examples=80, derandomize=True, deadline=None, database=None)
    @given(st.lists(st.tuples(st.sampled_from(list(places_in(whole))[1:]), JUNK), max_size=4))
    def stays_refused(edits):
        record = json.loads(json.dumps(whole))
        for (*parents, last), junk in edits:
            with contextlib.suppress(LookupError, TypeError):
                holder = record
                for key in parents:
                    holder = holder[key]
                if junk is DROP:
                    del holder[last]
                else:
                    holder[last] = json.loads(json.dumps(junk))
        world.write(BUILT + "barrel.pipeline.json", json.dumps(record))
        assert world.refusals("barrel")

    stays_refused()
