"""Checks under the real `doit` command."""

import json
import subprocess
import tomllib
from pathlib import Path

import pytest
from support.tiers import call, command_line, declare, python, run, statuses, write

from stepseal.policy.load import load_project
from stepseal.tiers import passes


def logs(name, then="", **settings):
    return python(f"open('ran', 'a').write('{name} '); {then}", **settings)


def ran(root):
    """The checks that ran since the last look."""
    file = root / "ran"
    names = file.read_text().split() if file.exists() else []
    file.unlink(missing_ok=True)
    return names


def doit(root, words):
    done = call(root, "doit", *words.split())
    assert "Traceback" not in done.stdout + done.stderr
    return done


def marks(root):
    lines = map(str.split, doit(root, "list --status --quiet").stdout.splitlines())
    return {name: mark for mark, name in lines}


@pytest.fixture
def game(root):
    make = logs("make", "open('made', 'w').write('x')", inputs=["a.txt"], outputs=["made"])
    use = logs("use", inputs=["b.txt"], needs=["make"])
    declare(root, fast={"make": make, "use": use}, medium={"slow": logs("slow")})
    write(root, {"a.txt": "a", "b.txt": "b"})
    return root


@pytest.mark.slow
def test_info_lists_the_checks_and_says_why_each_would_run(game):
    assert " - fast:make\n - fast:use\n" in doit(game, "info fast").stdout
    assert run(game).passed and doit(game, "info fast").returncode == 0
    assert " * it has no `inputs`" in doit(game, "info medium:slow").stdout
    write(game, {"made": "edited"})
    assert " * its output made changed" in doit(game, "info fast:make").stdout
    write(game, {"a.txt": "new"})
    assert " * make: a.txt has changed" in doit(game, "info fast").stdout
    assert " * make, which it needs, has changed" in doit(game, "info fast:use").stdout


@pytest.mark.slow
def test_list_status_is_true_and_runs_nothing(game):
    assert run(game).passed and ran(game)
    write(game, {"b.txt": "new"})
    wanted = {"fast:make": "U", "fast:use": "R", "fast": "R", "medium:slow": "R", "full": "R"}
    assert wanted.items() <= marks(game).items() and not ran(game)
    assert doit(game, "fast").returncode == 0 and ran(game) == ["use"]
    assert marks(game)["fast"] == "U"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "again"),
    [
        ("forget fast:use", ["use"]),
        ("forget -s fast:use", ["make", "use"]),
        ("forget fast", ["make", "use"]),
        ("forget --all", ["make", "use"]),
        ("clean -n --forget fast", []),
    ],
)
def test_forget_makes_a_check_run_again(game, words, again):
    assert run(game).passed and ran(game)
    assert doit(game, words).returncode == 0
    assert run(game).passed and ran(game) == again


@pytest.mark.slow
@pytest.mark.parametrize("words", ["clean fast:make", "clean medium", "clean"])
def test_clean_removes_outputs(game, words):
    assert run(game).passed
    assert doit(game, words).stdout.count("removing file 'made'") == 1
    assert not (game / "made").exists()
    assert statuses(run(game)) == {"make": "passed", "use": "fresh"}


def test_clean_keeps_inputs_and_files_outside_the_project(root):
    declare(root, fast={"a": python("pass", inputs=["a.txt"], outputs=["*.txt", "../far.txt"])})
    write(root, {"a.txt": "", "b.txt": "", "../far.txt": ""})
    assert doit(root, "clean fast").returncode == 0
    assert sorted(path.name for path in root.parent.rglob("*.txt")) == ["a.txt", "far.txt"]


