"""SHA-256 of bytes, files and canonical JSON (RFC 8785)."""

import contextlib
import hashlib
import json
import os
from collections.abc import Mapping
from typing import Any

_CHUNK = 1 << 16  # small enough to stay in the CPU's cache, and to need no new pages
_sorted_json = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False, check_circular=False
).encode


def digest_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest_file(path: str | os.PathLike[str]) -> str:
    digest = hashlib.sha256()
    with open(path, "rb", buffering=0) as file:
        while chunk := file.read(_CHUNK):
            digest.update(chunk)
    return digest.hexdigest()


def digest_text(data: bytes) -> str:
    """Digest source text so that git's line-ending conversion doesn't change it."""
    return digest_bytes(data.replace(b"\r\n", b"\n"))


def canonical_json(value: Any) -> bytes:
    """Raises ValueError for NaN, infinities and integers beyond 53 bits."""
    # Python's own C code writes the same for most values, many times faster.
    with contextlib.suppress(ValueError, TypeError, RecursionError):
        plain = _with_plain_numbers(_sorted_json(value))
        if plain == value and (text := _sorted_json(plain)).isascii():
            return text.encode()
    import rfc8785

    return rfc8785.dumps(value)


def _plain_number(text: str) -> int | float:
    """Raises for one that RFC 8785 writes in another way than Python, or refuses."""
    whole = text.removesuffix(".0")
    if "e" in text or ("." not in whole and len(whole) > 15):
        raise ValueError(text)
    return float(text) if "." in whole else int(whole)


_with_plain_numbers = json.JSONDecoder(parse_float=_plain_number, parse_int=_plain_number).decode


def digest_json(value: Any) -> str:
    return digest_bytes(canonical_json(value))


def digest_table(table: Mapping[str, str]) -> str:
    """`digest_json` for a table of strings, several times faster."""
    text = _sorted_json(table)
    # Python and RFC 8785 order keys alike only below U+10000.
    return digest_bytes(text.encode()) if text.isascii() else digest_json(table)


def json_has_digest(value: Any, digest: str) -> bool:
    """Whether `digest_json(value) == digest`. False for a value that has no canonical form."""
    try:
        # The C encoder nearly always writes the canonical form, and a match proves that it did.
        return digest_bytes(_sorted_json(value).encode()) == digest or digest_json(value) == digest
    except (ValueError, RecursionError):
        return False
