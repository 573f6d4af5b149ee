import os
import random
import re
from pathlib import Path

import pytest
from support.gltf_damage import binary_damage, changed, container_damage, json_changes, rich
from support.gltf_faults import faults
from support.khronos import case, is_comparable, khronos_answers, our_answer

FAULTS = list(faults())


@pytest.mark.parametrize(("label", "files", "codes"), FAULTS, ids=[fault[0] for fault in FAULTS])
def test_each_fault_gets_its_codes(label, files, codes):
    assert our_answer("model.glb", files).codes == codes


@pytest.mark.npm
def test_the_frozen_codes_are_those_of_the_khronos_validator():
    answers = khronos_answers([("model.glb", files) for _, files, _ in FAULTS])
    found = [(fault[0], answer.codes) for fault, answer in zip(FAULTS, answers, strict=True)]
    assert found == [(label, codes) for label, _, codes in FAULTS]


@pytest.mark.npm
def test_every_error_code_of_the_khronos_validator_has_a_case():
    listing = Path(os.environ["STEPSEAL_NODE_MODULES"], "gltf-validator", "ISSUES.md")
    theirs = re.findall(r"^\|(\w+)\|.*\|Error\|$", listing.read_text("utf-8"), re.MULTILINE)
    assert set(theirs) == set().union(*(codes for *_, codes in FAULTS))


def damaged_models():
    chance, whole = random.Random(0), rich()
    for change in chance.sample(list(json_changes(whole.document)), 200):
        yield change, case(changed(whole, change))
    for label, draft in binary_damage(whole, share=0.015):
        yield label, case(draft)
    for label, data in chance.sample(list(container_damage()), 250):
        # After an empty last chunk it never looks at the buffers, and passes them unseen.
        if not (label.startswith("['json'") and "empty" in label):
            yield label, ("model.glb", {"model.glb": data})


@pytest.mark.npm
def test_verdicts_and_counts_agree_on_models_damaged_one_way_at_a_time():
    tried = [(label, each) for label, each in damaged_models() if is_comparable(*each)]
    answers = khronos_answers([each for _, each in tried])
    for (label, each), theirs in zip(tried, answers, strict=True):
        ours = our_answer(*each)
        if theirs is not None:
            assert ours.triangles == theirs.triangles, label  # None if invalid
            assert bool(ours.codes & theirs.codes) == bool(theirs.codes), label
    valid = sum(answer is not None and not answer.codes for answer in answers)
    assert 50 < valid < len(tried) - 250
