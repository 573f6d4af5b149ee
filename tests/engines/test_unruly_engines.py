import json
import sys
from pathlib import Path

import psutil
import pytest
from support import fake_godot
from support.gltf_files import model
from support.import_jobs import job

from stepseal.engines import engine_version
from stepseal.engines.godot.batch import import_models
from stepseal.engines.godot.program import find_godot
from stepseal.engines.godot.scratch import Placed
from stepseal.errors import StepsealError
from stepseal.policy.sections.engine import Engine
from stepseal.process import MissingProgram
from stepseal.steps.godot_import import run_batch

FOUR = "4.3.stable.official.77dcf97d8"


def fake(mood="well", says=FOUR, **settings):
    return Engine("godot", (sys.executable, "-S", fake_godot.__file__, says, mood), **settings)


def named(*names):
    return [job(model().bundle(f"{name}.glb")) for name in names]


def calls(root):
    return [json.loads(line) for line in (root / "calls").read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("mood", ["well", "exit_1"])
def test_a_batch_takes_two_starts_and_passes_on_its_reports(mood, tmp_path):
    for outcome in run_batch(named("a", "b", "c"), fake(mood), tmp_path):
        assert (outcome.failures, outcome.outside) == ([], {"godot": FOUR})
        assert (outcome.numbers["engine"], outcome.numbers["triangles"]) == ("godot", 12)
    assert [Path(call["home"]).parents[1] for call in calls(tmp_path)] == [
        tmp_path / ".stepseal"
    ] * 2
    assert [path.name for path in (tmp_path / ".stepseal/godot").iterdir()] == ["home"]


@pytest.mark.parametrize(
    ("version", "script", "is_without"),
    [("4.6.3.stable", "", True), ("4.6.3.stable", "post.gd", False), (FOUR, "", False)],
)
def test_the_editor_runs_without_fonts_only_where_nothing_can_need_them(
    version, script, is_without, tmp_path
):
    files = {"a.glb": model().glb()} | ({script: b""} if script else {})
    import_models(find_godot(fake(says=version), tmp_path), [Placed("a.glb", files)])
    imported, probed = (call["arguments"] for call in calls(tmp_path))
    assert ("Dummy" in imported, "Dummy" in probed) == (is_without, False)


@pytest.mark.parametrize(
    ("version", "flag"),
    [("3.6.stable.official", "--export-pack"), ("4.2.2.stable.mono", "--import")],
)
def test_the_version_picks_the_adapter(version, flag, tmp_path):
    run_batch(named("a"), fake(says=version), tmp_path)
    assert flag in calls(tmp_path)[0]["arguments"]


@pytest.mark.parametrize("says", ["4.2.1.stable", "3.1.stable", "5.0.dev", "Python 3.11.2", ""])
def test_a_program_that_cannot_be_driven_is_refused(says, tmp_path):
    with pytest.raises(StepsealError, match=r"builtin|engine\.command"):
        engine_version(fake(says=says), tmp_path)


def test_the_version_must_begin_as_the_policy_says(tmp_path):
    assert engine_version(fake(version="4.3"), tmp_path) == FOUR
    for says in ("4.4.stable", "4.30.stable"):
        with pytest.raises(StepsealError, match=r"asks for 4\.3"):
            run_batch(named("a"), fake(says=says, version="4.3"), tmp_path)


def test_a_missing_engine_says_how_to_get_one(tmp_path):
    with pytest.raises(MissingProgram, match=r"godotengine\.org"):
        engine_version(Engine("godot", ("tools/godot",)), tmp_path)


@pytest.mark.parametrize(
    ("mood", "words"),
    [
        ("complain", "code 0 without a report"),
        ("crash", "code 139"),
        ("script_error", "SCRIPT ERROR: Invalid call"),
        ("garble", "can't be read"),
    ],
)
def test_an_engine_that_goes_wrong_fails_every_model_in_few_starts(mood, words, tmp_path):
    for outcome in run_batch(named(*"abcdefgh"), fake(mood), tmp_path):
        (failure,) = outcome.failures
        assert words in failure and str(tmp_path) not in failure
        assert "ERROR" in (tmp_path / failure.rpartition(" ")[2]).read_text(encoding="utf-8")
    assert len(calls(tmp_path)) <= 4


def test_an_engine_that_hangs_times_out_with_its_child(tmp_path):
    (outcome,) = run_batch(named("a"), fake("hang", timeout=2), tmp_path)
    assert "timed out after 2 s" in outcome.failures[0]
    for pid in map(int, (tmp_path / "pids").read_text(encoding="utf-8").split()):
        assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


@pytest.mark.slow
@pytest.mark.parametrize("culprit", ["crash", "late_crash", "complain", "unloadable"])
@pytest.mark.parametrize("place", [0, 2])
def test_one_broken_model_neither_fails_nor_passes_another(culprit, place, tmp_path):
    names = ["a", "b", "c", "d"]
    names[place] = culprit
    outcomes = run_batch(named(*names), fake(), tmp_path)
    assert [bool(each.failures) for each in outcomes] == [name == culprit for name in names]


def test_what_arrived_is_held_against_the_file(tmp_path):
    jobs = [
        job(model(20).bundle("a.glb")),
        job(model(texture="a.png").bundle("b.glb")),
        job(model(sockets=["hand"]), "hand", "Body"),
    ]
    (count,), (texture,), (socket,) = (each.failures for each in run_batch(jobs, fake(), tmp_path))
    assert "draws 12 triangles, not 20" in count
    assert "lost the colour texture" in texture
    assert "the socket hand" in socket