def test_doit_alone_runs_the_lowest_tier_when_there_are_no_models(game):
    assert "fast: PASS" in doit(game, "").stdout and ran(game) == ["make", "use"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "flags",
    [
        *("", "-s", "-n 0", "-n 1", "-P process", "--no-continue", "-a"),
        *("-r console", "-r json", "-r zero", "-r error-only", "--backend json --db-file db"),
    ],
)
def test_no_flag_makes_a_pass_or_changes_the_order(root, flags):
    fast = {"bad": logs("bad", "raise SystemExit(1)"), "good": logs("good")}
    workloads = {"w": logs("qualify", inputs=["dodo.py"])}
    declare(root, fast=fast, medium={"later": logs("later")}, workloads=workloads)
    write(root, {"db": json.dumps({"fast:bad": {"ignore:": "1"}, "medium": {"ignore:": "1"}})})
    assert doit(root, f"{flags} medium qualify:w").returncode == 1
    assert sorted(ran(root)) == ["bad", "good"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "words",
    [
        "ignore fast",
        "reset-dep",
        "strace fast",
        "info nothing",
        "dumpdb",
        "-n -1 fast",
        "list --template {x}",
    ],
)
def test_a_command_that_we_cannot_honour_says_so_in_one_line(game, words):
    # As installing the package does, for a checkout that was installed without it.
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    plugin = project["project"]["entry-points"]["doit.COMMAND"]["dumpdb"]
    write(game, {"doit.cfg": f"[COMMAND]\ndumpdb = {plugin}\n"})
    done = doit(game, words)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


@pytest.mark.slow
@pytest.mark.parametrize("words", ["-s fast medium", "fast fast medium", "fast:* fast:a medium"])
def test_no_named_task_is_dropped(root, words):
    declare(root, fast={"a": logs("a")}, medium={"bad": logs("bad", "raise SystemExit(1)")})
    assert doit(root, words).returncode == 1 and ran(root) == ["a", "bad"]


def test_tiers_and_checks_that_are_named_together_share_one_run(game):
    done = doit(game, "fast --junit f.xml fast:use medium --junit m.xml")
    assert ran(game) == ["make", "use", "slow"]
    assert "fast: PASS" in done.stdout and "medium: PASS" in done.stdout
    assert ["slow" in (game / name).read_text() for name in ("f.xml", "m.xml")] == [False, True]


def test_a_check_runs_again_after_a_task_that_writes(root):
    harness = "import os; open(os.environ['STEPSEAL_RESULTS'], 'w').write('{}')"
    workloads = {"w": python(harness, inputs=["dodo.py"])}
    declare(root, fast={"a": logs("a")}, workloads=workloads)
    assert doit(root, "fast:a qualify:w medium").returncode == 0 and ran(root) == ["a", "a"]


@pytest.mark.slow
@pytest.mark.parametrize("words", ["fast", "fast:harm", "fast:*", "-s fast:harm", "ship"])
def test_the_guard_spans_the_tasks(root, words):
    harm = python("open('saves/slot', 'w').write('lost')", inputs=["dodo.py"])
    declare(root, fast={"harm": harm}, guard=["saves"])
    ship = "def task_ship(): return {'actions': ['echo x > ran'], 'task_dep': ['fast:harm']}"
    write(root, {"saves/slot": "", "tasks/own.py": ship})
    done = doit(root, words)
    assert done.returncode == 1 and "FAILED user_folder" in done.stdout and not ran(root)
    assert marks(root)["fast:harm"] == "R"


@pytest.mark.slow
def test_the_lock_spans_the_tasks(root):
    first = logs("first", "import time; time.sleep(0.5)")
    declare(root, fast={"first": first}, medium={"last": logs("last")})
    lines = [command_line("doit", "medium"), command_line("stepseal", "run", "medium")]
    runs = [subprocess.Popen(line, cwd=root) for line in lines]
    assert [each.wait(120) for each in runs] == [0, 0] and ran(root) == ["first", "last"] * 2


def test_each_check_is_hashed_once_however_many_need_it(root, monkeypatch):
    names = [f"c{number}" for number in range(24)]
    checks = {
        name: python("pass", inputs=["dodo.py"], needs=names[:number])
        for number, name in enumerate(names)
    }
    declare(root, fast=checks)
    hashed, basis_of = [], passes._basis_of
    monkeypatch.setattr(passes, "_basis_of", lambda *given: hashed.append(1) or basis_of(*given))
    assert run(root).passed and set(statuses(run(root)).values()) == {"fresh"}
    assert passes.last_pass(load_project(root), "c23") and len(hashed) == 3 * 24
