import json
import os
import shutil
import subprocess

import pytest
from numpy._core import _multiarray_umath
from support.sample import CHECKOUT, sample_clone

from tasks.game import play

BASELINE_CPU = {
    "NPY_DISABLE_CPU_FEATURES": " ".join(_multiarray_umath.__cpu_dispatch__),
    "NUMBA_CPU_NAME": "generic",
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX512F,-AVX2,-FMA,-AVX",
}


def test_every_sample_was_read_by_a_model_and_approved_by_nobody():
    records = [json.loads(path.read_bytes()) for path in CHECKOUT.glob("models/*/*.pipeline.json")]
    assert len(records) == len(list(CHECKOUT.glob("models/*.spec.json"))) > 20
    for record in records:
        steps = {entry["number"]: entry for entry in record["steps"]}
        assert (steps[13]["by"], steps[13]["agent"]) == ("model-labelled", True)
        assert 19 not in steps


@pytest.mark.slow
def test_another_python_cpu_and_folder_give_the_same_bytes_on_one_worker(tmp_path):
    python = os.environ.get("STEPSEAL_OTHER_PYTHON")
    assert python, "set STEPSEAL_OTHER_PYTHON to a Python of another version that has stepseal"
    world = sample_clone(tmp_path, "*.glb", "*.png")
    committed = world.snapshot()
    assert world.cli("gate").code == 1
    build = [python, "-m", "stepseal", "build", "-j1"]
    subprocess.run(build, cwd=world.root, env=os.environ | BASELINE_CPU, check=True)
    assert world.cli("gate").code == 0
    assert {path: data for path, data in world.snapshot().items() if path in committed} == committed


@pytest.mark.godot
def test_the_game_check_rejects_a_model_that_does_not_load(tmp_path):
    game = shutil.copytree(CHECKOUT / "game", tmp_path / "game", ignore=lambda *_: ["models"])
    (game / "models").mkdir()
    (game / "models/a.manifest.json").write_bytes(b'{"kind": "held", "file": "a.glb"}')
    output = play(game).output
    assert "res://models/a.glb does not load" in output and "SMOKE_PASS" not in output
