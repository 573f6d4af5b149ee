"""The files that a workload's results depend on, and their digests."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from stepseal.errors import StepsealError
from stepseal.receipts.plan import Workload
from stepseal.receipts.store import is_evidence
from stepseal.storage.paths import CACHE_FOLDER
from stepseal.storage.patterns import matching_files

_CHUNK = 1 << 20
_NEVER_INPUTS = {CACHE_FOLDER, "__pycache__", ".git"}
_UNPRINTABLE = bytes(sorted({*range(32), 127} - set(b"\b\t\n\f\r\x1a\x1b")))


def input_digests(root: Path, workload: Workload) -> tuple[dict[str, str], list[str]]:
    """The digest of each input, and the patterns that match no file."""
    paths: set[str] = set()
    unmatched = []
    for pattern in workload.parameters["inputs"]:
        found = [path for path in matching_files(root, pattern) if _can_be_input(path)]
        paths.update(found)
        if not found:
            unmatched.append(pattern)
    return {path: digest_input(root, path) for path in sorted(paths)}, unmatched


def digest_input(root: Path, path: str) -> str:
    """SHA-256, with CRLF read as LF in just those files that git's autocrlf would convert."""
    if os.path.isabs(path):
        raise StepsealError(
            f"the input {path} is an absolute path; give it from the project's root"
        )
    if not stays_inside(path) or not (root / path).resolve().is_relative_to(root.resolve()):
        raise StepsealError(f"the input {path} leads outside the project; copy it in")
    try:
        return _digest_chunks(_chunks(root / path))
    except OSError as error:
        raise StepsealError(f"the input {path} can't be read ({error.strerror})") from None


def digest_content(data: bytes) -> str:
    """`digest_input` for bytes in memory."""
    return _digest_chunks(iter([data]))


def changes(recorded: Mapping[str, str], today: Mapping[str, str]) -> list[str]:
    return [
        f"{path} "
        + ("was added" if path not in recorded else "changed" if path in today else "was removed")
        for path in sorted(recorded.keys() | today.keys())
        if recorded.get(path) != today.get(path)
    ]


def stays_inside(path: str) -> bool:
    """Whether a stored path names a place under the folder that it is joined to, on any system."""
    if re.search(r"[\0\\\ud800-\udfff]|^[A-Za-z]:", path) or (os.name == "nt" and ":" in path):
        return False
    return all(part.strip(". ") and part.lower() != ".git" for part in path.split("/"))


def _can_be_input(path: str) -> bool:
    # A wide pattern must not take in what qualifying itself writes.
    return _NEVER_INPUTS.isdisjoint(path.split("/")) and not is_evidence(path)


def _chunks(path: Path) -> Iterator[bytes]:
    with open(path, "rb") as file:
        while chunk := file.read(_CHUNK):
            yield chunk + file.read(1) if chunk.endswith(b"\r") else chunk


def _digest_chunks(chunks: Iterator[bytes]) -> str:
    exact, as_text = hashlib.sha256(), hashlib.sha256()
    binary, printable, unprintable = False, 0, 0
    for chunk in chunks:
        exact.update(chunk)
        if binary:
            continue
        text = chunk.replace(b"\r\n", b"\n")
        binary = b"\0" in text or b"\r" in text
        as_text.update(text)
        plain = len(text.translate(None, _UNPRINTABLE))
        printable += plain - text.count(b"\n")
        unprintable += len(text) - plain
    return (exact if binary or printable >> 7 < unprintable else as_text).hexdigest()
