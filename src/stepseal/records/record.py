"""A model's record, `<name>.pipeline.json`."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

from stepseal.errors import StepsealError
from stepseal.pipeline.names import STEP_NAMES
from stepseal.records.entry import Entry, is_file_table, is_intact
from stepseal.storage.digests import digest_table

FORMAT = 1
RECORD_SUFFIX = ".pipeline.json"
MAX_BYTES = 16 << 20


class DamagedRecord(StepsealError):
    """The file can't be read as a record. A build starts it afresh."""


class NewerRecord(StepsealError):
    """A later stepseal wrote it. It is never overwritten."""


@dataclass
class Record:
    model: str
    files: dict[str, str] = field(default_factory=dict)
    subject: str = digest_table({})
    manifest: str = ""
    steps: dict[int, Entry] = field(default_factory=dict)
    # The machine's half of steps 13 and 14: the pictures that wait for a reader.
    drawn: dict[int, Entry] = field(default_factory=dict)
    edited: frozenset[int] = frozenset()  # steps whose entries were changed by hand, and left out

    @property
    def model_file(self) -> str | None:
        """The key in `files` of the model itself."""
        return self.steps.get(11, {}).get("entry")

    def copy(self) -> "Record":
        return replace(self, steps=dict(self.steps), drawn=dict(self.drawn))

    def as_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "model": self.model,
            "files": dict(sorted(self.files.items())),
            "subject": self.subject,
            "manifest": self.manifest,
            "steps": [self.steps[number] for number in sorted(self.steps)],
            "drawn": [self.drawn[number] for number in sorted(self.drawn)],
        }


def parse_record(data: bytes, path: str) -> Record:
    stored = parse_stored_json(data, path)
    version = stored.get("format")
    if type(version) is int and version > FORMAT:
        raise NewerRecord(f"{path} has format {version}; upgrade stepseal to read it")
    texts = [stored.get(key) for key in ("model", "subject", "manifest")]
    lists = [stored.get("steps"), stored.get("drawn", [])]
    if (
        type(version) is not int
        or version != FORMAT
        or any(type(text) is not str for text in texts)
        or any(type(entries) is not list for entries in lists)
        or not is_file_table(stored.get("files"))
    ):
        raise DamagedRecord(f"{path} is not a whole record")
    steps, edited = _entries(stored["steps"])
    return Record(
        model=stored["model"],
        files=stored["files"],
        subject=stored["subject"],
        manifest=stored["manifest"],
        steps=steps,
        drawn=_entries(stored.get("drawn", []))[0],
        edited=edited,
    )


def parse_stored_json(data: bytes, path: str) -> dict[str, Any]:
    try:
        stored = json.loads(data)
    except (ValueError, RecursionError):
        cause = "holds a merge conflict" if b"<<<<<<< " in data else "is not JSON"
        raise DamagedRecord(f"{path} {cause}") from None
    if type(stored) is not dict:
        raise DamagedRecord(f"{path} is not a JSON object")
    return stored


def _entries(stored: list[Any]) -> tuple[dict[int, Entry], frozenset[int]]:
    entries: dict[int, Entry] = {}
    edited = set()
    for entry in stored:
        number = entry.get("number") if type(entry) is dict else None
        if type(number) is int and 1 <= number <= len(STEP_NAMES):
            if number in entries or not is_intact(entry):
                edited.add(number)
            entries[number] = entry
    for number in edited:
        del entries[number]
    return entries, frozenset(edited)
