import hashlib
import os

import pytest
from support.tiers import check_named, declare, python, run, statuses, write

from stepseal.commands.command import CommandResult
from stepseal.errors import StepsealError
from stepseal.policy.load import load_project
from stepseal.tiers.passes import last_pass

CHECK = python("import os; assert not os.path.exists('broken')", inputs=["game/*.gd"])


@pytest.fixture
def passed(root):
    write(root, {"game/a.gd": "one", "game/b.gd": "two"})
    declare(root, fast={"a": CHECK})
    assert statuses(run(root)) == {"a": "passed"}
    return root


def edit_unseen_by_stat(path, data):
    before = path.stat()
    assert len(data) == before.st_size
    path.write_bytes(data)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_an_unchanged_check_is_fresh_except_in_full(passed):
    write(passed, {"README.md": "unrelated", "game/a.gd": "one"})
    declare(passed, fast={"a": CHECK | {"hint": "cosmetic"}})
    assert statuses(run(passed, "medium")) == {"a": "fresh"}
    assert statuses(run(passed, "full")) == {"a": "passed"}
    assert last_pass(load_project(passed), "a") == {
        "game/a.gd": hashlib.sha256(b"one").hexdigest(),
        "game/b.gd": hashlib.sha256(b"two").hexdigest(),
    }


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda root: edit_unseen_by_stat(root / "game/a.gd", b"ONE"), "game/a.gd has changed"),
        (lambda root: write(root, {"game/c.gd": ""}), "game/c.gd has changed"),
        (lambda root: (root / "game/b.gd").unlink(), "game/b.gd has changed"),
        (lambda root: declare(root, fast={"a": CHECK | python("0")}), "command has changed"),
        (lambda root: declare(root, fast={"a": CHECK | {"env": {"A": "b"}}}), "command"),
        (lambda root: declare(root, fast={"a": CHECK | {"forbid": "x"}}), "command"),
        (lambda root: next(root.glob(".stepseal/passes/*")).write_bytes(b"[]"), "not passed"),
    ],
)
def test_a_change_voids_the_pass(passed, change, reason):
    change(passed)
    with pytest.raises(StepsealError, match=f"{reason}.*stepseal run fast"):
        last_pass(load_project(passed), "a")
    assert statuses(run(passed)) == {"a": "passed"}


def test_a_failure_erases_the_earlier_pass(passed):
    write(passed, {"broken": ""})
    assert statuses(run(passed, "full")) == {"a": "failed"}
    assert statuses(run(passed)) == {"a": "failed"}
    with pytest.raises(StepsealError, match="has not passed"):
        last_pass(load_project(passed), "a")


def test_a_check_without_inputs_always_runs_and_vouches_for_nothing(root):
    declare(root, fast={"a": python("pass"), "b": python("0", inputs=["*.yaml"], needs=["a"])})
    assert statuses(run(root)) == statuses(run(root)) == {"a": "passed", "b": "passed"}
    with pytest.raises(StepsealError, match="has no inputs"):
        last_pass(load_project(root), "a")
    with pytest.raises(StepsealError, match="no check called c; the checks are a, b"):
        last_pass(load_project(root), "c")


def test_an_input_edited_during_the_run_voids_it(root):
    write(root, {"a.txt": "old"})
    declare(root, fast={"a": python("open('a.txt', 'w').write('new')", inputs=["a.txt"])})
    assert "a.txt changed while it ran" in check_named(run(root), "a").reason


def test_an_input_made_during_the_run_is_not_vouched_for(root):
    write(root, {"game/a.gd": ""})
    declare(root, fast={"a": python("open('game/a.gd.uid', 'w')", inputs=["game"])})
    assert [statuses(run(root))["a"] for _ in range(3)] == ["passed", "passed", "fresh"]


def test_needs_and_outputs_carry_staleness(root):
    write(root, {"a.c": "1", "cases": ""})
    build = python(
        "open('a.out', 'w').write(open('a.c').read())", inputs=["a.c"], outputs=["a.out"]
    )
    test = python("assert open('a.out').read() == '1'", inputs=["cases"], needs=["build"])
    declare(root, fast={"build": build, "test": test})
    assert run(root).passed
    (root / "a.out").unlink()
    assert statuses(run(root)) == {"build": "passed", "test": "fresh"}
    write(root, {"a.c": "2"})
    with pytest.raises(StepsealError, match="build, which it needs, has changed"):
        last_pass(load_project(root), "test")
    assert statuses(run(root)) == {"build": "passed", "test": "failed"}


def test_the_script_counts_unlisted_and_stale_bytecode_is_not_run(root, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    write(root, {"check.py": "import rule; assert rule.A", "rule.py": "A = 1"})
    declare(root, fast={"a": {"run": ["python", "-S", "check.py"], "inputs": ["rule.py"]}})
    assert run(root).passed
    write(root, {"check.py": "import rule; assert rule.A == 1"})
    assert statuses(run(root)) == {"a": "passed"}
    edit_unseen_by_stat(root / "rule.py", b"A = 0")
    assert statuses(run(root)) == {"a": "failed"}


@pytest.mark.parametrize(
    "argv",
    [["godot", "--path", "game", "-s", "res://t.py"], ["python", "-m", "game.t"], ["game/t.py"]],
)
def test_an_edit_to_the_script_that_a_command_names_voids_the_pass(root, argv):
    declare(root, fast={"a": {"run": argv, "inputs": ["pipeline.yaml"]}})
    seen = []
    for text in ("one", "one", "two"):
        write(root, {"game/t.py": text})
        seen += statuses(run(root, runner=lambda request: CommandResult(None, ""))).values()
    assert seen == ["passed", "fresh", "passed"]


@pytest.mark.skipif(os.name == "nt", reason="the tool is a shell script")
def test_a_tool_that_has_gone_is_not_fresh(root, tmp_path, monkeypatch):
    write(tmp_path, {"bin/tool": "#!/bin/sh\n"})
    (tmp_path / "bin/tool").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    declare(root, fast={"a": {"run": ["tool"], "inputs": ["pipeline.yaml"]}})
    assert [statuses(run(root))["a"] for _ in range(2)] == ["passed", "fresh"]
    (tmp_path / "bin/tool").unlink()
    assert statuses(run(root)) == {"a": "failed"}
