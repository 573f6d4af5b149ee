"""What a request may hold. Anything else is refused in one line, before any work is done."""

import json
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from starlette.requests import Request

from stepseal.errors import UsageError
from stepseal.storage.digests import canonical_json
from stepseal.workbench.bench import View

Json = dict[str, Any]

_MOST_BYTES = 4 << 20
_TEXT, _FLAG = {"type": "string", "maxLength": 10_000}, {"type": "boolean"}
_DIGEST = {"type": "string", "pattern": "^[0-9a-f]{64}$", "maxLength": 64}


def _table(required: Json, **optional: Json) -> Json:
    return {
        "type": "object",
        "properties": required | optional,
        "required": list(required),
        "additionalProperties": False,
    }


def _number(least: float, most: float, kind: str = "number") -> Json:
    return {"type": kind, "minimum": least, "maximum": most}


_SPEC = _table(
    {"generator": _TEXT},
    format={"const": 1},
    schema={"type": ["integer", "null"]},
    base={"type": ["string", "null"]},
    values={"type": "object"},
    name=_TEXT,
    note=_TEXT,
    date=_TEXT,
)
_VIEW = _table(
    {},
    yaw=_number(-360, 360),
    pitch=_number(-89, 89),
    zoom=_number(0.1, 20),
    light={"enum": ["day", "night"]},
    figure=_FLAG,
    width=_number(16, 2400, "integer"),
    height=_number(16, 2400, "integer"),
)
_RANGE = {"anyOf": [{"const": "locked"}, {"type": "array"}]}
_SEEN = _table({"model": _TEXT, "subject": _DIGEST, "manifest": _DIGEST})

KIT = _table({"name": _TEXT})
DRAFT = _table({"spec": _SPEC}, view=_VIEW)
VIEW = _table({"draft": _DIGEST}, view=_VIEW)
VARIANTS = _table(
    {"spec": _SPEC, "count": _number(1, 200, "integer"), "percent": _number(0, 100)},
    seed={"type": "integer"},
    ranges={"type": "object", "additionalProperties": _RANGE},
    view=_VIEW,
)
SAVE = _table({"spec": _SPEC}, replace=_FLAG)
PRESETS = {"type": "object", "additionalProperties": _number(0, 100)}
PICTURE = _table(
    {
        "model": _TEXT,
        "subject": {"type": "string", "pattern": "^[0-9a-f]{12,64}$"},
        "kind": {"enum": ["sheet", "compare", "thumb"]},
    },
    manifest=_DIGEST,
)
REVIEW = _table(
    {"models": {"type": "array", "items": _SEEN, "minItems": 1}, "by": _TEXT}
    | {"step": {"enum": [13, 14, 19]}},
    note=_TEXT,
    agent=_FLAG,
    rejected=_FLAG,
)


def query(request: Request, schema: Json) -> Json:
    """A parameter that is a table is written as JSON."""
    tables = [name for name, rule in schema["properties"].items() if rule.get("type") == "object"]
    given = request.query_params.items()
    return _checked(
        {name: _parsed(text) if name in tables else text for name, text in given}, schema
    )


async def body(request: Request, schema: Json) -> Json:
    data = b""
    async for chunk in request.stream():
        data += chunk
        if len(data) > _MOST_BYTES:
            raise UsageError(f"the request is over {_MOST_BYTES} bytes; send less at a time")
    return _checked(_parsed(data), schema)


def view_of(asked: Json) -> View:
    view = View(**asked.get("view", {}))
    return view._replace(
        yaw=float(view.yaw), pitch=float(view.pitch), width=int(view.width), height=int(view.height)
    )


def _parsed(text: str | bytes) -> Any:
    try:
        value = json.loads(text)
        canonical_json(value)
    except (ValueError, RecursionError):
        raise UsageError("the request must be JSON, with finite numbers and valid text") from None
    return value


def _checked(value: Any, schema: Json) -> Json:
    if error := best_match(Draft202012Validator(schema).iter_errors(value)):
        place = ".".join(map(str, error.absolute_path)) or "the request"
        raise UsageError(f"{place}: {error.message[-200:]}")
    return value
