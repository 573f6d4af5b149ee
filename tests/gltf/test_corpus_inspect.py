import json

import pytest
from click.testing import CliRunner

from stepseal.cli.inspect import command
from stepseal.gltf.bundle import Bundle
from stepseal.steps import validate as step
from stepseal.steps.job import Job

pytestmark = pytest.mark.corpus


def expected(corpus):
    return json.loads((corpus / "expected.json").read_bytes())


def test_inspect_gives_every_expected_answer(corpus):
    entries = expected(corpus)
    result = CliRunner().invoke(command, ["--json", *(str(corpus / e["path"]) for e in entries)])
    assert result.exit_code == 1
    keys = ("valid", "references", "triangles_stored", "triangles_drawn")
    for entry, found in zip(entries, json.loads(result.stdout), strict=True):
        assert [found[key] for key in keys] == [entry[key] for key in keys], entry["path"]
        assert sorted({e["code"] for e in found["errors"]}) == entry["error_codes"], entry["path"]


def test_step_8_passes_every_real_model_that_draws_and_can_be_loaded(corpus):
    refused = {}
    for entry in expected(corpus):
        if entry["valid"] and entry["triangles_drawn"]:
            model = Bundle(entry["path"], {})
            paths = [model.entry, *map(model.path_of, entry["references"])]
            bundle = Bundle(model.entry, {path: (corpus / path).read_bytes() for path in paths})
            if failures := step.run(Job("model", {}, {"model": bundle})).failures:
                refused[entry["path"].rpartition("/")[2]] = failures[0].split()[0].rstrip(":")
    assert refused == {"Compatibility_05.gltf": "UNSUPPORTED_EXTENSION"}
