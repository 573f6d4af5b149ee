"""format1/ is evidence as format 1 stored it. It is frozen: never qualify it again."""

import shutil
from pathlib import Path

import pytest

from stepseal.policy.load import load_project
from stepseal.receipts.reproduce import find_evidence, reproduce
from stepseal.receipts.verify import verify_problems


@pytest.fixture
def project(tmp_path):
    return load_project(shutil.copytree(Path(__file__).parent / "format1", tmp_path / "game"))


def test_it_verifies_until_an_input_changes(project):
    assert verify_problems(project) == []
    (project.root / "dot.png").write_bytes(b"another")
    (problem,) = verify_problems(project)
    assert "dot.png changed" in problem


def test_it_reproduces_from_its_trace_alone(project):
    for name in ("sim.py", "dot.png"):
        (project.root / name).unlink()
    found = reproduce(project, find_evidence(project, "sim"), from_trace=True)
    assert (found.outcome, found.differences) == ("reproduced", [])
    assert found.speed[0].speedup.median == 3
