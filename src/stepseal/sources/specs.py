"""Reads the spec of a generated model."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import field

from stepseal.errors import StepsealError
from stepseal.policy.json_schema import misfit, schema_of
from stepseal.policy.keys import Key, PositiveInt, Section, Text, fields_of
from stepseal.storage.digests import digest_json
from stepseal.storage.text import decode_text

_SHAPING = ("format", "generator", "schema", "base", "values")


class Spec(Section, frozen=True, kw_only=True):
    """A generated model's spec."""

    editor_schema: Annotated[str, Key("For editors; it shapes nothing.")] = field(
        default="", name="$schema"
    )
    format: Annotated[Literal[1], Key("The version of this format.")]
    generator: Annotated[Text, Key("The kit's file name, without .py.")]
    schema: Annotated[
        PositiveInt | None, Key("The kit's SCHEMA_VERSION that the values were chosen for.")
    ] = None
    name: Annotated[str, Key("A name for people; it shapes nothing.")] = ""
    note: Annotated[str, Key("A note for people; it shapes nothing.")] = ""
    date: Annotated[str, Key("When it was saved; it shapes nothing.")] = ""
    base: Annotated[
        Text | None, Key("The kit's base that gives all other values; its first by default.")
    ] = None
    values: Annotated[dict[str, Any], Key("Knob keys, such as size.0, and their values.")] = field(
        default_factory=dict
    )


_UNSET = {
    name: key.default
    for name, key in fields_of(Spec).items()
    if not key.required and name != "$schema"
}


def read_spec(root: Path, spec_path: str) -> dict[str, Any]:
    return parse_spec(read_spec_bytes(root, spec_path), spec_path)


def read_spec_bytes(root: Path, spec_path: str) -> bytes:
    try:
        return (root / spec_path).read_bytes()
    except FileNotFoundError:
        raise StepsealError(
            f"{spec_path} is missing; write the spec, or correct its path in pipeline.yaml"
        ) from None
    except OSError as error:
        raise StepsealError(f"{spec_path} can't be read: {error.strerror}") from None


def parse_spec(data: bytes, filename: str) -> dict[str, Any]:
    """The validated spec with every key present. `schema` and `base` are None when not given."""
    try:
        text = decode_text(data)
    except ValueError as error:
        raise StepsealError(f"{filename}: {error}") from None
    spec = _read_if_plainly_right(text) or _read_naming_faults(text, filename)
    return {**_UNSET, "values": {}, **spec}


def place_in_spec(text: str, filename: str, place: str) -> str:
    """`file:line` of a key such as values.size.0, be it written whole or nested; else the file."""
    from stepseal.policy.yaml_tree import Node, read_tree

    def lines(node: Node | None, prefix: str) -> Iterator[tuple[str, int]]:
        children = []
        if node and isinstance(node.value, tuple):
            children = [(key.value, key.line, value) for key, value in node.value]
        elif node and isinstance(node.value, list):
            children = [(number, item.line, item) for number, item in enumerate(node.value)]
        for name, line, child in children:
            yield f"{prefix}{name}", line
            yield from lines(child, f"{prefix}{name}.")

    try:
        line = dict(lines(read_tree(text, filename), "")).get(place)
    except StepsealError:
        line = None
    return f"{filename}:{line}" if line else filename


def stored_spec(spec: Mapping[str, Any]) -> dict[str, Any]:
    """A spec as it is written to a file: keys in their usual order, without the unset ones."""
    return {key: spec[key] for key in fields_of(Spec) if spec.get(key) not in (None, "")}


def digest_spec(spec: Mapping[str, Any], filename: str) -> str:
    try:
        return digest_json({key: spec.get(key) for key in _SHAPING})
    except (ValueError, RecursionError):
        raise StepsealError(
            f"{filename}: holds NaN, an infinity, an integer beyond 53 bits or a broken "
            "character; give plain values"
        ) from None


def _read_naming_faults(text: str, filename: str) -> dict[str, Any]:
    from stepseal.policy.typed_yaml import read_typed

    try:
        return dict(read_typed(text, schema_of(Spec), filename))
    except StepsealError as error:
        # A bad spec fails its own model, and is no wrong call.
        raise StepsealError(_syntax_fault(text, filename) or str(error)) from None


def _syntax_fault(text: str, filename: str) -> str | None:
    """In JSON's words: the reader that knows line numbers would give advice about YAML."""
    try:
        json.loads(text if text.strip() else "{}")
    except json.JSONDecodeError as error:
        is_comment = text[error.pos :].startswith(("//", "/*", "#"))
        fix = 'put comments in "note"' if is_comment else "check the commas, quotes and brackets"
        return f"{filename}:{error.lineno}: is not JSON ({error.msg.removesuffix(' at')}); {fix}"
    except (ValueError, RecursionError):
        pass
    return None


def _read_if_plainly_right(text: str) -> dict[str, Any] | None:
    """Many times faster than the reader that knows line numbers, which gets all the rest."""
    try:
        spec = json.loads(text, object_pairs_hook=_unrepeated, parse_constant=_refuse)
    except (ValueError, RecursionError):
        return None
    if not isinstance(spec, dict):
        return None
    spec = {key: value for key, value in spec.items() if value is not None or key not in _UNSET}
    if misfit(spec, Spec) or spec["generator"].isspace() or spec.get("base", "").isspace():
        return None
    return spec


def _unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) != len(pairs):
        raise ValueError("a repeated key")
    return table


def _refuse(constant: str) -> None:
    raise ValueError(constant)
