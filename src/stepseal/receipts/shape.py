"""Holds JSON to the few schema keywords that a receipt uses, without jsonschema's start-up cost."""

import operator
from collections.abc import Iterator
from typing import Any

from stepseal.policy.schemas.terms import Schema

_TYPES: dict[str, tuple[type, ...]] = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
}
_BOUNDS = {
    "const": operator.eq,
    "minimum": operator.ge,
    "maximum": operator.le,
    "exclusiveMinimum": operator.gt,
    "minLength": lambda value, bound: len(value) >= bound,
    "minItems": lambda value, bound: len(value) >= bound,
    "maxItems": lambda value, bound: len(value) <= bound,
}


def misfits(value: Any, schema: Schema, where: str = "") -> Iterator[str]:
    if type(value) not in _TYPES[schema["type"]]:
        yield f"{where} is not of type {schema['type']}"
        return
    for keyword in _BOUNDS.keys() & schema.keys():
        if not _BOUNDS[keyword](value, schema[keyword]):
            yield f"{where} is out of range"
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from misfits(item, schema["items"], f"{where}/{index}")
    elif isinstance(value, dict):
        yield from (
            f"{where}/{key} is missing" for key in schema.get("required", ()) if key not in value
        )
        for key, item in value.items():
            inner = schema.get("properties", {}).get(key, schema.get("additionalProperties"))
            if inner is False:
                yield f"{where}/{key} does not belong"
            elif inner is not None:
                yield from misfits(item, inner, f"{where}/{key}")
