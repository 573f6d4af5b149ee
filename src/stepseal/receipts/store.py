"""The evidence folder, where a receipt and its trace change together or not at all.

Two files can't be replaced in one step. So both are staged, and renaming the trace is the moment of
change: from then on the staged receipt is the true one, and readers take it if they find it.
"""

import contextlib
import os
from dataclasses import dataclass
from pathlib import Path

from stepseal.receipts.receipt import (
    MAX_RECEIPT_BYTES,
    DamagedEvidence,
    Receipt,
    parse_receipt,
    refuse_git_leftovers,
)
from stepseal.records.tier import is_run_record
from stepseal.storage.atomic import PARTIAL_SUFFIX, replace, write_bytes
from stepseal.storage.digests import digest_file
from stepseal.storage.locks import locked
from stepseal.storage.paths import CACHE_FOLDER

FOLDER = "evidence"
RECEIPT_SUFFIX = ".receipt.json"
TRACE_SUFFIX = ".trace.tar.xz"
CAPTURES_SUFFIX = ".captures.json"
_STAGED_SUFFIX = ".stepseal-staged"


@dataclass(frozen=True)
class Evidence:
    """Where one receipt and its trace are."""

    receipt_path: Path

    @classmethod
    def of(cls, root: Path, workload: str) -> "Evidence":
        return cls(root / FOLDER / f"{workload}{RECEIPT_SUFFIX}")

    @property
    def name(self) -> str:
        return self.receipt_path.name.removesuffix(RECEIPT_SUFFIX)

    @property
    def trace_path(self) -> Path:
        return self.receipt_path.with_name(self.name + TRACE_SUFFIX)

    def receipt(self) -> Receipt:
        """Raises DamagedEvidence. Writes nothing."""
        return self._committed_receipt() or _read_receipt(self.receipt_path)

    def check_trace(self, receipt: Receipt) -> None:
        """Raises DamagedEvidence unless the trace is the one that `receipt` names."""
        path, expected = self.trace_path, receipt.trace
        size = _size(path)
        try:
            if size == expected.bytes and digest_file(path) == expected.digest:
                return
        except OSError as error:
            raise DamagedEvidence(f"can't be read ({error.strerror})") from None
        refuse_git_leftovers(read_start(path, 100))
        raise DamagedEvidence("is not the trace that its receipt names")

    def _committed_receipt(self) -> Receipt | None:
        try:
            receipt = _read_receipt(_staged(self.receipt_path))
            self.check_trace(receipt)
        except DamagedEvidence:
            return None
        return receipt

    def _finish_or_undo(self) -> None:
        if self._committed_receipt():
            replace(_staged(self.receipt_path), self.receipt_path)
        _staged(self.receipt_path).unlink(missing_ok=True)
        _staged(self.trace_path).unlink(missing_ok=True)


def publish(root: Path, workload: str, receipt: bytes, trace: bytes) -> None:
    evidence = Evidence.of(root, workload)
    with locked(root / CACHE_FOLDER, FOLDER):
        evidence._finish_or_undo()
        try:
            write_bytes(_staged(evidence.trace_path), trace)
            write_bytes(_staged(evidence.receipt_path), receipt)
            replace(_staged(evidence.trace_path), evidence.trace_path)
            replace(_staged(evidence.receipt_path), evidence.receipt_path)
        except BaseException:
            with contextlib.suppress(OSError):
                evidence._finish_or_undo()
            raise


def recover(root: Path) -> None:
    """Finish or undo whatever an interrupted `publish` left. With nothing left, write nothing."""
    if not any(name.endswith((_STAGED_SUFFIX, PARTIAL_SUFFIX)) for name in _names(root)):
        return
    with locked(root / CACHE_FOLDER, FOLDER):
        for name in _names(root):
            if name.endswith(PARTIAL_SUFFIX):
                (root / FOLDER / name).unlink(missing_ok=True)
            elif name.endswith(_STAGED_SUFFIX):
                workload = _workload_of(name[1:].removesuffix(_STAGED_SUFFIX))
                Evidence.of(root, workload or "")._finish_or_undo()


def stored_files(root: Path) -> dict[str, str]:
    """Each receipt and trace that is there, with the workload that its name gives."""
    # A leading dot marks another program's file, such as the "._" twins that macOS makes.
    names = (name for name in _names(root) if not name.startswith("."))
    return {f"{FOLDER}/{name}": owner for name in names if (owner := _workload_of(name))}


def is_evidence(path: str) -> bool:
    suffixes: tuple[str, ...] = (RECEIPT_SUFFIX, TRACE_SUFFIX, _STAGED_SUFFIX, PARTIAL_SUFFIX)
    suffixes += (CAPTURES_SUFFIX,)
    return (path.startswith(f"{FOLDER}/") and path.endswith(suffixes)) or is_run_record(path)


def read_start(path: Path, limit: int) -> bytes:
    """One byte more than `limit`, if there is one, so that a caller can tell."""
    size = _size(path)
    try:
        with open(path, "rb") as file:
            return file.read(min(size, limit) + 1)
    except OSError as error:
        raise DamagedEvidence(f"can't be read ({error.strerror})") from None


def _size(path: Path) -> int:
    if not os.path.isfile(path):
        raise DamagedEvidence("is not a file" if os.path.exists(path) else "is missing")
    with contextlib.suppress(OSError):
        return path.stat().st_size
    raise DamagedEvidence("is missing")


def _read_receipt(path: Path) -> Receipt:
    return parse_receipt(read_start(path, MAX_RECEIPT_BYTES))


def _staged(path: Path) -> Path:
    return path.with_name(f".{path.name}{_STAGED_SUFFIX}")


def _names(root: Path) -> list[str]:
    return sorted(os.listdir(root / FOLDER)) if (root / FOLDER).is_dir() else []


def _workload_of(file_name: str) -> str | None:
    for suffix in (RECEIPT_SUFFIX, TRACE_SUFFIX):
        if file_name.endswith(suffix):
            return file_name.removesuffix(suffix)
    return None
