"""Where a pack starts in an executable. Godot looks in the same places, in the same order."""

import contextlib
import struct
from collections.abc import Callable, Iterator

MAGIC = b"GDPC"
_ALIGNMENT = 8

ReadAt = Callable[[int, int], bytes]  # by offset and size; short or empty outside the file


def pack_start(read: ReadAt, size: int) -> int | None:
    return next((at for at in _places(read, size) if read(at, 4) == MAGIC), None)


def _places(read: ReadAt, size: int) -> Iterator[int]:
    yield 0
    # A signed program has its signature after the pack, so the section comes first.
    with contextlib.suppress(struct.error):
        for start in _elf_sections(read) if read(0, 4) == b"\x7fELF" else _pe_sections(read):
            yield from range(start, start + _ALIGNMENT)
    if size >= 12 and read(size - 4, 4) == MAGIC:
        yield size - 12 - int.from_bytes(read(size - 12, 8), "little")


def _elf_sections(read: ReadAt) -> Iterator[int]:
    is_wide = read(4, 1) == b"\2"
    header, section = ("<40xQ10xHHH", "<I20xQ") if is_wide else ("<32xI10xHHH", "<I12xI")
    table, each, count, names = struct.unpack_from(header, read(0, 64))
    _, names_at = struct.unpack_from(section, read(table + names * each, 32))
    for number in range(count):
        name, start = struct.unpack_from(section, read(table + number * each, 32))
        if read(names_at + name, 4) == b"pck\0":
            yield start


def _pe_sections(read: ReadAt) -> Iterator[int]:
    (header,) = struct.unpack("<I", read(0x3C, 4))
    magic, count, skipped = struct.unpack("<4s2xH12xH2x", read(header, 24))
    for number in range(count if magic == b"PE\0\0" else 0):
        name, start = struct.unpack("<8s12xI", read(header + 24 + skipped + 40 * number, 24))
        if name.startswith(b"pck\0"):
            yield start
