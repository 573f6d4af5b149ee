"""Opens what Godot 4 exports: a .pck, a .zip, or a pack inside an executable or an archive.

No size that a pack claims is believed until it has been held against the size of the file.
"""

import contextlib
import hashlib
import lzma
import os
import shutil
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from stepseal.engines.godot.embedded import pack_start
from stepseal.engines.godot.game import RES
from stepseal.errors import StepsealError
from stepseal.storage.paths import is_plain_relative

SETTINGS = "project.binary"
MAX_FILE = 512 << 20  # of one that has to be held in memory
_MAX_FILES = 1_000_000
_MAX_NAME = 4096
_MAX_UNZIPPED = 200  # times the archive's own size, beyond the first MAX_FILE
_FORMATS = (2, 3)  # Godot 4.0 to 4.4, and later
_ENCRYPTED, _RELATIVE = 1, 2
_CHUNK = 1 << 20
_ANDROID = "assets/"
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, NotImplementedError, EOFError)


class BadPack(StepsealError):
    """It is encrypted, damaged or of an unknown kind, so nothing can be said of what it holds."""


class NoPack(BadPack):
    """The file is something else."""


class Pack(NamedTuple):
    """Paths are from res://."""

    name: str
    sizes: dict[str, int]
    first_bytes: Callable[[str, int], bytes]
    engine: str | None = None  # such as 4.6.3; a .zip doesn't say

    def read(self, path: str) -> bytes:
        if (size := self.sizes[path]) > MAX_FILE:
            raise BadPack(
                f"{self.name} holds {path}, of {size:,} bytes, over the limit of {MAX_FILE:,}; "
                "split that file"
            )
        return self.first_bytes(path, size)


@contextlib.contextmanager
def open_pack(path: Path, name: str) -> Iterator[Pack]:
    """Every file in it has been held against its checksum. `name` is for messages."""
    if not path.is_file():
        raise NoPack(f"{name} is not a file; give a .pck, a .zip or a game with its pack inside")
    with contextlib.ExitStack() as stack:
        try:
            pack = _open(stack.enter_context(path.open("rb")), name, stack, may_unzip=True)
        except (struct.error, ValueError, OverflowError, *_ZIP_FAULTS):
            raise _damaged(name, "it is cut short, or its table of files is broken") from None
        yield pack


def _open(file: IO[bytes], name: str, stack: contextlib.ExitStack, *, may_unzip: bool) -> Pack:
    size = file.seek(0, os.SEEK_END)

    def read(at: int, count: int) -> bytes:
        return (file.seek(at), file.read(count))[1] if 0 <= at < size else b""

    if may_unzip and read(0, 2) == b"PK":
        return _zip(stack.enter_context(zipfile.ZipFile(file)), name, size, stack)
    if (start := pack_start(read, size)) is None:
        raise NoPack(f"{name} holds no Godot pack; give the game's .pck or .zip")
    return _pck(read, name, start, size)


