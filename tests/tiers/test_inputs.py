"""Inputs that a check forgot, and outputs that it no longer writes."""

import os
import subprocess
from shlex import join

import pytest
from support.tiers import call, check_named, command_line, declare, python, run, statuses, write

from stepseal.commands.command import Command, CommandResult
from stepseal.commands.isolation import missing_input_advice, moved_to
from stepseal.commands.named import hidden_files, named_files
from stepseal.commands.set_aside import SetAside
from stepseal.tiers import passes


@pytest.mark.parametrize(
    ("argv", "named"),
    [
        (["sh", "tools/check"], ["tools/check"]),
        (["./tools/check"], ["tools/check"]),
        (["pwsh", "tools\\check"], ["tools/check"]),
        (["pytest", "a.py::test_x[1,2]"], ["a.py"]),
        (["lint", "--config=my rules.toml", "@a.py"], ["a.py", "my rules.toml"]),
        (["make", "-fa.py"], ["a.py"]),
        (["python", "-m", "a"], ["a.py"]),
        (["godot", "--path", "game", "-s", "res://b.gd"], ["game/b.gd"]),
        (
            ["bash", "-ec", "cat 'my rules.toml'|tools/check >a.py"],
            ["my rules.toml", "tools/check"],
        ),
        (["cat", "ROOT/a.py"], ["a.py"]),
        (["cat", "tools", "../outside", "missing", "a\0b", "x" * 5000], []),
    ],
)
def test_the_files_that_a_command_names(root, argv, named):
    write(root, dict.fromkeys(["tools/check", "a.py", "my rules.toml", "game/b.gd"], ""))
    write(root, {"../outside": ""})
    assert named_files(root, [word.replace("ROOT", str(root)) for word in argv]) == named


def test_hidden_files_count_in_a_whole_folder_and_tools_own_do_not(root):
    names = ["a/.env", "a/.b/c", "a/d", "a/.godot/e", "a/.pytest_cache/f", "a/.DS_Store", "g/.h"]
    write(root, dict.fromkeys(names, ""))
    for pattern in ("a", "a/", "a/**", "a/**/*"):
        assert sorted(hidden_files(root, [pattern])) == ["a/.b/c", "a/.env"]
    assert not list(hidden_files(root, ["a/*.py", "a/d"]))


@pytest.mark.parametrize("path", ["tools/check", "data/.settings"])
def test_an_unlisted_input_makes_it_run_again(root, path):
    write(root, {"tools/check": "exec(open('data/.settings').read())", "data/.settings": ""})
    write(root, {"data/a": ""})
    declare(root, fast={"a": {"run": ["python", "-S", "tools/check"], "inputs": ["data"]}})
    assert run(root).passed and statuses(run(root)) == {"a": "fresh"}
    write(root, {path: "broken("})
    assert statuses(run(root)) == {"a": "failed"}


def test_a_named_file_is_no_input_for_as_long_as_the_command_writes_it(root):
    write(root, {"a.py": "import os, sys; open(sys.argv[1], 'wb').write(os.urandom(9))"})
    declare(root, fast={"a": {"run": ["python", "-S", "a.py", "x.bin"], "inputs": ["a.py"]}})
    assert run(root).passed
    write(root, {"x.bin": "edited"})
    assert statuses(run(root)) == {"a": "fresh"}
    write(root, {"a.py": "import sys; assert open(sys.argv[1]).read() == 'edited'"})
    assert run(root).passed and statuses(run(root)) == {"a": "fresh"}
    write(root, {"x.bin": "broken"})
    assert statuses(run(root)) == {"a": "failed"}


@pytest.mark.parametrize("inputs", [[], ["out"]])
def test_an_old_output_is_no_pass_and_is_put_back(root, inputs):
    write(root, {"a.py": "open('out/made', 'w').write('good')", "out/source": ""})
    entry = {"run": ["python", "-S", "a.py"], "inputs": inputs, "outputs": ["out/made"]}
    declare(root, fast={"a": entry})
    assert run(root).passed
    for code, words in [("", "that this run wrote"), ("open('out/made', 'w'); 1/0", "code 1")]:
        write(root, {"a.py": code})
        assert words in check_named(run(root, "full"), "a").reason
        assert (root / "out/made").read_text() == "good"


def test_a_file_that_is_read_and_written_stays_in_place(root):
    write(root, {"src/a": "text"})
    declare(root, fast={"a": python("open('src/a').read()", inputs=["src/*"], outputs=["src"])})
    assert run(root).passed and (root / "src/a").read_text() == "text"


