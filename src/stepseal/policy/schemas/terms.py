"""Short ways to write the few schema forms that policy/typed_yaml.py reads by.

It knows type, enum, const, properties, required, additionalProperties, items, minItems, maxItems,
minLength, minimum, maximum, exclusiveMinimum, and anyOf between branches of different types.
"""

from collections.abc import Sequence
from typing import Any

Schema = dict[str, Any]


def text(about: str) -> Schema:
    return {"type": "string", "minLength": 1, "description": about}


def whole(about: str, least: int = 0) -> Schema:
    return {"type": "integer", "minimum": least, "description": about}


def number(about: str, **bounds: float) -> Schema:
    return {"type": "number", **bounds, "description": about}


def switch(about: str) -> Schema:
    return {"type": "boolean", "description": about}


def one_of(about: str, *options: str) -> Schema:
    return {"type": "string", "enum": list(options), "description": about}


def list_of(about: str, item: Schema, **bounds: int) -> Schema:
    return {"type": "array", "items": item, **bounds, "description": about}


def vector(about: str, length: int = 3) -> Schema:
    return list_of(about, {"type": "number"}, minItems=length, maxItems=length)


def either(about: str, *forms: Schema) -> Schema:
    return {"anyOf": list(forms), "description": about}


def named(about: str, value: Schema) -> Schema:
    """A mapping whose keys the user chooses."""
    return {"type": "object", "additionalProperties": value, "description": about}


def section(about: str, keys: dict[str, Schema], required: Sequence[str] = ()) -> Schema:
    """A mapping with fixed keys."""
    return {
        "type": "object",
        "description": about,
        "properties": keys,
        "required": list(required),
        "additionalProperties": False,
    }
