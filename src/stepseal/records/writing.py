"""Writes a record with one entry to a line, so that its diffs and merges are small."""

import contextlib
import json
from pathlib import Path
from typing import Any

from stepseal.records.record import Record
from stepseal.storage.atomic import write_bytes


def write_record(path: Path, record: Record) -> None:
    """A file that says the same is left alone, whatever its layout and line ends."""
    stored = record.as_json()
    with contextlib.suppress(OSError, ValueError, RecursionError):
        # As text, since Python takes true for 1.
        if _line(json.loads(path.read_bytes())) == _line(stored):
            return
    members = (f"  {_line(key)}: {_lines(value)}" for key, value in stored.items())
    write_bytes(path, ("{\n" + ",\n".join(members) + "\n}\n").encode())


def _lines(value: Any) -> str:
    if value and isinstance(value, list):
        return "[\n    " + ",\n    ".join(map(_line, value)) + "\n  ]"
    if value and isinstance(value, dict):
        members = (f"{_line(key)}: {_line(item)}" for key, item in value.items())
        return "{\n    " + ",\n    ".join(members) + "\n  }"
    return _line(value)


def _line(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)
