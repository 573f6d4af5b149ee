"""The trace: a .tar.xz of plain files, with no names of owners and no times."""

import io
import lzma
import tarfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from stepseal.errors import StepsealError
from stepseal.receipts.inputs import stays_inside
from stepseal.receipts.receipt import DamagedEvidence, Receipt
from stepseal.receipts.store import Evidence, read_start
from stepseal.storage.digests import digest_bytes

MAX_UNPACKED = 64 << 20
_TOO_LARGE = f"unpacks to more than {MAX_UNPACKED >> 20} MB"
_DECODER_MEMORY = 32 << 20
_LONGEST_NAME = 4096
_BLOCK = tarfile.BLOCKSIZE


@dataclass(frozen=True)
class Entry:
    data: bytes
    executable: bool = False


def pack(entries: Mapping[str, Entry]) -> bytes:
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


def read_trace(evidence: Evidence, receipt: Receipt) -> dict[str, Entry]:
    evidence.check_trace(receipt)
    data = read_start(evidence.trace_path, MAX_UNPACKED)
    if len(data) > MAX_UNPACKED:
        raise DamagedEvidence(_TOO_LARGE)
    if digest_bytes(data) != receipt["trace"]["digest"]:
        raise DamagedEvidence("changed while it was being read")
    return unpack(data)


def unpack(data: bytes) -> dict[str, Entry]:
    """Raises DamagedEvidence, and nothing else, whatever the bytes. Touches no disk."""
    entries: dict[str, Entry] = {}
    for name, entry in _entries(memoryview(_decompressed(data))):
        if not stays_inside(name):
            raise DamagedEvidence(f"has an entry that leads outside it: {name!r}")
        if entries.setdefault(name, entry) is not entry:
            raise DamagedEvidence(f"holds {name!r} twice")
    return entries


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


def _entries(archive: memoryview) -> Iterator[tuple[str, Entry]]:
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
            yield long_name or header.name, Entry(content, bool(header.mode & 0o100))
            long_name = None
        else:
            kind = "a link" if header.issym() or header.islnk() else "not a plain file"
            raise DamagedEvidence(f"has an entry that is {kind}: {header.name!r}")
