"""The copy of a workload's inputs that its trace carries."""

import os
from collections.abc import Mapping
from pathlib import Path

from stepseal.receipts import inputs
from stepseal.receipts.receipt import DamagedEvidence
from stepseal.receipts.trace import Entry

# Traces are committed. A larger input is named by its digest alone.
MAX_FILE = 1 << 20
MAX_TOTAL = 16 << 20
_ENTRY_OVERHEAD = 2048
_FOLDER = "inputs/"


def take(root: Path, files: Mapping[str, str]) -> dict[str, Entry]:
    """The smallest inputs that fit. One that no longer has its digest is left out."""
    entries, room = {}, MAX_TOTAL
    for size, path in sorted(((root / path).stat().st_size, path) for path in files):
        room -= size + _ENTRY_OVERHEAD
        if size > MAX_FILE or room < 0:
            break
        data = (root / path).read_bytes()
        if inputs.digest_content(data) == files[path]:
            entries[_FOLDER + path] = Entry(data, bool((root / path).stat().st_mode & 0o100))
    return entries


def restore(
    entries: Mapping[str, Entry], files: Mapping[str, str], root: Path, into: Path
) -> list[str]:
    """Lay the inputs out in `into`. Returns those that neither the trace nor `root` has."""
    import shutil

    lacking = []
    for path, digest in files.items():
        if not inputs.stays_inside(path):
            raise DamagedEvidence(f"names an input that leads outside the project: {path!r}")
        entry, target = entries.get(_FOLDER + path), into / path
        target.parent.mkdir(parents=True, exist_ok=True)
        if entry is not None:
            if inputs.digest_content(entry.data) != digest:
                raise DamagedEvidence(f"holds a copy of {path} that is not the recorded one")
            target.write_bytes(entry.data)
            os.chmod(target, 0o755 if entry.executable else 0o644)
        elif (root / path).is_file() and inputs.digest_input(root, path) == digest:
            shutil.copy(root / path, target)
        else:
            lacking.append(path)
    return lacking
