"""No review is lost, and only a person who names a model lifts a person's rejection."""

import json
import shutil
import subprocess

import pytest
from support.gltf_files import write_model
from support.world import World

from stepseal.records.entry import stamped

NOTE = "The lid floats."
REJECTED = [(13, f"rejected by kim: {NOTE}")]


@pytest.fixture
def world(tmp_path):
    return World(tmp_path).add("barrel").sealed()


@pytest.fixture
def rejected(world):
    assert world.cli("reject", "barrel", "--by", "kim", "--note", NOTE).code == 0
    return world


def history(world):
    (model,) = world.cli("status", "--json").json["models"]
    return [(each["action"], each["by"], each["words"]) for each in model["reviews"]]


def reshape(world, *triangles):
    write_model(world.root / "art/barrel.glb", *triangles)
    world.build()


def git(world, *arguments):
    identity = ("-c", "user.name=t", "-c", "user.email=t@example.invalid")
    done = subprocess.run(["git", *identity, *arguments], cwd=world.root, capture_output=True)
    return done.returncode


def commit(world):
    world.write(".gitignore", ".stepseal/\n")
    for arguments in (["init", "-b", "main"], ["add", "-A"], ["commit", "-m", "Work"]):
        assert git(world, *arguments) == 0


def as_format_1(world):
    """As the first release stored it: the latest review alone, with no turn."""
    shutil.rmtree(world.root / "evidence")
    with world.edited_record("barrel") as record:
        record.pop("reviews", None)
        record["steps"] = [
            stamped({key: value for key, value in entry.items() if key not in ("turn", "content")})
            for entry in record["steps"]
        ]
    world.record_path("barrel").write_text(json.dumps(record, indent=2) + "\n")


def test_every_review_is_kept_and_shown(world):
    world.cli("read", "barrel", "--by", "sam", "--note", "Hoops are fine.")
    world.cli("read", "barrel", "--by", "sam", "--note", "Hoops are fine.")
    world.cli("approve", "barrel", "--by", "kim", "--words", "Ship it.")
    assert history(world) == [
        ("read", "reviewer", ""),
        ("read", "sam", "Hoops are fine."),
        ("approved", "kim", "Ship it."),
    ]
    date = world.record("barrel")["steps"][-1]["date"]
    assert f"approved by kim (unsigned) on {date}: Ship it." in world.cli("status").out


@pytest.mark.parametrize(
    "attempt",
    [
        "read --all --by sam",
        "read --all --by bot --agent",
        "read barrel --by bot --agent",
        "read barrel --by model-labelled",
        "read barrel --by bot",
        "approve barrel --by kim --words Fine",
    ],
)
def test_nothing_else_passes_a_rejected_model(rejected, attempt):
    rejected.cli("reject", "barrel", "--by", "bot", "--agent", "--note", "Me too.")
    ran = rejected.cli(*attempt.split())
    assert ran.code == 1 and NOTE in ran.out
    assert NOTE in rejected.refusals("barrel")[0].reason


def test_a_person_who_names_it_lifts_it_and_is_shown_the_note(rejected):
    assert NOTE in rejected.cli("read", "barrel", "--by", "sam").out
    assert rejected.refusals("barrel") == []
    assert "lifted by sam" in rejected.cli("status").out
    assert rejected.cli("install").code == 0 and rejected.cli("audit").code == 0


def test_an_agent_may_lift_an_agents_rejection(world):
    world.cli("reject", "barrel", "--by", "bot", "--agent", "--note", NOTE)
    assert world.cli("read", "barrel", "--by", "bot", "--agent").code == 0
    assert world.refusals("barrel") == []


def test_new_bytes_may_be_passed_but_the_old_ones_stay_rejected(rejected):
    reshape(rejected, 48)
    assert NOTE in rejected.cli("status").out
    ran = rejected.cli("read", "--all", "--by", "bot", "--agent", "--json")
    assert ran.json["models"][0]["notes"] == [REJECTED[0][1]]
    assert rejected.refusals("barrel") == []
    reshape(rejected)
    assert rejected.refusals("barrel") == REJECTED
    reshape(rejected, 48)
    assert rejected.refusals("barrel") == []


def new_brief(world):
    world.policy["models"]["barrel"]["brief"] = "Another brief."
    world.save()


def renamed_source(world):
    (world.root / "art/barrel.glb").rename(world.root / "art/keg.glb")
    world.policy["models"]["barrel"]["source"] = "art/keg.glb"
    world.save()


def cut_short(world):
    path = world.record_path("barrel")
    path.write_bytes(path.read_bytes()[:-30])


def entry_deleted(world):
    with world.edited_record("barrel") as record:
        record["steps"] = [entry for entry in record["steps"] if "by" not in entry]


ACCIDENTS = {
    "brief": new_brief,
    "source renamed": renamed_source,
    "cut short": cut_short,
    "entry deleted": entry_deleted,
    "work folder deleted": lambda world: shutil.rmtree(world.root / "models"),
    "files deleted": lambda world: shutil.rmtree(world.root / "evidence"),
    "older, brief": lambda world: (as_format_1(world), new_brief(world)),
    "older, cut short": lambda world: (as_format_1(world), cut_short(world)),
}


