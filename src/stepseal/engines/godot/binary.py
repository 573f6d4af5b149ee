"""A binary resource, such as a .res, .material or .scn, as resource_format_binary.cpp writes it.

It has a table of names, one of the files that it uses, and one of its own objects. The last
object is the resource itself.
"""

import contextlib
import io
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from stepseal.engines.godot.variant import Unreadable
from stepseal.storage.files import FileFault

MAGIC = (b"RSRC", b"RSCC")  # plain, and compressed
MAX_BYTES = 256 << 20
_HAS_UIDS, _HAS_DOUBLES, _HAS_SCRIPT_CLASS = 2, 4, 8
_RESERVED_BYTES = 44
_ZSTD = 2
_UID_DIGITS = "abcdefghijklmnopqrstuvwxy012345678"
_INLINE = 1 << 31

# The types of values, by their numbers in a file.
_NIL, _BOOL, _INT, _INT64, _TEXTS, _NODE_PATH, _OBJECT = 1, 2, 3, 40, (5, 44), 22, 24
_DICTIONARY, _ARRAY, _BYTES, _TEXT_ARRAY = 26, 30, 31, 34
_REALS = {4: 1, 10: 2, 11: 4, 12: 3, 13: 4, 14: 4, 15: 6, 16: 9, 17: 12, 18: 6, 50: 4, 52: 16}
_SIZES = {20: 16, 23: 4, 41: 8, 42: 0, 43: 0, 45: 8, 46: 16, 47: 12, 51: 16}
_ITEM_REALS = {35: 3, 37: 2, 53: 4}
_ITEM_SIZES = {32: 4, 33: 4, 36: 16, 48: 8, 49: 8}
_NO_OBJECT, _OWN_OBJECT, _OTHER_FILE = 0, 2, 3


class BinaryResource(NamedTuple):
    uid: str | None
    uses: list[tuple[str, str | None]]  # each external resource's path and UID
    main: bytes  # the properties of the resource itself, without its subresources


class Raw(NamedTuple):
    """A value of numbers, such as a vector or a packed array, left as it is stored."""

    kind: int
    data: bytes


class Link(NamedTuple):
    """A value that is an object: its place in `Resource.kinds`, or else in `Resource.uses`."""

    is_own: bool
    place: int


def parse_binary(data: bytes, path: str) -> BinaryResource:
    resource = Resource(data, path)
    return BinaryResource(resource.uid, resource.uses, resource.last_object())


class Resource:
    """Reads the tables at once, and an object only when it is asked for. Nothing is run."""

    def __init__(self, data: bytes, path: str) -> None:
        self.path = path
        with self._reading():
            if data[:4] not in MAGIC:
                raise ValueError
            self._data = _unpacked(data, path) if data[:4] == MAGIC[1] else data
            self._stream = io.BytesIO(self._data)
            # The byte order, the size of a real, and three version numbers.
            self._stream.seek(20 if data[:4] == MAGIC[1] else 24)
            self._text()
            self._number(8)
            flags, uid = self._number(), self._number(8)
            self.uid = uid_text(uid) if flags & _HAS_UIDS else None
            self._real = 8 if flags & _HAS_DOUBLES else 4
            if flags & _HAS_SCRIPT_CLASS:
                self._text()
            self._take(_RESERVED_BYTES)
            self._names = [self._text() for _ in range(self._number())]
            self.uses: list[tuple[str, str | None]] = []
            for _ in range(self._number()):
                self._text()
                used = self._text()
                self.uses.append((used, uid_text(self._number(8)) if flags & _HAS_UIDS else None))
            self._offsets = [(self._text(), self._number(8))[1] for _ in range(self._number())]
            if not self._offsets or len(set(self._offsets)) < len(self._offsets):
                raise ValueError

    @property
    def kinds(self) -> list[str]:
        """The class of each of its objects."""
        with self._reading():
            return [(self._stream.seek(offset), self._text())[1] for offset in self._offsets]

    def last_object(self) -> bytes:
        return self._data[self._offsets[-1] :]

    def properties(self, place: int) -> dict[str, Any]:
        with self._reading():
            self._stream.seek(self._offsets[place])
            self._text()
            return {self._name(): self._value() for _ in range(self._number())}

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (struct.error, ValueError, LookupError, ArithmeticError, TypeError, RecursionError):
            raise Unreadable(f"{self.path} is not a whole Godot resource; restore it") from None

    def _take(self, size: int) -> bytes:
        data = self._stream.read(size)
        if len(data) != size:
            raise ValueError
        return data

    def _number(self, size: int = 4) -> int:
        return int.from_bytes(self._take(size), "little", signed=size == 8)

    def _text(self, size: int | None = None) -> str:
        return self._take(self._number() if size is None else size).rstrip(b"\0").decode()

    def _name(self) -> str:
        number = self._number()
        return self._text(number - _INLINE) if number & _INLINE else self._names[number]

    def _value(self) -> Any:
        kind = self._number()
        if kind in (_BOOL, _INT, _INT64):
            number = int.from_bytes(self._take(8 if kind == _INT64 else 4), "little", signed=True)
            return bool(number) if kind == _BOOL else number
        if kind in _TEXTS:
            return self._text()
        if kind in _REALS or kind in _SIZES:
            return Raw(kind, self._take(_SIZES.get(kind, _REALS.get(kind, 0) * self._real)))
        if kind == _NODE_PATH:
            names, subnames = self._number(2), self._number(2)
            return (names, subnames, *(self._name() for _ in range(names + (subnames & 0x7FFF))))
        return None if kind == _NIL else self._counted(kind, self._number())

    def _counted(self, kind: int, count: int) -> Any:
        if kind == _OBJECT:
            if count == _NO_OBJECT:
                return None
            return Link({_OWN_OBJECT: True, _OTHER_FILE: False}[count], self._number())
        if kind == _DICTIONARY:
            return {self._value(): self._value() for _ in range(count & ~_INLINE)}
        if kind == _ARRAY:
            return [self._value() for _ in range(count & ~_INLINE)]
        if kind == _TEXT_ARRAY:
            return [self._text() for _ in range(count)]
        if kind == _BYTES:
            return (self._take(count), self._take(-count % 4))[0]
        each = _ITEM_SIZES.get(kind) or _ITEM_REALS[kind] * self._real
        return Raw(kind, self._take(count * each))


def _unpacked(data: bytes, path: str) -> bytes:
    import zstandard

    mode, block, total = struct.unpack_from("<III", data, 4)
    if mode != _ZSTD:
        raise ValueError
    if total > MAX_BYTES:
        raise FileFault(f"{path} unpacks to over {MAX_BYTES >> 20} MiB, the limit; split it")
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


def uid_text(number: int) -> str | None:
    digits = ""
    while number > 0:
        number, digit = divmod(number, len(_UID_DIGITS))
        digits = _UID_DIGITS[digit] + digits
    return f"uid://{digits}" if digits else None
