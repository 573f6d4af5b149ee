"""Reads the spec of a generated model."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from stepseal.errors import StepsealError
from stepseal.project.schemas.spec import SPEC
from stepseal.storage.digests import digest_json
from stepseal.storage.text import decode_text

_SHAPING = ("format", "generator", "schema", "base", "values")


def read_spec(root: Path, spec_path: str) -> dict[str, Any]:
    try:
        data = (root / spec_path).read_bytes()
    except FileNotFoundError:
        raise StepsealError(
            f"{spec_path} is missing; write the spec, or correct its path in pipeline.yaml"
        ) from None
    except OSError as error:
        raise StepsealError(f"{spec_path} can't be read: {error.strerror}") from None
    return parse_spec(data, spec_path)


def parse_spec(data: bytes, filename: str) -> dict[str, Any]:
    """The validated spec with every key present. `schema` and `base` are None when not given."""
    try:
        text = decode_text(data)
    except ValueError as error:
        raise StepsealError(f"{filename}: {error}") from None
    spec = _read_if_plainly_right(text) or _read_naming_faults(text, filename)
    defaults = {"schema": None, "name": "", "note": "", "date": "", "base": None, "values": {}}
    return defaults | spec


def stored_spec(spec: Mapping[str, Any]) -> dict[str, Any]:
    """A spec as it is written to a file: keys in their usual order, without the unset ones."""
    return {key: spec[key] for key in SPEC["properties"] if spec.get(key) not in (None, "")}


def digest_spec(spec: Mapping[str, Any], filename: str) -> str:
    try:
        return digest_json({key: spec.get(key) for key in _SHAPING})
    except (ValueError, RecursionError):
        raise StepsealError(
            f"{filename}: holds NaN, an infinity, an integer beyond 53 bits or a broken "
            "character; give plain values"
        ) from None


def _read_naming_faults(text: str, filename: str) -> dict[str, Any]:
    from stepseal.project.typed_yaml import read_typed

    try:
        return dict(read_typed(text, SPEC, filename))
    except StepsealError as error:
        # A bad spec fails its own model, and is no wrong call.
        raise StepsealError(str(error)) from None


def _read_if_plainly_right(text: str) -> dict[str, Any] | None:
    """Many times faster than the reader that knows line numbers, which gets all the rest."""
    try:
        spec = json.loads(text, object_pairs_hook=_unrepeated, parse_constant=_refuse)
    except (ValueError, RecursionError):
        return None
    if not isinstance(spec, dict) or spec.get("format") != 1 or "generator" not in spec:
        return None
    return spec if all(_fits(key, value) for key, value in spec.items()) else None


def _fits(key: str, value: Any) -> bool:
    rule = SPEC["properties"].get(key)
    if rule is None:
        return False
    if rule["type"] == "string":
        return isinstance(value, str) and len(value.strip()) >= rule.get("minLength", 0)
    if rule["type"] == "integer":
        return type(value) is int and value >= 1
    return isinstance(value, dict)


def _unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) != len(pairs):
        raise ValueError("a repeated key")
    return table


def _refuse(constant: str) -> None:
    raise ValueError(constant)
