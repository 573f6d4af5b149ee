import shutil
import sys

import pytest
from support import world as commands
from support.receipts import PRELUDE, World, passing
from support.repository import commit_all, git
from support.tiers import check_named, run

from stepseal.receipts.viewing import load_receipts


def cli(world, *words):
    return commands.World.cli(world, *words)


def gives(results, seconds=None):
    return lambda command: passing(results, seconds)


def text(qualified):
    return "\n".join(qualified.lines())


@pytest.mark.parametrize("ballast", ["", "x" * 9000], ids=["in the receipt", "in the trace"])
def test_a_changed_result_is_listed_everywhere_and_fails_nothing(tmp_path, ballast):
    world = World(tmp_path)
    assert world.qualify(gives({"sum": 3, "more": ballast})).changed is None
    assert "results unchanged" in text(world.qualify(gives({"sum": 3, "more": ballast})))
    world.commit()
    words = "sum was 3 and is now 6"
    assert words in text(world.qualify(gives({"sum": 6, "more": ballast})))
    audit = cli(world, "audit", "--against", "HEAD")
    assert audit.code == 0 and words in audit.out
    world.commit()
    assert words in cli(world, "report", "--markdown").out
    assert words in (tmp_path / ".stepseal/report.html").read_text("utf-8")
    assert words not in cli(world, "report", "--markdown", "--against", "HEAD").out
    assert cli(world, "audit", "--against", "HEAD", "--json").json["changed_results"] == []


def test_a_receipt_from_a_dirty_tree_says_so(tmp_path):
    world = World(tmp_path)
    world.commit()
    assert [world.qualify(gives({"sum": n})).receipt.context.dirty for n in (1, 2)] == [None] * 2
    world.write("notes.txt", "")
    assert world.qualify(gives({"sum": 3})).receipt.context.dirty


@pytest.mark.slow
def test_git_bisect_finds_the_change_past_comments_and_broken_commits(tmp_path):
    world = World(tmp_path / "game")
    world.qualify()
    world.commit()
    for code in ("write({'sum': 3}) # a", "(", "write({'sum': 3}) # b", "write({'sum': 6})", ""):
        world.write("sim.py", PRELUDE + (code or "write({'sum': 6}) # c"))
        world.commit()
    culprit = world.git("rev-parse", "HEAD~1").strip()
    world.git("bisect", "start", "HEAD", "HEAD~5")
    judge = [sys.executable, "-m", "stepseal", "reproduce", "sim", "--current"]
    assert f"{culprit} is the first bad commit" in world.git("bisect", "run", *judge)


def test_current_tells_equal_from_different_from_unknown(tmp_path):
    world = World(tmp_path / "game")
    world.qualify()
    kept = shutil.copy(world.receipt_path, tmp_path / "good.json")
    codes = []
    for code in ("write({'sum': 3}) # a comment", "write({'sum': 6})", "("):
        world.write("sim.py", PRELUDE + code)
        codes.append(cli(world, "reproduce", kept, "--current").code)
    world.write("pipeline.yaml", "format: [")
    assert [*codes, cli(world, "reproduce", kept, "--current").code] == [0, 1, 125, 125]


@pytest.mark.slow
def test_a_baseline_can_be_the_merge_base_with_its_submodule(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/cost").write_text("1")
    commit_all(tmp_path / "lib")
    harness = "write({}); write({'seconds': int(open('lib/cost').read())}, 'STEPSEAL_MEASUREMENTS')"
    world = World(tmp_path / "game", harness, inputs=["sim.py", "lib/cost"])
    world.commit()
    world.git("-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "lib", "lib")
    world.commit()
    world.git("branch", "trunk")
    world.write("lib/cost", "4")
    git(world.root / "lib", "commit", "-qam", "Slower")
    world.commit()
    assert "both arms are the same code" in text(world.qualify(against="HEAD"))
    said = text(world.qualify(against="trunk..."))
    assert "4.00 times as slow" in said and "same code" not in said and "spread" not in said


def test_a_claim_is_plotted_over_history_and_noise_is_called_noise(tmp_path):
    world = World(tmp_path, speed={"new": {"baseline": {"env": {"OLD": "1"}}, "pairs": 2}})
    for old in ([3, 3], [2, 2], [0.9, 1.2]):
        done = world.qualify(lambda c, old=old: passing(None, old.pop() if "OLD" in c.env else 1))
        world.commit()
    assert "within the pairs' own spread" in text(done)
    (pairs,) = load_receipts(world.project)[0].pairs
    assert [each.speedup.median for each in pairs.history] == pytest.approx([3, 2, 1.05])
    world.problems(lambda command: passing(failure="the cave fell in"))
    assert "the cave fell in" in cli(world, "report", "--markdown").out
    page = (tmp_path / ".stepseal/report.html").read_text("utf-8")
    assert "the cave fell in" in page and pairs.history[0].commit[:7] in page


def test_every_tier_holds_an_installed_tool_to_its_pin(tmp_path):
    tool = {"run": ["python", "-S", "-c", "print(open('version').read())"], "version": "12"}
    world = World(tmp_path, tools={"cc": tool})
    world.write("version", "12.2")
    world.qualify()
    assert run(tmp_path).passed
    world.write("version", "13.1")
    assert "cc is 13.1, outside its pin of 12" in check_named(run(tmp_path), "verify").reason
    (tmp_path / "version").unlink()
    assert run(tmp_path).passed
