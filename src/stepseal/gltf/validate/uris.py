"""URIs: their syntax, and the bytes inside a `data:` one."""

import binascii
import re
from typing import NamedTuple

from stepseal.gltf.references import decode_uri

_DATA_HEADER = re.compile(r"([^;,/]*/[^;,/]*|)(?:;[^;,=]*=[^;,]*)*(;base64)?,")
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*")
_BEFORE_COLON = re.compile(r"([^/\\?#:]*):")
_AUTHORITY = re.compile(r"(?:[^/?#:]*:)?//(?:[^/?#]*@)?([^/?#]*)")
_HOST_AND_PORT = re.compile(r"(\[[0-9A-Fa-f:.]*:[0-9A-Fa-f:.]*\]|[^\[\]:]*)(:[0-9]*)?")
_URL_SAFE = str.maketrans("-_", "+/")


class Inline(NamedTuple):
    media_type: str
    data: bytes


def read_data_uri(uri: str) -> Inline:
    """A ValueError says what is wrong."""
    header = _DATA_HEADER.match(uri, len("data:"))
    if header is None:
        raise ValueError("expected data:TYPE;base64,DATA")
    media_type, payload = decode_uri(header[1]).lower() or "text/plain", uri[header.end() :]
    if header[2]:
        return Inline(media_type, _base64(payload))
    from urllib.parse import unquote_to_bytes

    return Inline(media_type, unquote_to_bytes(payload.encode(errors="replace")))


def _base64(payload: str) -> bytes:
    payload = decode_uri(payload)
    if "-" in payload or "_" in payload:
        payload = payload.translate(_URL_SAFE)
    if "=" not in payload[-2:]:
        payload += "=" * (-len(payload) % 4)
    try:
        data = binascii.a2b_base64(payload, strict_mode=True)
    except ValueError:
        raise ValueError("its base64 is broken") from None
    # Writing the last group again shows stray padding and stray bits alike.
    tail = binascii.b2a_base64(data[-(len(data) % 3 or 3) :], newline=False).decode()
    if payload[-4:] != tail or len(payload) % 4:
        raise ValueError("its base64 ends wrongly")
    return data


def syntax_fault(uri: str) -> str | None:
    if (scheme := _BEFORE_COLON.match(uri)) and not _SCHEME.fullmatch(scheme[1]):
        return "a colon in a file's name must be written %3A"
    if (authority := _AUTHORITY.match(uri)) and not _HOST_AND_PORT.fullmatch(authority[1]):
        return "its host or port is malformed"
    return None
