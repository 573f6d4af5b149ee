"""Every review that a model has had.

Each is kept twice: in the record, and as a file of its own in `evidence/reviews/<model>/`. Git
merges such files without a conflict, and they outlive the record. The history is the union of the
two, so losing either loses nothing.
"""

import json
import re
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple, cast

from stepseal.records.entry import FAILED, Entry, is_intact
from stepseal.records.record import MAX_BYTES, Record
from stepseal.storage.digests import digest_bytes
from stepseal.storage.files import FileFault, Files

FOLDER = "evidence/reviews"

_FILE_NAME = re.compile(r"\d+-(passed|rejected)-[0-9a-f]{8}\.json")
_ENTRY_START = re.compile(r'\{\s*"number":')
_CONFLICT = re.compile(
    r"^<{7}[^\n]*\n(.*?)(?:^\|{7}.*?)?^={7}\r?\n(.*?)^>{7}[^\n]*$", re.MULTILINE | re.DOTALL
)


class History(NamedTuple):
    reviews: list[Entry]  # oldest first
    unreadable: list[str]  # the files of rejections that are damaged, and kept nowhere else

    @property
    def version(self) -> str:
        """A digest that changes with every review."""
        return digest_bytes(" ".join(entry["digest"] for entry in self.reviews).encode())

    @property
    def next_turn(self) -> int:
        return 1 + max((entry.get("turn", 0) for entry in self.reviews), default=0)


def history_folder(model: str) -> str:
    return f"{FOLDER}/{model}"


def file_name(review: Entry) -> str:
    verdict = "rejected" if review["status"] == FAILED else "passed"
    return f"{review.get('turn', 0):03}-{verdict}-{review['digest'][:8]}.json"


def read_history(record: Record, files: Files | None) -> History:
    """With no `files`, only what the record itself holds."""
    reviews = [*record.reviews, *(entry for entry in record.steps.values() if "by" in entry)]
    known, folder, unreadable = set(map(file_name, reviews)), history_folder(record.model), []
    for name in sorted(files.names_under(folder)) if files else ():
        if files and name not in known and (parts := _FILE_NAME.fullmatch(name)):
            try:
                found = reviews_in(files.read(f"{folder}/{name}", MAX_BYTES))
            except FileFault:
                found = []
            reviews += found
            if not found and parts[1] == "rejected":
                unreadable.append(f"{folder}/{name}")
    return History(in_order(reviews), unreadable)


def left_behind(listed: Container[str], files: Files) -> list[list[Entry]]:
    """The reviews of each name that is no longer a model's."""
    names = (name for name, is_folder in files.names_in(FOLDER).items() if is_folder)
    return [read_history(Record(name), files).reviews for name in names if name not in listed]


def in_order(reviews: Iterable[Entry]) -> list[Entry]:
    """Each once. Reviews from before there was a history have no turn, and come first."""
    return sorted(
        {entry["digest"]: entry for entry in reviews}.values(),
        key=lambda entry: (entry.get("turn", 0), entry["date"], entry["number"], entry["digest"]),
    )


def reviews_in(data: bytes) -> list[Entry]:
    """Every intact review in a file, even one that is cut short or holds a merge conflict."""
    text = data.decode(errors="replace")
    sides = {_CONFLICT.sub(side, text) for side in (r"\1", r"\2")} if ">" * 7 in text else {text}
    return in_order(review for side in sides for review in _scan(side))


def _scan(text: str) -> Iterator[Entry]:
    decoder = json.JSONDecoder()
    for start in _ENTRY_START.finditer(text):
        try:
            entry, _ = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            continue
        if "by" in entry and is_intact(entry):
            yield cast(Entry, entry)


def content_of(record: Record) -> str:
    """A digest of the model's own bytes, whatever their names and its levels of detail."""
    return digest_bytes(" ".join(sorted(record.made("file_pass").values())).encode())


def saw_these_bytes(review: Entry, record: Record) -> bool:
    return review["subject"] == record.subject or review.get("content") == content_of(record)
