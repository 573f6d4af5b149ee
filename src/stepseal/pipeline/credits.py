"""Step 18: whether the credits file names a model's author together with its licence."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from stepseal.pipeline.facts import Stale
from stepseal.policy.project import Model
from stepseal.storage.files import Files
from stepseal.storage.text import decode_text

MAX_BYTES = 16 << 20

_ITEM = re.compile(r"([-*+|]|\d+[.)])\s")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
# Words that make another licence of the one before them: CC BY is not CC BY-NC.
_STRICTER = r"(?! (?:nc|nd|sa)\b)"


def why_uncredited(files: Files, path: str, model: Model) -> Stale | None:
    if not (model.author and model.licence):
        reason = "it has no author or no licence to credit; add both in pipeline.yaml"
        return Stale(reason, has_fix=True)
    try:
        text = decode_text(files.read(path, MAX_BYTES))
    except ValueError as error:
        return Stale(f"{path}: {error}", has_fix=True)
    if is_credited(text, model.author, model.licence):
        return None
    return Stale(f"{path} doesn't name {model.author} together with {model.licence}")


@lru_cache(maxsize=256)
def is_credited(text: str, author: str, licence: str) -> bool:
    who = re.compile(rf"(?<!\w){re.escape(_words(author))}(?!\w)")
    terms = re.compile(rf"(?<!\w){re.escape(_words(licence))}(?!\w){_STRICTER}")
    return any(who.search(entry) and terms.search(entry) for entry in map(_words, _entries(text)))


def _words(text: str) -> str:
    """`CC0-1.0`, `CC0 1.0` and `**cc0** 1.0` read alike."""
    return " ".join(re.findall(r"\w+", unicodedata.normalize("NFC", text).casefold())) or text


def _entries(text: str) -> Iterator[str]:
    """Each list item, table row and paragraph, with the heading and the lead-in above it.

    A list of `Key: value` lines is one entry, since each of its items says only one thing.
    """
    heading = lead_in = ""
    for block in re.split(r"\n\s*\n|\n(?=#)", _COMMENT.sub("", text)):
        lines = block.strip("\n").split("\n")
        if lines[0].startswith("#"):
            heading, lead_in = lines.pop(0), ""
            yield heading
        items = [""]
        for line in lines:
            if _ITEM.match(line):
                items.append(line)
            else:
                items[-1] += " " + line
        if len(items) == 1:
            yield f"{heading} {items[0]}"
        lead_in = items[0] or lead_in
        yield from (f"{heading} {lead_in} {item}" for item in items[1:])
        if sum(bool(re.search(r"licen[cs]e\W*:", item, re.IGNORECASE)) for item in items[1:]) == 1:
            yield " ".join((heading, lead_in, *items))
