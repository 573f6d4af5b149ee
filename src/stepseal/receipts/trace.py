"""The trace: a .tar.xz of plain files, with no names of owners and no times.

It holds a campaign's logs, results and captures, and a copy of the workload's smaller inputs.
"""

import io
import lzma
import os
import shutil
import tarfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from stepseal.commands.inputs import is_safe_to_write, portable_file_digest
from stepseal.errors import StepsealError
from stepseal.receipts.receipt import DamagedEvidence, Receipt
from stepseal.receipts.store import Evidence, read_start
from stepseal.storage.digests import digest_bytes
from stepseal.storage.line_ends import portable_digest

MAX_UNPACKED = 64 << 20
_TOO_LARGE = f"unpacks to more than {MAX_UNPACKED >> 20} MB"
_DECODER_MEMORY = 32 << 20
_LONGEST_NAME = 4096
_BLOCK = tarfile.BLOCKSIZE
# Traces are committed. A larger input is named by its digest alone.
MAX_INPUT = 1 << 20
MAX_INPUTS = 16 << 20
_ENTRY_OVERHEAD = 2048
_INPUTS_FOLDER = "inputs/"


@dataclass(frozen=True)
class TraceEntry:
    data: bytes
    executable: bool = False


def pack(entries: Mapping[str, TraceEntry]) -> bytes:
    archive = io.BytesIO()
    with tarfile.open(
        fileobj=archive, mode="w", format=tarfile.GNU_FORMAT, encoding="utf-8"
    ) as tar:
        for name, entry in sorted(entries.items()):
            header = tarfile.TarInfo(name)
            header.size, header.mode = len(entry.data), 0o755 if entry.executable else 0o644
            tar.addfile(header, io.BytesIO(entry.data))
    if archive.tell() > MAX_UNPACKED:
        raise StepsealError(f"the trace {_TOO_LARGE}; put digests in the results, not the data")
    return lzma.compress(archive.getbuffer())


def read_trace(evidence: Evidence, receipt: Receipt) -> dict[str, TraceEntry]:
    evidence.check_trace(receipt)
    data = read_start(evidence.trace_path, MAX_UNPACKED)
    if len(data) > MAX_UNPACKED:
        raise DamagedEvidence(_TOO_LARGE)
    if digest_bytes(data) != receipt.trace.digest:
        raise DamagedEvidence("changed while it was being read")
    return unpack(data)


def unpack(data: bytes) -> dict[str, TraceEntry]:
    """Raises DamagedEvidence, and nothing else, whatever the bytes. Touches no disk."""
    entries: dict[str, TraceEntry] = {}
    for name, entry in _entries(memoryview(_decompressed(data))):
        if not is_safe_to_write(name):
            raise DamagedEvidence(f"has an entry that leads outside it: {name!r}")
        if entries.setdefault(name, entry) is not entry:
            raise DamagedEvidence(f"holds {name!r} twice")
    return entries


def input_entries(root: Path, files: Mapping[str, str]) -> dict[str, TraceEntry]:
    """The smallest inputs that fit. One that no longer has its digest is left out."""
    entries, room = {}, MAX_INPUTS
    for size, path in sorted(((root / path).stat().st_size, path) for path in files):
        room -= size + _ENTRY_OVERHEAD
        if size > MAX_INPUT or room < 0:
            break
        data = (root / path).read_bytes()
        if portable_digest([data]) == files[path]:
            entries[_INPUTS_FOLDER + path] = TraceEntry(
                data, bool((root / path).stat().st_mode & 0o100)
            )
    return entries


def restore_inputs(
    entries: Mapping[str, TraceEntry], files: Mapping[str, str], root: Path, into: Path
) -> list[str]:
    """Lay the inputs out in `into`. Returns those that neither the trace nor `root` has."""
    lacking = []
    for path, digest in files.items():
        if not is_safe_to_write(path):
            raise DamagedEvidence(f"names an input that leads outside the project: {path!r}")
        entry, target = entries.get(_INPUTS_FOLDER + path), into / path
        target.parent.mkdir(parents=True, exist_ok=True)
        if entry is not None:
            if portable_digest([entry.data]) != digest:
                raise DamagedEvidence(f"holds a copy of {path} that is not the recorded one")
            target.write_bytes(entry.data)
            os.chmod(target, 0o755 if entry.executable else 0o644)
        elif (root / path).is_file() and portable_file_digest(root, path) == digest:
            shutil.copy(root / path, target)
        else:
            lacking.append(path)
    return lacking


def _decompressed(data: bytes) -> bytearray:
    decoder = lzma.LZMADecompressor(lzma.FORMAT_XZ, memlimit=_DECODER_MEMORY)
    archive = bytearray()
    try:
        while not decoder.eof:
            if decoder.needs_input and not data:
                raise DamagedEvidence("is cut short")
            archive += decoder.decompress(data, 1 << 20)
            data = b""
            if len(archive) > MAX_UNPACKED:
                raise DamagedEvidence(_TOO_LARGE)
    except lzma.LZMAError as error:
        raise DamagedEvidence(f"is not a sound .xz file ({error})") from None
    return archive


def _entries(archive: memoryview) -> Iterator[tuple[str, TraceEntry]]:
    # TarFile's own loop follows sparse maps and extended headers, at a cost that the file decides.
    at, long_name = 0, None
    while (block := bytes(archive[at : at + _BLOCK])) != bytes(_BLOCK):
        try:
            header = tarfile.TarInfo.frombuf(block, "utf-8", "surrogateescape")
        except (tarfile.TarError, ValueError) as error:
            raise DamagedEvidence(f"is not a sound tar archive ({error})") from None
        at += _BLOCK
        if not 0 <= header.size <= len(archive) - at:
            raise DamagedEvidence(f"is cut short in {header.name!r}")
        content = bytes(archive[at : at + header.size])
        at += header.size + -header.size % _BLOCK
        if header.type == tarfile.GNUTYPE_LONGNAME and header.size <= _LONGEST_NAME:
            long_name = content.rstrip(b"\0").decode("utf-8", "surrogateescape")
        elif header.type == tarfile.REGTYPE:
            yield long_name or header.name, TraceEntry(content, bool(header.mode & 0o100))
            long_name = None
        else:
            kind = "a link" if header.issym() or header.islnk() else "not a plain file"
            raise DamagedEvidence(f"has an entry that is {kind}: {header.name!r}")
