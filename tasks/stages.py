"""Build stages that run again only when the hash of their inputs, or of their outputs, changes."""

import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path


def digest(inputs: Iterable[Path | str]) -> str:
    """Of files' names and bytes, and of plain text."""
    total = hashlib.sha256()
    for each in inputs:
        data = each.encode() if isinstance(each, str) else each.name.encode() + each.read_bytes()
        total.update(hashlib.sha256(data).digest())
    return total.hexdigest()


def run_if_stale(
    stamp: Path, inputs: Iterable[Path | str], outputs: list[Path], make: Callable[[], object]
) -> bool:
    """Call `make` unless `stamp` records these inputs and outputs. Says whether it did."""
    wanted = digest(inputs)
    complete = all(path.is_file() for path in (stamp, *outputs))
    if complete and stamp.read_text(encoding="utf-8") == wanted + digest(outputs):
        return False
    stamp.unlink(missing_ok=True)
    stamp.parent.mkdir(parents=True, exist_ok=True)
    make()
    stamp.write_text(wanted + digest(outputs), encoding="utf-8")
    return True
