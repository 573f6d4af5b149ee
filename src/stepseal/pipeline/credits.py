"""Step 18: whether the credits file names a model's author together with its licence."""

import html
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from stepseal.pipeline.facts import Stale
from stepseal.policy.project import Model
from stepseal.storage.files import Files
from stepseal.storage.text import decode_text, one_line

MAX_BYTES = 16 << 20

_ITEM = re.compile(r"([-*+|]|\d+[.)])\s")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
# Words that make another licence of the one before them: CC BY is not CC BY-NC.
_STRICTER = r"(?! (?:nc|nd|sa)\b)"
# The common licences, as `_words` spells them. Two in one entry mean that it is really two.
_LICENCE = re.compile(
    r"\b(?:cc ?0|cc by(?: nc| nd| sa)*|oga by|mit|bsd|apache|zlib|[al]?gpl|mpl|ofl|unlicense|wtfpl"
    r"|public domain|all rights reserved|proprietary|royalty free|eula)(?![a-z])"
)
_CLAUSE_END = re.compile(r"\n|(?<=[;,])\s|(?<=\.)\s|<br\s*/?>")
_NAME_AND_TERMS = re.compile(r"\S\s[-\u2013\u2014]\s+\S")
_MARKUP = re.compile(r"[<>\[\]*`~\\]|(?<!\w)_|_(?!\w)|&(?=#?\w+;)")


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


def credit_line(model: Model, path: str) -> str:
    """What `--write` adds to the file. In Markdown, any markup is written as entities."""
    line = one_line(f"Models by {model.author}, under {model.licence}")
    if not path.lower().endswith(".txt"):
        line = _MARKUP.sub(lambda found: f"&#{ord(found[0])};", html.unescape(line))
    return f"- {line}"


@lru_cache(maxsize=256)
def is_credited(text: str, author: str, licence: str) -> bool:
    who = re.compile(rf"(?<!\w){re.escape(_words(html.unescape(author)))}(?!\w)")
    terms = re.compile(rf"(?<!\w){re.escape(_words(licence))}(?!\w){_STRICTER}")
    entries = (_words(html.unescape(entry)) for entry in _entries(text))
    return any(who.search(entry) and terms.search(entry) for entry in entries)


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
                items[-1] += "\n" + line
        yield from _credits_in(items[0], heading)
        lead_in = items[0] or lead_in
        for item in items[1:]:
            yield from _credits_in(item, heading, lead_in)
        if sum(bool(re.search(r"licen[cs]e\W*:", item, re.IGNORECASE)) for item in items[1:]) == 1:
            yield from _credits_in("\n".join(items[1:]), heading, lead_in)


def _credits_in(text: str, *above: str) -> Iterator[str]:
    """Each credit in a paragraph or an item, with what is above it and agrees with it."""
    for credit in _split(text):
        own = _licences(credit)
        agreeing = (each for each in above if _agrees(_licences(each), own))
        yield " ".join((*agreeing, credit))


def _agrees(above: set[str], own: set[str]) -> bool:
    return not above or (above == own if own else len(above) == 1)


def _split(text: str) -> list[str]:
    lines = text.strip().split("\n")
    if len(_licences(text)) < 2:
        is_list = len(lines) > 1 and all(map(_NAME_AND_TERMS.search, lines))
        has_keys = re.search(r"^\W*licen[cs]e\b", text, re.IGNORECASE | re.MULTILINE)
        return lines if is_list and not has_keys else [text]
    by_line = sum(bool(_licences(line)) for line in lines) > 1
    parts = lines if by_line else _CLAUSE_END.split(text.strip())
    # A credit ends with its licence, unless the text starts with one and doesn't end with one.
    licence_first = _licences(parts[0]) and not _licences(parts[-1])
    credits = [""]
    for part in parts:
        if licence_first and _licences(part):
            credits.append("")
        credits[-1] += " " + part
        if not licence_first and _licences(part):
            credits.append("")
    return [each for credit in credits for each in _split(credit)] if by_line else credits


def _licences(text: str) -> set[str]:
    found = _LICENCE.findall(_words(text))
    return {"cc0" if name in ("cc 0", "public domain") else name for name in found}
