"""JSON from a harness or a receipt: read strictly, digested exactly, and compared by field."""

import json
import math
from collections.abc import Callable, Iterator
from typing import Any

from stepseal.storage.digests import digest_bytes
from stepseal.storage.text import decode_text

MAX_DEPTH = 64
_EXACT_INTEGERS = 2**53
_ABSENT = object()


def parse_object(data: bytes, depth: int = MAX_DEPTH) -> dict[str, Any]:
    """One JSON object. A ValueError completes the sentence "The file ..."."""
    if not data.strip():
        raise ValueError("is empty")
    try:
        value = json.loads(decode_text(data), object_pairs_hook=_without_repeats)
    except RecursionError:
        raise ValueError(f"nests more than {depth} deep") from None
    except ValueError as error:
        raise ValueError(f"is not valid JSON ({error})") from None
    if not isinstance(value, dict):
        raise ValueError(f"holds {_shown(value)}, not a JSON object")
    _check_numbers(value, (), depth)
    return value


def storable(value: Any, scrub: Callable[[str], str]) -> Any:
    """`value` with its text scrubbed, and 2.0 as 2, since languages print it either way."""
    if isinstance(value, dict):
        tidy = {storable(key, scrub): storable(item, scrub) for key, item in value.items()}
        if len(tidy) < len(value):
            raise ValueError("has two keys that name the same path")
        return tidy
    if isinstance(value, list):
        return [storable(item, scrub) for item in value]
    if isinstance(value, str):
        return scrub(value).encode("utf-8", "backslashreplace").decode()
    if isinstance(value, float) and value.is_integer() and abs(value) < _EXACT_INTEGERS:
        return value if repr(value) == "-0.0" else int(value)
    return value


def exact_bytes(value: Any) -> bytes:
    """Unlike RFC 8785, this form keeps every bit of a 64-bit hash and the sign of zero."""
    return json.dumps(value, sort_keys=True, separators=(",", ":")).encode()


def exact_digest(value: Any) -> str:
    return digest_bytes(exact_bytes(value))


def portable(value: Any) -> Any:
    """`value` as a receipt shows it: integers that not every JSON reader can hold become text."""
    if isinstance(value, dict):
        return {key: portable(item) for key, item in sorted(value.items())}
    if isinstance(value, list):
        return [portable(item) for item in value]
    return str(value) if isinstance(value, int) and abs(value) >= _EXACT_INTEGERS else value


def differences(
    one: Any, other: Any, path: tuple[str | int, ...] = ()
) -> Iterator[tuple[str, str, str]]:
    """Each field that differs, in order: its name, and the two values as short text."""
    if isinstance(one, dict) and isinstance(other, dict):
        for key in sorted(one.keys() | other.keys()):
            yield from differences(one.get(key, _ABSENT), other.get(key, _ABSENT), (*path, key))
    elif isinstance(one, list) and isinstance(other, list):
        for index in range(max(len(one), len(other))):
            pair = (side[index] if index < len(side) else _ABSENT for side in (one, other))
            yield from differences(next(pair), next(pair), (*path, index))
    elif type(one) is not type(other) or repr(one) != repr(other):
        yield _field(path), _shown(one), _shown(other)


def _field(path: tuple[str | int, ...]) -> str:
    parts = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)
    return "".join(parts).removeprefix(".")


def _shown(value: Any) -> str:
    text = "absent" if value is _ABSENT else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 80 else f"{text[:50]}...{text[-27:]}"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key {_shown(key)} appears twice")
        table[key] = value
    return table


def _check_numbers(value: Any, path: tuple[str | int, ...], depth: int) -> None:
    if len(path) > depth:
        raise ValueError(f"nests more than {depth} deep")
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"holds {_shown(value)} at {_field(path)}, which JSON does not allow")
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            _check_numbers(item, (*path, key), depth)
