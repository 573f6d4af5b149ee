"""The JSON Schemas that editors are given."""

from stepseal.policy.schemas.legacy import LEGACY
from stepseal.policy.schemas.pipeline import PIPELINE
from stepseal.policy.schemas.receipt import RECEIPT
from stepseal.policy.schemas.record import MANIFEST, RECORD
from stepseal.policy.schemas.spec import SPEC
from stepseal.policy.schemas.terms import Schema


def _as_editors_read(schema: Schema, is_a_word: bool = False) -> Schema:
    """stepseal reads `12` as text where text is due, but to an editor it is a number."""
    if is_a_word and schema.get("type") == "string" and "enum" not in schema:
        return schema | {"type": ["string", "number", "boolean"]}
    read = dict(schema)
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            read[key] = _as_editors_read(schema[key], True)
    if "anyOf" in schema:
        read["anyOf"] = [_as_editors_read(form, is_a_word) for form in schema["anyOf"]]
    if "properties" in schema:
        keys = schema["properties"].items()
        read["properties"] = {key: _as_editors_read(form, key == "version") for key, form in keys}
    return read


_SCHEMAS = {
    "pipeline": _as_editors_read(PIPELINE),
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
