"""Digests that are the same in a clone with CRLF line ends."""

import hashlib
import os
from collections.abc import Iterable, Iterator

_CHUNK = 1 << 20
_UNPRINTABLE = bytes(sorted({*range(32), 127} - set(b"\b\t\n\f\r\x1a\x1b")))


def portable_digest(chunks: Iterable[bytes]) -> str:
    """SHA-256, with CRLF read as LF in just those files that git's autocrlf would convert."""
    exact, as_text = hashlib.sha256(), hashlib.sha256()
    binary, printable, unprintable = False, 0, 0
    for chunk in chunks:
        exact.update(chunk)
        if binary:
            continue
        text = chunk.replace(b"\r\n", b"\n")
        binary = b"\0" in text or b"\r" in text
        as_text.update(text)
        plain = len(text.translate(None, _UNPRINTABLE))
        printable += plain - text.count(b"\n")
        unprintable += len(text) - plain
    return (exact if binary or printable >> 7 < unprintable else as_text).hexdigest()


def chunks_of(path: str | os.PathLike[str]) -> Iterator[bytes]:
    """No chunk ends in the middle of a CRLF."""
    with open(path, "rb") as file:
        while chunk := file.read(_CHUNK):
            yield chunk + file.read(1) if chunk.endswith(b"\r") else chunk
