import json

import pytest
import yaml
from jsonschema import Draft202012Validator
from support.sample import CHECKOUT
from support.world import World


def faults(name, value):
    schema = json.loads((CHECKOUT / f"schemas/{name}.schema.json").read_bytes())
    Draft202012Validator.check_schema(schema)
    return [error.message for error in Draft202012Validator(schema).iter_errors(value)]


def test_the_published_schemas_are_current(tmp_path):
    world = World(tmp_path)
    assert world.cli("schemas").code == 0
    published = {path.name: path.read_bytes() for path in (CHECKOUT / "schemas").iterdir()}
    assert published == world.snapshot("schemas"), "run `stepseal schemas`"


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("pipeline", "pipeline.yaml"),
        ("pipeline", "docs/examples/*/pipeline.yaml"),
        ("pipeline", "tests/*/format1/pipeline.yaml"),
        ("legacy", "tests/audit/format1/stepseal.legacy.json"),
        ("spec", "tests/records/format1/models/*.spec.json"),
        ("record", "tests/records/format1/models/*/*.pipeline.json"),
        ("manifest", "tests/records/format1/models/*/*.manifest.json"),
        ("receipt", "tests/receipts/format1/evidence/*.receipt.json"),
        ("spec", "models/*.spec.json"),
        ("record", "models/orc*/*.pipeline.json"),
        ("manifest", "models/*/*.manifest.json"),
        ("receipt", "evidence/*.receipt.json"),
    ],
)
def test_the_samples_fit_their_schemas(name, pattern):
    load = yaml.safe_load if name == "pipeline" else json.loads
    values = [load(path.read_bytes()) for path in CHECKOUT.glob(pattern)]
    assert values and [faults(name, value) for value in values] == [[]] * len(values)
    assert faults(name, values[0] | {"format": "one"})
