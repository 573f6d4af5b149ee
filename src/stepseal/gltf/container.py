"""The two wrappings of a model: JSON text (.gltf) and the binary container (.glb)."""

import json
import struct
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from stepseal.errors import StepsealError
from stepseal.gltf import limits
from stepseal.gltf.foreign import conversion_hint, lfs_hint

__all__ = ["Container", "GltfError", "conversion_hint", "document_in", "parse"]

_JSON, _BIN = b"JSON", b"BIN\0"
_HEADER, _CHUNK_HEADER = struct.Struct("<4sII"), struct.Struct("<I4s")
_SMALLEST = _HEADER.size + _CHUNK_HEADER.size
_REMEMBERED_BYTES = 64 << 10, 4 << 20
_AGAIN = "export the model again"
_CUT_SHORT = "the file is cut short; copy or export it again"


class GltfError(StepsealError):
    """A model can't be read. `code` is the Khronos validator's name for the fault."""

    def __init__(self, message: str, code: str = "INVALID_GLTF") -> None:
        super().__init__(message)
        self.code = code


class Container(NamedTuple):
    document: dict[str, Any]
    binary: memoryview | None
    is_glb: bool


class Chunks(NamedTuple):
    """A file taken apart. `text` is None when the faults leave nothing to read."""

    text: bytes | None
    binary: memoryview | None
    is_glb: bool
    faults: list[GltfError]
    remarks: list[GltfError]  # worth a warning only


def parse(data: bytes, filename: str = "") -> Container:
    """Read a model by its content. The name only helps to explain a file that isn't one."""
    chunks = split(data, filename)
    return Container(parse_json(_text_of(chunks)), chunks.binary, chunks.is_glb)


def document_in(data: bytes, filename: str = "") -> dict[str, Any]:
    """The JSON alone. It is shared, since a build asks for it a dozen times: never edit it."""
    text = _text_of(split(data, filename))
    # Most are small and quickly parsed. The few with many clips are what is worth keeping.
    is_worth_keeping = _REMEMBERED_BYTES[0] < len(text) < _REMEMBERED_BYTES[1]
    return _remembered_json(text) if is_worth_keeping else parse_json(text)


@lru_cache(maxsize=6)
def _remembered_json(text: bytes) -> dict[str, Any]:
    return parse_json(text)


def _text_of(chunks: Chunks) -> bytes:
    if chunks.faults or chunks.text is None:
        raise chunks.faults[0]
    return chunks.text


def split(data: bytes | memoryview, filename: str = "") -> Chunks:
    head = bytes(data[:2048])
    if head.startswith(b"glTF"):
        return _split_glb(data)
    named_glb = filename.lower().endswith(".glb")
    cause = None if head[:1] == b"{" else _why_not_gltf(head, filename, named_glb)
    if cause is None:
        return Chunks(bytes(data), None, False, [], [])
    code = "GLB_UNEXPECTED_END_OF_HEADER" if len(data) < _HEADER.size else "GLB_INVALID_MAGIC"
    return _unreadable(cause, code if named_glb else "INVALID_JSON", named_glb)


def parse_json(text: bytes) -> dict[str, Any]:
    if excess := limits.json_excess(text):
        message = f"the JSON has more than {excess}, the limit; split the model"
        raise GltfError(message, limits.LIMIT_EXCEEDED)
    try:
        document = _decode(text)
    except RecursionError:
        raise too_deep_error() from None
    except ValueError as error:
        raise GltfError(_json_fault(text, error), "INVALID_JSON") from None
    if type(document) is not dict:
        raise GltfError(f"the JSON is not an object; {_AGAIN}", "TYPE_MISMATCH")
    return document


def too_deep_error() -> GltfError:
    return GltfError(
        f"the JSON nests deeper than {limits.JSON_DEPTH} levels, the limit; flatten its extras",
        limits.LIMIT_EXCEEDED,
    )


def _refuse_constant(name: str) -> float:
    raise ValueError(f"{name} is not a JSON number")


def _decode(text: bytes) -> Any:
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, UnicodeError):
        # This one is slower, but takes all that the Khronos validator does, and names the line.
        return json.JSONDecoder(parse_constant=_refuse_constant).decode(text.decode())


def _json_fault(text: bytes, error: ValueError) -> str:
    if text.startswith(b"\xef\xbb\xbf"):
        return "the JSON starts with a byte-order mark; save it as UTF-8 without one"
    if isinstance(error, UnicodeDecodeError) or b"\0" in text[:2]:
        return "the JSON is not UTF-8 text; save it as UTF-8"
    if not isinstance(error, json.JSONDecodeError):
        return f"the JSON is broken: {str(error).partition(';')[0]}; {_AGAIN}"
    if b"\n<<<<<<< " in text:
        return "the JSON holds git's conflict markers; finish the merge"
    if error.msg.startswith("Unterminated") or error.pos >= len(error.doc.rstrip()):
        return f"the JSON stops at line {error.lineno}: {_CUT_SHORT}"
    return f"the JSON is broken at line {error.lineno}, column {error.colno}; {_AGAIN}"


