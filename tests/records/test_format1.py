"""format1/ is a project as format 1 stored it. It is frozen: never write it again."""

import json
import shutil
from pathlib import Path

import pytest

from stepseal.gate.verdict import judge_facts
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.policy.load import load_project
from stepseal.records.manifest import compose_manifest

FROZEN = Path(__file__).parent / "format1"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return load_project(shutil.copytree(FROZEN, tmp_path_factory.mktemp("frozen") / "project"))


@pytest.mark.parametrize("name", ["figure", "wand", "stack"])
def test_a_record_and_its_manifest_open_whole(project, name):
    facts = Facts(Snapshot(project), project.models[name])
    assert facts.record.as_json() == json.loads(project.record_path(name).read_bytes())
    assert facts.manifest == compose_manifest(facts.record)


@pytest.mark.parametrize(
    ("name", "level"), [("figure", "approved"), ("wand", "install"), ("stack", "install")]
)
def test_only_a_new_revision_of_a_machines_step_can_refuse_it(project, name, level):
    refusals = judge_facts(Facts(Snapshot(project), project.models[name]), level).refusals
    assert [why for step, why in refusals if step == 13 or "another revision" not in why] == []


def test_a_spec_opens_whole(project):
    spec = Facts(Snapshot(project), project.models["stack"]).recipe.spec
    assert (spec["generator"], spec["schema"], spec["values"]) == ("stack", 1, {"size": 1.2})
