"""A model's record, `<name>.pipeline.json`."""

import json
from typing import Annotated, Any, Literal, NotRequired, TypedDict, cast

import msgspec
from msgspec import Meta

from stepseal.errors import StepsealError
from stepseal.records.entry import (
    Digest,
    Entry,
    FileTable,
    Json,
    are_intact,
    has_plain_paths,
    is_intact,
)
from stepseal.records.names import STEP_NAMES, STEP_NUMBERS
from stepseal.storage.digests import digest_table

FORMAT = 1
RECORD_SUFFIX = ".pipeline.json"
MAX_BYTES = 16 << 20


class DamagedRecord(StepsealError):
    """The file can't be read as a record. A build starts it afresh."""


class NewerRecord(StepsealError):
    """A later stepseal wrote it. It is never overwritten."""


class StoredRecord(TypedDict):
    """A model's record, <name>.pipeline.json."""

    format: Literal[1]
    model: Annotated[str, Meta(description="The model's name.")]
    files: FileTable
    subject: Annotated[Digest, Meta(description="Of `files`, as RFC 8785 writes it.")]
    manifest: Annotated[
        str, Meta(description="Of the manifest less its date and generator hash; empty if unbuilt.")
    ]
    steps: Annotated[list[Entry], Meta(description="In the order of their numbers.")]
    drawn: NotRequired[Annotated[list[Entry], Meta(description="The pictures for readers.")]]
    reviews: NotRequired[
        Annotated[list[Entry], Meta(description="The reviews not in `steps`, oldest first.")]
    ]


class _Frame(msgspec.Struct):
    """All but the entries, which stand or fall one by one."""

    format: Literal[1]
    model: str
    files: dict[str, str]
    subject: str
    manifest: str
    steps: list[Any]
    drawn: list[Any] = []
    reviews: list[Any] = []


class Record(msgspec.Struct):
    model: str
    files: dict[str, str] = {}
    subject: str = digest_table({})
    manifest: str = ""
    steps: dict[int, Entry] = {}
    # The machine's half of a review: the pictures that wait for a reader.
    drawn: dict[int, Entry] = {}
    edited: frozenset[int] = frozenset()  # steps whose entries were changed by hand, and left out
    reviews: list[Entry] = []  # oldest first; `records.history` gives them all

    def entry(self, step: str) -> Entry | None:
        return self.steps.get(STEP_NUMBERS[step])

    def numbers(self, step: str) -> Json:
        entry = self.entry(step)
        return entry["numbers"] if entry else {}

    def inputs(self, step: str) -> dict[str, str]:
        entry = self.entry(step)
        return entry["inputs"] if entry else {}

    def made(self, step: str) -> dict[str, str]:
        entry = self.entry(step)
        return entry.get("made", {}) if entry else {}

    @property
    def model_file(self) -> str | None:
        """The key in `files` of the model itself."""
        entry = self.entry("lod_collision")
        return entry.get("entry") if entry else None

    @property
    def sources(self) -> dict[str, str]:
        """What it was built from, by path from the project's root."""
        return self.inputs("build")

    @property
    def extra_files(self) -> set[str]:
        """The levels of detail and the collision shape."""
        return self.files.keys() - self.made("file_pass").keys()

    @property
    def is_valid(self) -> bool:
        """False once the model has been built and found to be no valid glTF."""
        return self.numbers("build").get("valid") is not False

    @property
    def triangles(self) -> int | None:
        return self.numbers("triangles").get("triangles")

    def as_json(self) -> StoredRecord:
        stored: StoredRecord = {
            "format": 1,
            "model": self.model,
            "files": dict(sorted(self.files.items())),
            "subject": self.subject,
            "manifest": self.manifest,
            "steps": [self.steps[number] for number in sorted(self.steps)],
            "drawn": [self.drawn[number] for number in sorted(self.drawn)],
        }
        if earlier := [entry for entry in self.reviews if entry != self.steps.get(entry["number"])]:
            stored["reviews"] = earlier
        return stored


def parse_record(data: bytes, path: str) -> Record:
    stored = parse_stored_json(data, path)
    version = stored.get("format")
    if type(version) is int and version > FORMAT:
        raise NewerRecord(f"{path} has format {version}; upgrade stepseal to read it")
    try:
        frame = msgspec.convert(stored, _Frame)
    except (msgspec.ValidationError, UnicodeError):
        frame = None
    if frame is None or not has_plain_paths(frame.files):
        raise DamagedRecord(f"{path} is not a whole record")
    steps, edited = _entries(frame.steps)
    drawn, _ = _entries(frame.drawn)
    record = Record(frame.model, frame.files, frame.subject, frame.manifest, steps, drawn, edited)
    record.reviews = [
        cast(Entry, entry)
        for entry in frame.reviews
        if type(entry) is dict and "by" in entry and is_intact(entry)
    ]
    return record


def parse_stored_json(data: bytes, path: str) -> dict[str, Any]:
    try:
        stored = _loads(data)
    except (ValueError, RecursionError):
        cause = "holds a merge conflict" if b"<<<<<<< " in data else "is not JSON"
        raise DamagedRecord(f"{path} {cause}") from None
    if type(stored) is not dict:
        raise DamagedRecord(f"{path} is not a JSON object")
    return stored


def _loads(data: bytes) -> Any:
    try:
        return msgspec.json.decode(data)  # three times as fast, but only for plain UTF-8
    except (msgspec.DecodeError, UnicodeError):
        return json.loads(data)


def _entries(stored: list[Any]) -> tuple[dict[int, Entry], frozenset[int]]:
    entries: dict[int, Entry] = {}
    edited = set()
    is_whole = are_intact(stored)
    for entry in stored:
        number = entry.get("number") if type(entry) is dict else None
        if type(number) is int and 1 <= number <= len(STEP_NAMES):
            if number in entries or not (is_whole or is_intact(entry)):
                edited.add(number)
            entries[number] = entry
    for number in edited:
        del entries[number]
    return entries, frozenset(edited)
