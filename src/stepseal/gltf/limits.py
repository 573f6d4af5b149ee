"""How much a model may hold. Each limit is far above real work, and is checked before it costs."""

import os
import stat

from stepseal.errors import StepsealError

FILE_BYTES = 2 << 30  # a model, a buffer or an image
JSON_DEPTH = 200
JSON_OBJECTS = 1_000_000
JSON_VALUES = 10_000_000
NODE_DEPTH = 10_000
UNPACKED_BYTES = 128 << 20  # one compressed view, or one accessor with no bytes behind it
UNBACKED_BYTES = 512 << 20  # all of those together
ACCESSOR_BYTES = 8 << 30  # all accessors together, however often they share the same bytes
INSTANCES = 1_000_000  # GPU instances, in the whole model
PARTS = 100_000  # primitives drawn, with each node and instance counted; only `build` minds
TRIANGLES = 20_000_000  # stored or drawn
IMAGE_SIDE = 16_384
IMAGE_PIXELS = 16_384 * 8_192
MODEL_PIXELS = 128 * 4096 * 4096  # all images together

LIMIT_EXCEEDED = "LIMIT_EXCEEDED"

_NOT_STRUCTURE = bytes(byte for byte in range(256) if byte not in b'[]{}"')
_ONE_BRACKET = bytes.maketrans(b"{}", b"[]")


def check_file_size(path: str | os.PathLike[str]) -> int:
    """The size of a file that is safe to read whole. A missing one raises OSError, as ever."""
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a device, pipe or socket"
        raise StepsealError(f"{os.fspath(path)} is {kind}; name an ordinary file")
    if status.st_size > FILE_BYTES:
        raise StepsealError(
            f"{os.fspath(path)} has {status.st_size:,} bytes, and the limit is {FILE_BYTES:,}; "
            "split the model or shrink its textures"
        )
    return status.st_size


def json_excess(text: bytes) -> str | None:
    """The limit that is passed. Judged from the punctuation, since parsing is what costs."""
    if len(text) > JSON_OBJECTS and text.count(b"{") > JSON_OBJECTS:
        return f"{JSON_OBJECTS:,} objects"
    if len(text) > JSON_VALUES and sum(map(text.count, (b",", b"[", b"{"))) > JSON_VALUES:
        return f"{JSON_VALUES:,} values"
    return None


def too_deep(text: bytes) -> bool:
    """Whether well-formed JSON nests past JSON_DEPTH."""
    if b"\\" in text:
        text = text.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = text.translate(_ONE_BRACKET, _NOT_STRUCTURE).replace(b'""', b"")
    brackets = b"".join(marks.split(b'"')[::2])
    for _ in range(JSON_DEPTH):
        brackets = brackets.replace(b"[]", b"")  # peels the innermost level
        if not brackets:
            return False
    return True
