"""`stepseal schemas`."""

from pathlib import Path

import click

from stepseal.cli.output import say
from stepseal.pipeline.game.legacy import LegacyList
from stepseal.policy.json_schema import Schema, schema_of
from stepseal.policy.sections.pipeline import Pipeline
from stepseal.receipts.receipt import Receipt
from stepseal.records.manifest import Manifest
from stepseal.records.record import StoredRecord
from stepseal.records.release import ReleaseRecord
from stepseal.records.tier import TierRecord
from stepseal.sources.specs import Spec
from stepseal.storage.atomic import write_json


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
    "pipeline": _as_editors_read(schema_of(Pipeline)),
    "spec": schema_of(Spec),
    "record": schema_of(StoredRecord),
    "manifest": schema_of(Manifest),
    "receipt": schema_of(Receipt),
    "tier": schema_of(TierRecord),
    "release": schema_of(ReleaseRecord),
    "legacy": schema_of(LegacyList),
}


def published_schemas() -> dict[str, Schema]:
    """By file name."""
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {
        f"{name}.schema.json": {"$schema": dialect, "title": f"stepseal {name}", **schema}
        for name, schema in _SCHEMAS.items()
    }


@click.command()
@click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), default="schemas")
def command(folder: Path) -> None:
    """Write the JSON Schemas for editors into DIR, by default schemas."""
    for name, schema in published_schemas().items():
        write_json(folder / name, schema)
        say((folder / name).as_posix())