def _pck(read: Callable[[int, int], bytes], name: str, start: int, size: int) -> Pack:
    version, major, minor, patch, flags = struct.unpack("<5I", read(start + 4, 20))
    if version not in _FORMATS or major != 4 or flags > _ENCRYPTED | _RELATIVE:
        raise BadPack(
            f"{name} is a pack of an unknown kind (format {version}, flags {flags}, "
            f"Godot {major}.{minor}); export it with Godot 4, or upgrade stepseal"
        )
    if flags & _ENCRYPTED:
        raise _encrypted(name)
    base, table = struct.unpack("<2Q", read(start + 24, 16))
    base += start if version > 2 or flags & _RELATIVE else 0
    at = start + (table if version > 2 else 96)
    (count,) = struct.unpack("<I", read(at, 4))
    if count > min(_MAX_FILES, (size - at) // 40):
        raise _damaged(name, f"it claims {count:,} files")
    at += 4
    sizes: dict[str, int] = {}
    seen: dict[str, object] = {}
    places, checksums = {}, {}
    for _ in range(count):
        (length,) = struct.unpack("<I", read(at, 4))
        if length > _MAX_NAME:
            raise _damaged(name, f"it claims a name of {length:,} bytes")
        entry = struct.unpack(f"<{length}s2Q16sI", read(at + 4, length + 36))
        at += length + 40
        stored, offset, claimed, checksum, kind = entry
        path = _new_path(stored.rstrip(b"\0").decode(), (claimed, checksum), seen, name)
        if kind & _ENCRYPTED:
            raise _encrypted(name)
        if kind:
            raise BadPack(f"{name} is a patch, which says nothing by itself; give a whole export")
        if base + offset + claimed > size:
            raise _damaged(name, f"{path} ends past the end of the file")
        sizes[path], places[path], checksums[path] = claimed, base + offset, checksum
    if sum(sizes.values()) > size:
        raise _damaged(name, "its files claim more bytes than it has")
    for path, place in places.items():
        digest, end = hashlib.md5(usedforsecurity=False), place + sizes[path]
        for chunk in range(place, end, _CHUNK):
            digest.update(read(chunk, min(_CHUNK, end - chunk)))
        if digest.digest() != checksums[path]:
            raise _damaged(name, f"{path} doesn't match its checksum")
    return Pack(
        name,
        sizes,
        lambda path, most: read(places[path], min(most, sizes[path])),
        f"{major}.{minor}.{patch}",
    )


def _zip(archive: zipfile.ZipFile, name: str, size: int, stack: contextlib.ExitStack) -> Pack:
    members = [each for each in archive.infolist() if not each.is_dir()]
    if any(each.flag_bits & 1 for each in members):
        raise _encrypted(name)
    claimed = sum(each.file_size for each in members)
    if len(members) > _MAX_FILES or claimed > MAX_FILE + _MAX_UNZIPPED * size:
        raise _damaged(name, f"it claims {claimed:,} bytes in {len(members):,} files")
    # Python unpacks the other methods with no bound, and Godot writes none of them.
    if any(each.compress_type > zipfile.ZIP_DEFLATED for each in members):
        raise BadPack(f"{name} is compressed in an unknown way; give the .zip that Godot wrote")
    if broken := archive.testzip():
        raise _damaged(name, f"{broken} doesn't match its checksum")
    names = {each.filename for each in members}
    prefix = next((each for each in ("", _ANDROID) if each + SETTINGS in names), None)
    if prefix is None:
        return _pack_in_zip(archive, members, name, stack)
    sizes: dict[str, int] = {}
    seen: dict[str, object] = {}
    stored = {}
    for member in members:
        # Android's build keeps a table of the same files.
        if member.filename.startswith(prefix) and not member.filename.endswith(".sparsepck"):
            content = member.file_size, member.CRC
            path = _new_path(member.filename.removeprefix(prefix), content, seen, name)
            sizes[path], stored[path] = member.file_size, member

    def first_bytes(path: str, most: int) -> bytes:
        with archive.open(stored[path]) as file:
            return file.read(most)

    return Pack(name, sizes, first_bytes)


def _pack_in_zip(
    archive: zipfile.ZipFile, members: list[zipfile.ZipInfo], name: str, stack: contextlib.ExitStack
) -> Pack:
    """For a whole game in an archive, as macOS's export is."""
    packs = []
    for member in members:
        with contextlib.ExitStack() as own, archive.open(member) as source:
            if source.peek(4)[:4].startswith((b"GDPC", b"\x7fELF", b"MZ")):  # type: ignore[attr-defined]
                file = own.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(source, file)
                with contextlib.suppress(NoPack):
                    packs.append(_open(file, name, stack, may_unzip=False))
                    stack.push(own.pop_all())
    if len(packs) != 1:
        raise (BadPack if packs else NoPack)(
            f"{name} holds {len(packs) or 'no'} Godot packs; give one .pck, or Godot's own .zip"
        )
    return packs[0]


def _new_path(stored: str, content: object, seen: dict[str, object], name: str) -> str:
    """Godot may store a file twice. With other content, or spelt another way, one would hide."""
    path = stored.removeprefix(RES)
    if seen.setdefault(path, content) != content or not is_plain_relative(path):
        raise _damaged(name, f"it has a repeated or irregular path, {path[:200]!r}")
    return path


def _damaged(name: str, how: str) -> BadPack:
    return BadPack(f"{name} is damaged: {how}; export or download it again")


def _encrypted(name: str) -> BadPack:
    return BadPack(f"{name} is encrypted, so it can't be judged; export it without encryption")
