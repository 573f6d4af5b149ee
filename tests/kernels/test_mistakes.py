"""Slips in calling the kernels and their workloads are refused, and nothing is lost."""

import pytest

from kernels.bunny.preset import Preset, load_preset, save_preset
from kernels.cavern.inputs import Inputs, load_inputs, save_inputs
from stepseal import workload
from tasks.cavern.__main__ import main as qualify_cavern
from tasks.stamps.__main__ import main as qualify_stamps


def test_a_choice_is_the_variable_or_the_first_option(monkeypatch):
    monkeypatch.delenv("MODE", raising=False)
    assert workload.choice("MODE", "fast", "exact") == "fast"
    monkeypatch.setenv("MODE", "exact")
    assert workload.choice("MODE", "fast", "exact") == "exact"


@pytest.mark.parametrize(
    ("main", "variable"),
    [(qualify_cavern, "CAMPAIGN"), (qualify_cavern, "WORKSPACE"), (qualify_stamps, "CAMERA")],
)
def test_a_misspelt_option_fails_the_run(main, variable, monkeypatch):
    monkeypatch.setenv(variable, "nope")
    with pytest.raises(SystemExit, match=f"{variable} is 'nope'; choose from"):
        main()


def test_a_path_may_be_text(tmp_path):
    path = str(tmp_path / "preset.json")
    save_preset(path, Preset(5))
    assert load_preset(path) == Preset(5)


@pytest.mark.parametrize(
    ("wrong", "words"),
    [(Inputs(((1, 2, 3),)), "an x and a z"), (Inputs((), scenario="bake"), "choose from")],
)
def test_inputs_that_could_not_be_used_are_not_saved(wrong, words, tmp_path):
    path, good = tmp_path / "inputs.json", Inputs(((1, 2),))
    save_inputs(path, good)
    with pytest.raises(ValueError, match=words):
        save_inputs(path, wrong)
    assert load_inputs(path) == good
