"""`stepseal` and `doit` as real processes."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.gltf_files import glb
from support.world import DODO, World


def two_models(root):
    return World(root).add("crate").add("樽=1", triangles=24)


@pytest.mark.slow
def test_doit_and_stepseal_give_the_same_results(tmp_path):
    expected, world = two_models(tmp_path / "a"), two_models(tmp_path / "b")
    expected.installed()
    ran = world.process("doit", PYTHONIOENCODING="ascii")
    assert ran.code == 1 and ran.out.count("step 13 sheets: nobody has read") == 2
    world.cli("read", "--all", "--by", "reviewer")
    ran = world.process("doit")
    assert ran.code == 0 and "nothing to run" in ran.out
    assert world.snapshot() == expected.snapshot()


@pytest.fixture(scope="module")
def unread(tmp_path_factory):
    world = two_models(tmp_path_factory.mktemp("unread"))
    world.build()
    return world


@pytest.mark.slow
@pytest.mark.parametrize(
    "calls",
    [
        [["gate"]],
        [["-s", "install"]],
        [["--continue", "--reporter", "zero", "install"]],
        [["instal*"]],
        [["nomatch*"]],
        [["ignore", "gate", "install"], ["gate"], ["install"]],
        [
            ["ignore", "--backend", "json", "--db-file", "db", "gate"],
            ["run", "--backend", "json", "--db-file", "db", "gate"],
        ],
    ],
    ids=lambda calls: " ".join(calls[0]),
)
def test_no_doit_flag_passes_a_refused_model(unread, calls):
    codes = [unread.process("doit", *call).code for call in calls]
    assert codes[-1] != 0 and not (unread.root / "game").exists()


@pytest.mark.slow
def test_doit_has_a_task_for_each_model_and_step(tmp_path):
    world = two_models(tmp_path)
    listed = world.process("doit", "list", "--all", "--quiet").out.split()
    assert {"build", "gate", "install", "fast", "model:crate:09_triangles"} <= set(listed)
    assert sum(name.startswith("model:") for name in listed) == 30
    world.build()
    world.policy["classes"]["prop"]["triangles"]["cap"] = 20
    assert world.save().process("doit", "model:crate:09_triangles").code == 0
    assert world.refused_steps("crate") == [13]
    assert world.process("doit", "model:樽%3D1:09_triangles").code == 1


@pytest.mark.slow
def test_two_builds_at_once_both_finish_and_damage_nothing(tmp_path):
    expected, world = two_models(tmp_path / "a"), two_models(tmp_path / "b")
    expected.build()
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: world.process("stepseal", "build", "-j1", "--json"), "ab"))
    assert [(ran.code, ran.json["failed"]) for ran in runs] == [(0, [])] * 2
    assert world.snapshot() == expected.snapshot()


def test_a_failure_is_exit_1_with_its_step_in_the_json(tmp_path):
    world = World(tmp_path).add("crate").sealed()
    world.write("art/crate.glb", glb()[:30])
    ran = world.process("stepseal", "build", "--json")
    assert ran.code == 1 and "Traceback" not in ran.err
    assert [(failed["model"], failed["step"]) for failed in ran.json["failed"]] == [("crate", 2)]


@pytest.mark.slow
@pytest.mark.parametrize("tool", ["stepseal", "doit"])
def test_a_bad_pipeline_is_exit_2_and_one_line(tmp_path, tool):
    world = World(tmp_path)
    world.write("pipeline.yaml", "format: 1\nmodles:\n")
    ran = world.process(tool, "gate")
    assert ran.code == 2
    assert ran.err == "stepseal: pipeline.yaml:2: unknown key modles; did you mean models?\n"


@pytest.mark.parametrize("command", ["build", "gate", "install"])
def test_an_empty_selection_is_no_pass(tmp_path, command):
    ran = World(tmp_path).cli(command, "--json")
    assert ran.code == 2 and "lists no models" in json.loads(ran.out)["error"]


def test_status_says_why_and_what_to_type(tmp_path):
    world = World(tmp_path).add("crate").add("keg", triangles=24).add("box", triangles=36).sealed()
    world.write("art/keg.glb", glb(48))
    world.cli("install", "box")
    out = world.cli("status").out
    assert "art/keg.glb has changed" in out and "\x1b" not in out
    assert "next: stepseal build keg\n" in out and "next: stepseal install crate\n" in out


def test_a_closed_pipe_is_no_traceback(unread):
    command = [sys.executable, "-m", "stepseal", "status"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=unread.root, **pipes) as status:
        status.stdout.close()
        assert status.stderr.read() == b""


@pytest.mark.slow
def test_doit_runs_a_task_after_the_build_that_is_named_before_it(tmp_path):
    world = World(tmp_path).add("crate").sealed()
    (world.root / "models/crate/crate.glb").unlink()
    ran = world.process("doit", "build", "gate")
    assert ran.code == 0 and "1 passed" in ran.out
    (world.root / "art/crate.glb").unlink()
    assert world.process("doit", "build", "gate").code == 1
    assert world.process("doit", "model:crate:15_godot_import").code == 1


def test_ctrl_c_under_doit_prints_no_traceback(tmp_path):
    world = World(tmp_path)
    stop = "lambda: __import__('signal').raise_signal(2)"
    world.write("dodo.py", f"{DODO}def task_stop():\n    return {{'actions': [{stop}]}}\n")
    ran = world.process("doit", "-n", "0", "stop")
    assert ran.code != 0 and ran.err == "stepseal: interrupted\n"
