import hashlib
import json
import os
import shutil
import signal
import subprocess

import pytest
import rfc8785
from support.repository import commit_all, git, new_key
from support.tiers import command_line, eventually, python, run, statuses, write
from support.world import World

from stepseal.commands.command import CommandResult

UNIT = {"run": ["unit"], "inputs": ["a.gd"]}
RECORD = "evidence/full.tier.json"


@pytest.fixture
def world(root):
    world = World(root)
    tiers = {"fast": {"unit": UNIT}, "medium": {"play": UNIT}, "full": {"soak": {"run": ["soak"]}}}
    world.policy |= {"guard": [], "tiers": tiers}
    write(world.save().root, {"a.gd": "one\n", "b.gd": "two\n", ".gitignore": ".stepseal/\n"})
    commit_all(root)
    return world


def go(world, tier="full", failing="", meanwhile=None, **options):
    def runner(command):
        write(world.root, meanwhile or {})
        return CommandResult("it broke" if command.argv[0] == failing else None)

    return run(world.root, tier, runner=runner, **options)


def states(world):
    return [tier["state"] for tier in world.cli("status", "--json").json["tiers"]]


def refusal(world, tier="full", *more):
    ran = world.cli("verify", "--tier", tier, *more)
    assert ran.code == 1, ran
    return ran.out


def test_a_record_verifies_in_a_clone_and_names_what_differs(world, tmp_path):
    go(world)
    assert "there is no evidence/full.tier.json" in refusal(world)
    go(world, record=True)
    stored = json.loads((world.root / RECORD).read_bytes())
    assert stored["commit"] == git(world.root, "rev-parse", "HEAD").decode().strip()
    assert not stored["dirty"] and stored["checks"][0]["inputs"].keys() == {"a.gd"}
    commit_all(world.root)
    git(tmp_path, "clone", "-q", "-c", "core.autocrlf=true", world.root, "clone")
    world.root = tmp_path / "clone"
    assert [world.cli("verify", "--tier", tier).code for tier in ("fast", "full")] == [0, 0]
    assert states(world) == ["passed"] * 3
    written = world.cli("export", "--json").json["statements"][0]["path"]
    with open(written, "rb") as file:
        subjects = {each["name"]: each["digest"]["sha256"] for each in json.load(file)["subject"]}
    assert subjects["a.gd"] == hashlib.sha256(b"one\r\n").hexdigest()
    write(world.root, {"b.gd": "broken", "c.gd": ""})
    assert "b.gd changed, c.gd was added" in refusal(world) and states(world) == ["stale"] * 3
    assert world.cli("export").code == 1 and not os.path.exists(written)


def test_the_same_results_keep_the_record_and_no_pass_is_reused(world):
    go(world, "fast")
    assert go(world, "fast", record=True).checks[0].why == "a record reuses no earlier pass"
    commit_all(world.root)
    go(world, "fast", record=True)
    assert git(world.root, "status", "--porcelain") == b""
    assert "no evidence/medium" in refusal(world, "medium")
    write(world.root, {"b.gd": "three"})
    go(world, "fast", record=True)
    assert json.loads((world.root / "evidence/fast.tier.json").read_bytes())["dirty"]


def reseal(record):
    body = {key: value for key, value in record.items() if key not in ("digest", "signature")}
    record["digest"] = hashlib.sha256(rfc8785.dumps(body)).hexdigest()


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda r: r.update(dirty=True), "was edited"),
        (lambda r: r.update(checks=3), "not a whole tier record"),
        (lambda r: (r["checks"].pop(1), reseal(r)), "lacks the check play"),
        (lambda r: (r["checks"][0].update(status="failed"), reseal(r)), "contradicts itself"),
        (lambda r: (r.update(only="unit"), reseal(r)), "only unit ran"),
        (lambda r: (r.update(result="INTERRUPTED"), reseal(r)), "interrupted"),
        (lambda r: (r.update(by="owner"), reseal(r)), "not signed by a key"),
    ],
)
def test_an_edited_record_never_verifies(world, edit, words):
    go(world, record=True)
    record = json.loads((world.root / RECORD).read_bytes())
    edit(record)
    world.write(RECORD, json.dumps(record))
    assert words in refusal(world) and refusal(world, "medium")


def test_a_lower_or_partial_run_does_not_speak_for_a_tier(world):
    go(world, "fast", record=True)
    shutil.copy(world.root / "evidence/fast.tier.json", world.root / RECORD)
    assert "is the record of fast" in refusal(world)
    assert world.cli("run", "full", "--only", "soak", "--record").code == 2


def test_the_latest_run_decides_and_a_higher_tier_speaks_for_those_below(world):
    assert states(world) == ["not run"] * 3
    go(world, "fast", failing="unit", record=True)
    assert states(world) == ["failed", "not run", "not run"]
    go(world, record=True)
    assert states(world) == ["passed"] * 3 and world.cli("verify", "--tier", "fast").code == 0
    go(world, failing="soak", only="soak")
    assert states(world) == ["passed", "passed", "failed"] and "later run" in refusal(world)
    assert "fast PASS, medium PASS, full FAIL" in world.cli("report", "--markdown").out
    go(world)
    assert world.cli("verify", "--tier", "full").code == 0
    go(world, failing="soak", record=True)
    assert "soak failed" in refusal(world)


