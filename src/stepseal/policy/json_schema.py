"""The JSON Schema of a type, and the check of parsed JSON against a type."""

from functools import cache
from types import NoneType
from typing import Any, Literal, get_args, get_origin

import msgspec

from stepseal.policy.keys import Field, Key, fields_of, has_fields, is_struct, members, unwrap

Schema = dict[str, Any]

_NAMES = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    NoneType: "null",
    dict: "object",
    list: "array",
    tuple: "array",
}
_KEYWORDS = {
    "ge": "minimum",
    "gt": "exclusiveMinimum",
    "le": "maximum",
    "lt": "exclusiveMaximum",
    "pattern": "pattern",
    "description": "description",
}
_LENGTHS = {"string": "Length", "array": "Items", "object": "Properties"}


def misfit(value: Any, kind: Any) -> str | None:
    """Why parsed JSON is not a `kind`, and where; None if it is one."""
    try:
        msgspec.convert(value, kind)
    except (msgspec.ValidationError, UnicodeEncodeError) as error:  # JSON allows lone surrogates
        return str(error)
    return None


def schema_of(kind: Any) -> Schema:
    """A schema with no $ref, which is what typed_yaml.py reads by. Don't change the result.

    A class's docstring describes it. A TypedDict allows other keys unless it is `closed`.
    """
    kind, notes = unwrap(kind)
    return _annotated(_any_of([_bare(each) for each in members(kind)]), notes)


def _any_of(forms: list[Schema]) -> Schema:
    return forms[0] if len(forms) == 1 else {"anyOf": forms}


def _bare(kind: Any) -> Schema:
    origin, arguments = get_origin(kind), get_args(kind)
    if has_fields(kind):
        return _object(kind)
    if kind in (Any, object):
        return {}
    if kind in _NAMES:
        return {"type": _NAMES[kind]}
    if origin is Literal:
        allowed = {"enum": list(arguments)} if arguments[1:] else {"const": arguments[0]}
        return {"type": _NAMES[type(arguments[0])], **allowed}
    if origin is dict:
        values = schema_of(arguments[1])
        return {"type": "object"} | ({"additionalProperties": values} if values else {})
    if origin is list or (origin is tuple and arguments[-1] is ...):
        return {"type": "array", "items": schema_of(arguments[0])}
    if origin is tuple and len(set(arguments)) == 1:
        length = dict.fromkeys(("minItems", "maxItems"), len(arguments))
        return {"type": "array", "items": schema_of(arguments[0]), **length}
    if unwrap(kind)[1]:
        return schema_of(kind)
    raise TypeError(f"no JSON Schema is known for {kind}")


def _annotated(schema: Schema, notes: tuple[Any, ...]) -> Schema:
    schema = dict(schema)
    for note in notes:
        if isinstance(note, Key):
            if note.shorthand:
                schema = {"anyOf": [schema_of(note.shorthand.type), schema]}
            if note.help:
                schema["description"] = note.help
        elif isinstance(note, msgspec.Meta):
            given = {word: getattr(note, name) for name, word in _KEYWORDS.items()}
            if unit := _LENGTHS.get(schema.get("type", "")):
                given |= {f"min{unit}": note.min_length, f"max{unit}": note.max_length}
            schema |= {word: value for word, value in given.items() if value is not None}
            schema |= note.extra_json_schema or {}
    return schema


@cache
def _object(kind: Any) -> Schema:
    fields = fields_of(kind)
    schema: Schema = {"type": "object"}
    if kind.__doc__:
        schema["description"] = " ".join(kind.__doc__.split())
    schema["properties"] = {name: _property(kind, field) for name, field in fields.items()}
    schema["required"] = [name for name, field in fields.items() if field.required]
    if is_struct(kind):
        is_closed = kind.__struct_config__.forbid_unknown_fields
    else:
        is_closed = getattr(kind, "__closed__", False)
    return schema | ({"additionalProperties": False} if is_closed else {})


def _property(owner: Any, field: Field) -> Schema:
    kind, notes = unwrap(field.type)
    # In a Struct, None as the default stands for a key that is left out.
    unset = NoneType if is_struct(owner) and field.default is None and not field.required else ...
    schema = _annotated(_any_of([_bare(k) for k in members(kind) if k is not unset]), notes)
    default = list(field.default) if isinstance(field.default, tuple) else field.default
    if default and not field.required and not isinstance(default, msgspec.Struct):
        shown = ", ".join(map(str, default)) if isinstance(default, list) else default
        about = f"{schema.get('description', '')} By default {shown}.".lstrip()
        schema |= {"description": about, "default": default}
    return schema
