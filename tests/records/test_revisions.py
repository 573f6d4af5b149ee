"""Catches a step whose results changed while its revision didn't.

Each step runs on the frozen project's files, so a change shows in that step alone. When it is
meant, raise the step's revision in its declaration and add the new digest to revisions.json.
"""

import json
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from stepseal.build.execute import execute
from stepseal.build.gather import Gatherer
from stepseal.gate.freshness import applies
from stepseal.pipeline import STEPS
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.policy.load import load_project
from stepseal.storage.digests import digest_json

HERE = Path(__file__).parent
GOLDEN = json.loads((HERE / "revisions.json").read_bytes())


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return load_project(shutil.copytree(HERE / "format1", tmp_path_factory.mktemp("golden") / "p"))


class FromFinalFiles(Gatherer):
    """The files between steps were never stored, so the final ones stand in for them."""

    def made_by(self, maker):
        return super().made_by(maker if maker == "lod_collision" else "file_pass")


def results_of(step, project):
    for model in project.models.values():
        for geometry in ("keep", "rewrite") if step.number in (5, 7) else (None,):
            budget = model.model_class.triangles | {"target": 100}
            rules = replace(model.model_class, geometry=geometry, triangles=budget)
            facts = Facts(Snapshot(project), replace(model, model_class=rules))
            if applies(step, facts) and (step.number != 14 or "model" in model.replaces):
                gatherer = FromFinalFiles(facts)
                result = execute(gatherer.request(step, {}), gatherer.store)
                yield [len(result.failures), result.numbers, result.made and result.made.files]


@pytest.mark.parametrize("number", [*range(1, 12), 13, 14, 15])
def test_a_step_gives_what_its_revision_gave(project, number):
    step = STEPS[number]
    found = digest_json(list(results_of(step, project)))[:16]
    assert GOLDEN.get(step.name, {}).get(str(step.revision)) == found, __doc__
