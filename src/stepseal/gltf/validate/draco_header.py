"""The counts that a Draco stream claims, read without decoding it (bitstream 2.2 and later)."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

_OLDEST = (2, 2)
_POINT_CLOUD, _SEQUENTIAL, _HAS_METADATA = 0, 0, 0x80

Stream = Iterator[int]


class Claim(NamedTuple):
    faces: int
    vertices: int  # at least this many: seams add more


def draco_claim(data: memoryview) -> Claim | None:
    """None if the header makes no sense."""
    if data[:5] != b"DRACO":
        return None
    stream = iter(data[5:])
    try:
        major, minor, geometry, method, _, flags = islice(stream, 6)
        if (major, minor) < _OLDEST:
            return None
        if flags & _HAS_METADATA:
            _skip_all_metadata(stream)
        if geometry == _POINT_CLOUD:
            return Claim(0, int.from_bytes(bytes(islice(stream, 4)), "little"))
        if method == _SEQUENTIAL:
            return Claim(faces=_varint(stream), vertices=_varint(stream))
        next(stream)  # the order in which Edgebreaker walks the mesh
        return Claim(vertices=_varint(stream), faces=_varint(stream))
    except (StopIteration, ValueError):
        return None


def _varint(stream: Stream) -> int:
    value = 0
    for shift in range(0, 35, 7):
        byte = next(stream)
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value
    raise ValueError("a number of more than 32 bits")


def _skip(stream: Stream, count: int) -> None:
    for _ in range(count):
        next(stream)


def _skip_all_metadata(stream: Stream) -> None:
    for _ in range(_varint(stream)):
        _varint(stream)  # the attribute that it is about
        _skip_metadata(stream)
    _skip_metadata(stream)


def _skip_metadata(stream: Stream) -> None:
    """A table of named values, then named tables within it."""
    tables = 1
    while tables:
        for _ in range(_varint(stream)):
            _skip(stream, next(stream))
            _skip(stream, _varint(stream))
        tables += _varint(stream) - 1
        if tables:
            _skip(stream, next(stream))