def test_a_pass_on_another_tree_hides_no_failure_on_the_recorded_one(world):
    go(world, record=True)
    go(world, failing="soak")
    other = world.write("another tree.txt", "")
    go(world)
    other.unlink()
    assert "soak failed in a later run" in refusal(world)
    go(world)
    assert world.cli("verify", "--tier", "full").code == 0


def test_an_edit_during_the_run_voids_the_record_even_when_it_is_undone(world):
    world.write("new.gd", "broken")
    assert not go(world, meanwhile={"new.gd": "fixed"}, record=True).passed
    assert refusal(world)
    world.write("new.gd", "broken")
    assert "new.gd changed during the run" in refusal(world)


def test_only_a_declared_output_may_appear_during_the_run(world):
    assert "out.txt changed during" in go(world, meanwhile={"out.txt": "1"}, record=True).notes[-2]
    assert "out.txt was added" in refusal(world)
    world.policy["tiers"] = {"full": {"make": {"run": ["make"], "outputs": ["out.txt"]}}}
    assert go(world.save(), meanwhile={"out.txt": "2"}, record=True).passed
    assert world.cli("verify", "--tier", "full").code == 0


def test_an_input_above_the_project_is_part_of_the_record(tmp_path):
    world = World(tmp_path / "top/game")
    world.policy |= {"guard": [], "tiers": {"full": {"a": UNIT | {"inputs": ["../lib.c"]}}}}
    write(tmp_path, {"top/lib.c": "one"})
    commit_all(tmp_path / "top")
    go(world.save(), record=True)
    assert world.cli("verify", "--tier", "full").code == 0
    write(tmp_path, {"top/lib.c": "two"})
    assert "../lib.c changed" in refusal(world)


def test_leaving_paths_out_of_the_stamp_is_a_loosening(world):
    world.policy["stamp"] = {"exclude": ["docs"]}
    ran = world.save().cli("audit", "--against", "HEAD")
    assert ran.code == 1 and "LOOSENED stamp.exclude" in ran.out


def test_a_dry_run_says_what_the_run_then_says(world):
    go(world, "medium")
    world.policy["tiers"]["medium"]["play"] = {"run": ["unit"], "inputs": ["b.gd"]}
    before = world.save().snapshot(".stepseal/passes")
    planned = world.cli("run", "medium", "--dry-run", "--json").json["checks"]
    assert [each["why"] for each in planned] == [None, "its command has changed"]
    assert states(world)[0] == "stale" and before == world.snapshot(".stepseal/passes")
    assert [check.why for check in go(world, "medium").checks[:2]] == [c["why"] for c in planned]


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="it sends SIGINT")
@pytest.mark.parametrize(("tool", "harm"), [("stepseal", False), ("doit", True)])
def test_passes_before_ctrl_c_are_kept_unless_the_guard_objects(world, tmp_path, tool, harm):
    waits = python("import time; open('.stepseal/began', 'w'); time.sleep(600)")
    tiers = {"fast": {"a": python("pass", inputs=["a.gd"])}, "full": {"b": waits}}
    world.policy |= {"tiers": tiers, "guard": [str(tmp_path / "saves")]}
    words = ["run"] * (tool == "stepseal") + ["full", "--record"]
    with subprocess.Popen(command_line(tool, *words), cwd=world.save().root) as child:
        assert eventually((world.root / ".stepseal/began").exists)
        assert states(world)[-1] == "interrupted"  # as a kill would leave it
        write(tmp_path, {"saves/slot": ""} if harm else {})
        child.send_signal(signal.SIGINT)
    assert states(world) == (["failed"] * 3 if harm else ["passed", "passed", "interrupted"])
    assert refusal(world) and statuses(run(world.root))["a"] == ("passed" if harm else "fresh")


@pytest.mark.slow
def test_a_record_is_signed_with_a_reviewers_key(world, tmp_path):
    listed, _ = new_key(tmp_path / "key"), new_key(tmp_path / "other")
    world.write("allowed_signers", f'builder namespaces="stepseal-agent" {listed}\n')
    go(world, record=True)
    assert "is not signed" in refusal(world, "full", "--signed")
    assert world.cli("run", "full", "--record", "--key", tmp_path / "other").code == 2
    go(world, record=True, key=tmp_path / "key")
    assert "signed by builder" in world.cli("verify", "--tier", "full", "--signed").out
    record = json.loads((world.root / RECORD).read_bytes())
    record["dirty"] = False
    reseal(record)
    world.write(RECORD, json.dumps(record))
    assert "not signed by a key" in refusal(world)


def test_reports_that_a_pattern_names_are_in_the_record(world):
    world.policy["tiers"] = {"fast": {"unit": UNIT | {"junit": "reports/*.xml"}}}
    assert go(world.save(), "fast", meanwhile={"reports/a.xml": "<testsuite/>"}, record=True).passed
    assert world.cli("verify", "--tier", "fast").code == 0
