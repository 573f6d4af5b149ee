"""The JSON Schemas that editors are given."""

from stepseal.project.schemas.legacy import LEGACY
from stepseal.project.schemas.pipeline import PIPELINE
from stepseal.project.schemas.receipt import RECEIPT
from stepseal.project.schemas.record import MANIFEST, RECORD
from stepseal.project.schemas.spec import SPEC
from stepseal.project.schemas.terms import Schema

_SCHEMAS = {
    "pipeline": PIPELINE,
    "spec": SPEC,
    "record": RECORD,
    "manifest": MANIFEST,
    "receipt": RECEIPT,
    "legacy": LEGACY,
}


def published_schemas() -> dict[str, Schema]:
    """By file name."""
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {
        f"{name}.schema.json": {"$schema": dialect, "title": f"stepseal {name}", **schema}
        for name, schema in _SCHEMAS.items()
    }
