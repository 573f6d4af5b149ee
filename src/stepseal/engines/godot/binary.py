"""The tables at the start of a binary resource, such as a .res, .material or .scn."""

import io
import struct
from typing import NamedTuple

from stepseal.engines.godot.variant import Unreadable

MAGIC = (b"RSRC", b"RSCC")  # plain, and compressed
MAX_BYTES = 256 << 20
_HAS_UIDS, _HAS_SCRIPT_CLASS = 2, 8
_RESERVED_BYTES = 44
_ZSTD = 2
_UID_DIGITS = "abcdefghijklmnopqrstuvwxy012345678"


class BinaryResource(NamedTuple):
    uid: str | None
    uses: list[tuple[str, str | None]]  # each external resource's path and UID
    main: bytes  # the properties of the resource itself, without its subresources


def parse_binary(data: bytes, path: str) -> BinaryResource:
    try:
        return _parse(io.BytesIO(_unpacked(data)) if data[:4] == MAGIC[1] else _after_magic(data))
    except (struct.error, ValueError, IndexError, OverflowError, ZeroDivisionError):
        raise Unreadable(f"{path} is not a whole Godot resource; restore it") from None


def _after_magic(data: bytes) -> io.BytesIO:
    stream = io.BytesIO(data)
    if stream.read(4) != MAGIC[0]:
        raise ValueError
    return stream


def _unpacked(data: bytes) -> bytes:
    import zstandard

    mode, block, total = struct.unpack_from("<III", data, 4)
    if mode != _ZSTD or total > MAX_BYTES:
        raise ValueError
    count = total // block + 1
    sizes = struct.unpack_from(f"<{count}I", data, 16)
    # The blocks are frames, one after another.
    frames = data[16 + 4 * count :][: sum(sizes)]
    try:
        return (
            zstandard.ZstdDecompressor().stream_reader(frames, read_across_frames=True).read(total)
        )
    except zstandard.ZstdError:
        raise ValueError from None


def _parse(stream: io.BytesIO) -> BinaryResource:
    def number(size: int = 4) -> int:
        return int(struct.unpack("<I" if size == 4 else "<q", stream.read(size))[0])

    def text() -> str:
        return stream.read(number()).rstrip(b"\0").decode()

    stream.read(20)  # byte order, the size of a real, and three version numbers
    text()
    number(8)
    flags, uid = number(), number(8)
    if flags & _HAS_SCRIPT_CLASS:
        text()
    stream.read(_RESERVED_BYTES)
    for _ in range(number()):
        text()
    uses = []
    for _ in range(number()):
        text()
        uses.append((text(), _uid_text(number(8)) if flags & _HAS_UIDS else None))
    offsets = [(text(), number(8))[1] for _ in range(number())]
    stream.seek(offsets[-1])
    return BinaryResource(_uid_text(uid) if flags & _HAS_UIDS else None, uses, stream.read())


def _uid_text(number: int) -> str | None:
    digits = ""
    while number > 0:
        number, digit = divmod(number, len(_UID_DIGITS))
        digits = _UID_DIGITS[digit] + digits
    return f"uid://{digits}" if digits else None
