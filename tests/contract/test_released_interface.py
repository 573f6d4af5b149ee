"""released.json lists what earlier releases offered. Add lines to it, and never remove one."""

import json
from pathlib import Path

import pytest
from support import interface

RELEASED = json.loads(Path(__file__).with_name("released.json").read_bytes())


def lost(heading, today):
    assert RELEASED[heading]
    return sorted(set(RELEASED[heading]) - set(today))


@pytest.mark.parametrize("heading", ["commands", "routes", "signatures"])
def test_nothing_that_was_declared_has_gone(heading):
    assert lost(heading, getattr(interface, heading)()) == []


@pytest.mark.parametrize("heading", ["doit_tasks", "json_keys"])
def test_nothing_that_a_project_was_given_has_gone(heading, tmp_path):
    assert lost(heading, getattr(interface, heading)(interface.project(tmp_path))) == []


def test_a_flag_that_goes_is_noticed(monkeypatch):
    gate = interface.stepseal.get_command(None, "gate")
    monkeypatch.setattr(gate, "params", [each for each in gate.params if each.name != "as_json"])
    assert lost("commands", interface.commands()) == ["stepseal gate --json"]
