"""Text files as people save them."""

import codecs
import io
import json
import sys

_JOINERS = "\u200c\u200d"  # unseen, but part of Persian and Indic names, and of emoji


def encoding_of(data: bytes) -> str:
    """UTF-8, -16 or -32, by the byte order mark or the zeros in the first letters."""
    return json.detect_encoding(data)


def encode_after(data: bytes, text: str) -> bytes:
    """`text` as bytes to append to `data`: in its encoding and byte order, with no second mark."""
    encoding = encoding_of(data).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if data.startswith(codecs.BOM_UTF16_LE) else "-be"
    return text.encode(encoding)


def decode_text(data: bytes) -> str:
    """Decode UTF-8, -16 or -32, with LF line ends. A ValueError says what to do otherwise."""
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is not UTF-8 text; save the file as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def one_line(text: str) -> str:
    """Users' text made safe for one terminal line: no line breaks and no escape codes."""
    if text.isprintable():
        return text
    return "".join(
        char
        if char.isprintable() or char in _JOINERS
        else " "
        if char.isspace()
        else ascii(char)[1:-1]
        for char in text
    )


def print_any_text() -> None:
    """Make a name that the console's encoding lacks print as an escape, and not crash."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
