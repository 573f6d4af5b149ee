"""An image's format and size, from its header alone."""

import struct
from typing import NamedTuple

PNG, JPEG, WEBP, KTX2 = "image/png", "image/jpeg", "image/webp", "image/ktx2"

_SHORTEST = 14
_PNG_CHUNK_LENGTHS = {b"IHDR": 13, b"cHRM": 32, b"sRGB": 1, b"pHYs": 9, b"gAMA": 4}
_SRGB_GAMMA = 45455
_SRGB_PRIMARIES = (31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000)
_JPEG_FRAMES = {*range(0xC0, 0xD0), 0xDE} - {0xC4, 0xC8, 0xCC}
_JPEG_BARE_MARKERS = {0x01, *range(0xD0, 0xDA), 0xFF}


class Header(NamedTuple):
    width: int
    height: int
    unusual: bool = False  # its own colour space, oblong pixels or animation: glTF ignores them


def media_type_of(data: bytes | memoryview) -> str | None:
    head = bytes(data[:_SHORTEST])
    if len(head) < _SHORTEST:
        return None
    if head.startswith(b"RIFF") and head.endswith(b"WEBPVP"):
        return WEBP
    marks = {b"\x89PNG\r\n\x1a\n": PNG, b"\xff\xd8\xff": JPEG, b"\xabKTX 20\xbb\r\n\x1a\n": KTX2}
    return next((kind for mark, kind in marks.items() if head.startswith(mark)), None)


def read_header(media_type: str, data: bytes | memoryview) -> Header:
    """Raises EOFError if the data ends too soon, and ValueError if it makes no sense."""
    try:
        return {PNG: _png, JPEG: _jpeg, WEBP: _webp, KTX2: _ktx2}[media_type](memoryview(data))
    except (struct.error, IndexError):
        raise EOFError from None


def _png(data: memoryview) -> Header:
    offset, starts = 8, dict[bytes, int]()
    while True:
        length, kind = struct.unpack_from(">I4s", data, offset)
        if _PNG_CHUNK_LENGTHS.get(kind, length) != length:
            raise ValueError(f"the PNG's {kind.decode()} chunk has the wrong length")
        if kind == b"IDAT":
            break
        if kind in _PNG_CHUNK_LENGTHS or kind == b"iCCP":
            starts[kind] = offset + 8
        offset += length + 12
    if b"IHDR" not in starts:
        raise ValueError("the PNG has no IHDR chunk")
    width, height = struct.unpack_from(">II", data, starts[b"IHDR"])
    return Header(width, height, _unusual_png(data, starts))


def _unusual_png(data: memoryview, starts: dict[bytes, int]) -> bool:
    def numbers(kind: bytes, usual: tuple[int, ...]) -> tuple[int, ...]:
        return (
            struct.unpack_from(f">{len(usual)}I", data, starts[kind]) if kind in starts else usual
        )

    own_colours = b"sRGB" not in starts and (
        b"iCCP" in starts
        or numbers(b"gAMA", (_SRGB_GAMMA,)) != (_SRGB_GAMMA,)
        or numbers(b"cHRM", _SRGB_PRIMARIES) != _SRGB_PRIMARIES
    )
    return own_colours or len(set(numbers(b"pHYs", (1, 1)))) > 1


def _jpeg(data: memoryview) -> Header:
    offset = 0
    while True:
        marker = data[offset]
        offset += 1
        if marker in _JPEG_BARE_MARKERS:
            continue
        (length,) = struct.unpack_from(">H", data, offset)
        if length < 2:
            raise ValueError("a segment of the JPEG has an impossible length")
        if marker in _JPEG_FRAMES:
            break
        offset += length
    if offset + length > len(data):
        raise EOFError
    if length < 8:
        raise ValueError("the JPEG's frame header is too short")
    height, width, channels = struct.unpack_from(">HHB", data, offset + 3)
    if channels not in (1, 3):
        raise ValueError(f"the JPEG has {channels} channels; save it as RGB, not CMYK")
    return Header(width, height)


def _webp(data: memoryview) -> Header:
    kind, body = struct.unpack_from("4s4x10s", data, 12)
    if kind == b"VP8 ":
        width, height = struct.unpack_from("<HH", body, 6)
        return Header(width & 0x3FFF, height & 0x3FFF)
    if kind == b"VP8L":
        bits = int.from_bytes(body[1:5], "little")
        return Header((bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1)
    if kind == b"VP8X":
        width, height = (int.from_bytes(body[at : at + 3], "little") + 1 for at in (4, 7))
        return Header(width, height, unusual=bool(body[0] & 0x22))  # animation or a profile
    raise ValueError("the WebP is of no known kind")


def _ktx2(data: memoryview) -> Header:
    return Header(*struct.unpack_from("<II", data, 20))