@pytest.mark.parametrize("accident", ACCIDENTS)
def test_a_rejection_outlives(rejected, accident):
    ACCIDENTS[accident](rejected)
    assert rejected.build().failed == []
    assert rejected.cli("read", "barrel", "--by", "bot", "--agent").code == 1
    assert rejected.refusals("barrel") == REJECTED
    assert rejected.cli("read", "barrel", "--by", "kim").code == 0
    assert rejected.refusals("barrel") == []
    assert ("rejected", "kim", NOTE) in history(rejected)


def test_a_lifted_rejection_does_not_come_back_with_the_old_brief(rejected):
    brief = rejected.policy["models"]["barrel"]["brief"]
    new_brief(rejected)
    rejected.build()
    rejected.cli("read", "barrel", "--by", "kim")
    rejected.policy["models"]["barrel"]["brief"] = brief
    rejected.save().build()
    assert rejected.refusals("barrel") == []


@pytest.mark.slow
def test_doit_running_everything_again_keeps_a_rejection(rejected):
    rejected.process("doit", "-a", "model:barrel:13_sheets")
    assert rejected.refusals("barrel") == REJECTED


def test_a_damaged_rejection_with_no_other_copy_is_no_pass(world):
    path = "evidence/reviews/barrel/002-rejected-0123abcd.json"
    world.write(path, "{")
    assert path in world.refusals("barrel")[0].reason


def test_an_older_record_is_a_history_of_one_and_a_rebuild_adds_no_file(world):
    as_format_1(world)
    before = world.snapshot()
    assert world.cli("twice").code == 0
    assert world.snapshot() == before and history(world) == [("read", "reviewer", "")]


@pytest.mark.parametrize("strategy", [["-Xours"], ["-Xtheirs"], []])
def test_a_merge_keeps_both_branches_reviews(world, strategy):
    commit(world)
    git(world, "checkout", "-b", "art")
    world.cli("reject", "barrel", "--by", "kim", "--note", NOTE)
    commit(world)
    git(world, "checkout", "main")
    world.cli("read", "barrel", "--by", "sam")
    commit(world)
    assert git(world, "merge", *strategy, "art") == (0 if strategy else 1)
    world.build()
    assert world.refusals("barrel") == REJECTED
    assert {by for _, by, _ in history(world)} == {"reviewer", "kim", "sam"}


@pytest.mark.parametrize("ref", ["HEAD", "HEAD~1"])
def test_the_audit_sees_a_deleted_rejection(world, ref):
    commit(world)
    passed = world.record_path("barrel").read_bytes()
    world.cli("reject", "barrel", "--by", "kim", "--note", NOTE)
    commit(world)
    assert world.cli("audit", "--against", ref).code == 0
    shutil.rmtree(world.root / "evidence")
    world.record_path("barrel").write_bytes(passed)
    ran = world.cli("audit", "--against", ref)
    assert ran.code == 1 and NOTE in ran.out


def rename(world, old, new):
    world.policy["models"] = {new: world.policy["models"][old]}
    world.save().build()


def test_a_rejection_follows_the_bytes_to_a_new_name(rejected):
    commit(rejected)
    rename(rejected, "barrel", "keg")
    for attempt in (["--all", "--by", "lee"], ["keg", "--by", "bot", "--agent"]):
        ran = rejected.cli("read", *attempt)
        assert ran.code == 1 and NOTE in ran.out + ran.err
    assert ("rejected", "kim", NOTE) in history(rejected)
    assert NOTE in rejected.cli("read", "keg", "--by", "kim").out
    assert rejected.cli("install").code == 0
    assert rejected.cli("audit", "--against", "HEAD").code == 0


def test_a_lifted_rejection_stays_lifted_under_a_new_name(rejected):
    assert rejected.cli("read", "barrel", "--by", "kim").code == 0
    commit(rejected)
    rename(rejected, "barrel", "keg")
    assert rejected.cli("read", "keg", "--by", "bot", "--agent").code == 0
    assert rejected.cli("audit", "--against", "HEAD").code == 0


def test_the_audit_sees_a_rejection_left_behind_by_a_new_name(rejected):
    commit(rejected)
    shutil.rmtree(rejected.root / "evidence")
    rename(rejected, "barrel", "keg")
    ran = rejected.sealed().cli("audit", "--against", "HEAD")
    assert ran.code == 1 and "reviews of keg" in ran.out


def test_the_audit_sees_rejected_bytes_listed_a_second_time(rejected):
    commit(rejected)
    rejected.add("keg").build()
    ran = rejected.cli("audit", "--against", "HEAD")
    assert ran.code == 1 and "reviews of keg" in ran.out
    assert rejected.cli("read", "barrel", "--by", "kim").code == 0
    assert rejected.cli("audit", "--against", "HEAD").code == 0


def test_a_rejected_model_in_the_game_is_shown_as_both(world):
    world.installed().cli("reject", "barrel", "--by", "kim", "--note", NOTE)
    assert world.cli("status", "--json").json["models"][0]["installed"]
    shown = world.cli("status").out
    assert NOTE in shown and "installed" in shown
