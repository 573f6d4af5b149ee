"""SHA-256 of bytes, files and canonical JSON (RFC 8785)."""

import contextlib
import hashlib
import os
import re
from collections.abc import Mapping
from typing import Any

import msgspec

_CHUNK = 1 << 16  # small enough to stay in the CPU's cache, and to need no new pages
# For most values this is what RFC 8785 asks for, many times faster. It writes NaN as null.
_sorted_json = msgspec.json.Encoder(order="sorted").encode
_NOT_JSON = (msgspec.MsgspecError, ValueError, TypeError, OverflowError, RecursionError)
_LONG_INTEGER = re.compile(rb"[:,\[]-?\d{16}")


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
    with contextlib.suppress(*_NOT_JSON):
        plain = _with_plain_floats(_sorted_json(value))
        text = _sorted_json(plain)
        if plain == value and text.isascii() and not _LONG_INTEGER.search(b":" + text):
            return text
    import rfc8785

    return rfc8785.dumps(value)


def _plain_float(text: str) -> int | float:
    """Raises for one that RFC 8785 may write in another way."""
    if "e" in text:
        raise ValueError(text)
    return int(text[:-2]) if text.endswith(".0") else float(text)


_with_plain_floats = msgspec.json.Decoder(float_hook=_plain_float).decode


def digest_json(value: Any) -> str:
    return digest_bytes(canonical_json(value))


def digest_table(table: Mapping[str, Any]) -> str:
    """`digest_json` for a table with no floats or huge integers, several times faster."""
    text = _sorted_json(table)
    # Python and RFC 8785 order keys alike only below U+10000.
    return digest_bytes(text) if text.isascii() else digest_json(table)


def json_has_digest(value: Any, digest: str) -> bool:
    """Whether `digest_json(value) == digest`. False for a value that has no canonical form."""
    try:
        # A match proves that this is the canonical form, unless a null stands for NaN.
        text = _sorted_json(value)
        if hashlib.sha256(text).hexdigest() == digest:
            return b"null" not in text or msgspec.json.decode(text) == value
        return digest_json(value) == digest
    except _NOT_JSON:
        return False