def _why_not_gltf(data: bytes, filename: str, named_glb: bool) -> str | None:
    """None for text that the JSON parser can explain better."""
    if not data:
        return "the file is empty; copy or export it again"
    if b"glTF".startswith(data):
        return _CUT_SHORT
    if hint := lfs_hint(data) or conversion_hint(filename, data):
        return hint
    if named_glb and data[:1024].lstrip()[:1] != b"{":
        return "the file doesn't start as a GLB does; export the model as glTF 2.0"
    if b"{" in data[:1024] or filename.lower().endswith(".gltf"):
        return None
    return "the file is neither a GLB nor glTF's JSON; export the model as glTF 2.0"


def _unreadable(cause: str, code: str, is_glb: bool = True) -> Chunks:
    return Chunks(None, None, is_glb, [GltfError(cause, code)], [])


def _split_glb(data: bytes | memoryview) -> Chunks:
    if len(data) < _HEADER.size:
        return _unreadable(_CUT_SHORT, "GLB_UNEXPECTED_END_OF_HEADER")
    _, version, length = _HEADER.unpack_from(data)
    if version != 2:
        cause = f"this is a GLB of version {version}; export the model as glTF 2.0"
        return _unreadable(cause, "GLB_INVALID_VERSION")
    return _GlbReader(data, length).read()


class _GlbReader:
    MOST_CHUNKS = 1000

    def __init__(self, data: bytes | memoryview, length: int) -> None:
        self.data, self.length = memoryview(data), length
        self.found: dict[bytes, memoryview] = {}
        self.faults: list[GltfError] = []
        self.remarks: list[GltfError] = []

    def read(self) -> Chunks:
        if self.length <= _HEADER.size:
            self._fault("GLB_LENGTH_TOO_SMALL", f"the GLB declares {self.length} bytes")
        if not self._read_chunks():
            return Chunks(None, None, True, self.faults, self.remarks)
        anything_to_parse = _JSON in self.found and len(self.data) > _SMALLEST
        text = bytes(self.found[_JSON]) if anything_to_parse else None
        return Chunks(text, self.found.get(_BIN), True, self.faults, self.remarks)

    def _read_chunks(self) -> bool:
        """False if the file ends inside a chunk."""
        offset, size = _HEADER.size, len(self.data)
        for number in range(self.MOST_CHUNKS):
            if offset in (size, self.length):
                self._check_end(offset)
                return True
            start = offset + _CHUNK_HEADER.size
            if start > size:
                self._cut_short("GLB_UNEXPECTED_END_OF_CHUNK_HEADER")
                return False
            length, kind = _CHUNK_HEADER.unpack_from(self.data, offset)
            offset = start + length
            self._check_chunk(number, kind, length, offset)
            if offset > size:
                self._cut_short("GLB_UNEXPECTED_END_OF_CHUNK_DATA")
                return False
            self.found.setdefault(kind, self.data[start:offset])
        self._fault(limits.LIMIT_EXCEEDED, f"the GLB has {self.MOST_CHUNKS:,} chunks or more")
        return False

    def _check_chunk(self, number: int, kind: bytes, length: int, end: int) -> None:
        if length % 4:
            self._fault("GLB_CHUNK_LENGTH_UNALIGNED", f"chunk {number} isn't padded to 4 bytes")
        if end > self.length:
            self._fault("GLB_CHUNK_TOO_BIG", f"chunk {number} runs past the GLB's declared end")
        if number == 0 and kind != _JSON:
            self._fault("GLB_UNEXPECTED_FIRST_CHUNK", "the first chunk is not the JSON")
        if kind == _JSON and not length:
            self._fault("GLB_EMPTY_CHUNK", "the JSON chunk is empty")
        if kind not in (_JSON, _BIN):
            self.remarks.append(GltfError(f"chunk {number} is skipped", "GLB_UNKNOWN_CHUNK_TYPE"))
        elif kind in self.found:
            self._fault("GLB_DUPLICATE_CHUNK", f"chunk {number} repeats an earlier kind")
        elif kind == _BIN and number > 1:
            self._fault("GLB_UNEXPECTED_BIN_CHUNK", "the binary chunk doesn't follow the JSON")

    def _check_end(self, offset: int) -> None:
        if offset < len(self.data):
            extra = f"{len(self.data) - offset:,} bytes follow the GLB's declared end"
            self.remarks.append(GltfError(extra, "GLB_EXTRA_DATA"))
        elif offset < self.length:
            self._cut_short("GLB_LENGTH_MISMATCH")
        elif offset > self.length:
            self._fault("GLB_LENGTH_MISMATCH", f"{offset:,} bytes are declared as {self.length:,}")

    def _cut_short(self, code: str) -> None:
        sizes = f"the GLB declares {self.length:,} bytes and has {len(self.data):,}"
        self.faults.append(GltfError(f"{sizes}: {_CUT_SHORT}", code))

    def _fault(self, code: str, cause: str) -> None:
        self.faults.append(GltfError(f"{cause}; {_AGAIN}", code))