def test_outputs_survive_a_killed_run(root):
    write(root, {"out/a": "old"})
    SetAside(root, ["out"], "check").take()
    assert not (root / "out/a").exists()
    again = SetAside(root, ["out"], "check")
    again.take()
    again.put_back()
    assert (root / "out/a").read_text() == "old"


def test_a_check_runs_again_when_what_it_needs_makes_other_bytes(root, monkeypatch):
    code = "import os; open('built', 'w').write(os.environ['COMPILER'])"
    build = python(code, inputs=["*.yaml"], outputs=["built"])
    declare(root, fast={"build": build, "unit": python("", inputs=["*.yaml"], needs=["build"])})
    for compiler, unit in [("one", "passed"), ("one", "fresh"), ("two", "passed")]:
        monkeypatch.setenv("COMPILER", compiler)
        (root / "built").unlink(missing_ok=True)
        assert statuses(run(root)) == {"build": "passed", "unit": unit}


@pytest.mark.parametrize("tool", [["stepseal", "run"], ["doit"]])
def test_check_inputs_names_the_forgotten_file(root, tool):
    write(root, {"include/n.h": "", "main.c": ""})
    write(root, {"dodo.py": "from stepseal.dodo import DOIT_CONFIG, task_stepseal"})
    build = python("open('include/n.h'); open('app', 'w')", inputs=["main.c"], outputs=["app"])
    others = {"unit": python("open('app')", inputs=["main.c"], needs=["build"])}
    declare(root, fast={"build": build, **others})
    assert run(root).passed
    done = call(root, *tool, "fast", "--check-inputs")
    assert done.returncode == 1 and "add include/n.h to `inputs`" in done.stdout
    declare(root, fast={"build": build | {"inputs": ["main.c", "include"]}, **others})
    assert run(root, check_inputs=True).passed


@pytest.mark.parametrize(
    ("output", "named"),
    [
        ("m.c:1:10: fatal error: n.h: No such file or directory", "include/n.h"),
        ("m.c(1): fatal error C1083: Cannot open include file: 'n.h'", "include/n.h"),
        ("ModuleNotFoundError: No module named 'lib.tools'", "lib/tools.py"),
        ('Parse Error: Identifier "BigHero" not declared in the', "game/big_hero.gd"),
        ('Preload file "res://big_hero.gd" does not exist.', "game/big_hero.gd"),
        ("compiling n.h\nit went wrong", "the files that it reads"),
    ],
)
def test_the_missing_file_is_named_from_the_output(root, output, named):
    write(root, dict.fromkeys(["m.c", "include/n.h", "lib/tools.py", "game/big_hero.gd"], ""))
    assert missing_input_advice(root, ["m.c"], output) == f"add {named} to `inputs`"


def test_only_paths_into_the_project_move_to_the_copy(tmp_path):
    argv = ("${STEPSEAL_BUILD}/sim", "-I/app/include", "/usr/app/a", "/apple", "--in=/app")
    moved = moved_to(tmp_path, Command(argv, "/app", {}, "", 1)).argv
    assert moved == (argv[0], f"-I{tmp_path}/include", *argv[2:4], f"--in={tmp_path}")


def test_checks_that_each_need_all_before_are_hashed_once_each(root, monkeypatch):
    names, asked, real = [f"c{number}" for number in range(24)], [], passes._basis_of
    checks = {n: python("", inputs=["*.yaml"], needs=names[:i]) for i, n in enumerate(names)}
    declare(root, fast=checks)
    monkeypatch.setattr(passes, "_basis_of", lambda *given: asked.append(1) or real(*given))
    assert run(root, runner=lambda command: CommandResult()).passed
    assert len(asked) == 24


@pytest.mark.skipif(os.name == "nt", reason="the hook is a shell script")
def test_a_hook_in_a_linked_worktree_sees_a_changed_tracked_file(tmp_path):
    def git(folder, *words):
        identity = ["-c", "user.name=tester", "-c", "user.email=tester@example.invalid"]
        argv = ["git", *identity, *words]
        return subprocess.run(argv, cwd=tmp_path / folder, capture_output=True, text=True)

    write(tmp_path, {"main/sub/tracked": "a"})
    declare(tmp_path / "main/sub", fast={"a": python("open('tracked', 'w').write('b')")})
    for words in ("init", "add .", "commit -m Start", "worktree add ../linked"):
        assert git("main", *words.split()).returncode == 0
    hook = f"#!/bin/sh\ncd sub && {join(command_line('stepseal', 'run', 'fast'))}\n"
    write(tmp_path, {"main/.git/hooks/pre-commit": hook})
    (tmp_path / "main/.git/hooks/pre-commit").chmod(0o755)
    done = git("linked", "commit", "--allow-empty", "-m", "Work")
    assert done.returncode == 1 and "changed: tracked" in done.stderr
