"""Godot's text formats: project.godot, .import, .cfg, .tres and .tscn share one syntax.

A file is a list of `[tag attribute=value]` sections, each with `key=value` lines.
"""

import contextlib
import json
import re
from typing import Any, NamedTuple

from stepseal.errors import StepsealError

Config = dict[str, dict[str, Any]]

_GAP = re.compile(r"(?:\s+|;[^\n]*)*+")
_QUOTED = r'"((?:[^"\\]++|\\.)*+)"'
_STRING = re.compile(rf"[&^@]?{_QUOTED}", re.DOTALL)
_NUMBER = re.compile(r"-?(?:\d+\.?\d*(?:e[-+]?\d+)?|inf\b)|nan\b", re.IGNORECASE)
_NUMBERS = re.compile(r"([-+.,e \d]*+)\)")
_WORD = re.compile(r"[A-Za-z_]\w*(?:\[[^\]\n]*\])?|#[0-9A-Fa-f]+")
_KEY = re.compile(rf'(?:{_QUOTED}|([^=\n"]+?))[ \t]*=')
_TAG = re.compile(r"\[((?:[^\]\\\n]|\\.)*)\][ \t]*(?=[;\n]|$)")
_NAME = re.compile(r"\w+")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U[0-9a-fA-F]{6}|.)", re.DOTALL)
_ESCAPES = {"b": "\b", "t": "\t", "n": "\n", "f": "\f", "r": "\r"}
_WORDS = {"true": True, "false": False, "null": None, "nil": None, "inf_neg": float("-inf")}


class Unreadable(StepsealError):
    """A file of Godot's that Godot could not read either."""


class Call(NamedTuple):
    """A value such as Vector3(0, 1, 0) or ExtResource("1_a"). An Object's pairs are `Pair`s."""

    name: str
    arguments: tuple[Any, ...] | None  # None for a bare word, such as an Object's class


class Pair(NamedTuple):
    key: Any
    value: Any


class Section(NamedTuple):
    tag: str
    attributes: dict[str, Any]
    values: dict[str, Any]


def parse_config(data: bytes, path: str) -> Config:
    """A ConfigFile, by section and key. Keys above the first section are under ""."""
    config: Config = {}
    for section in _Reader(data, path).sections(plain_tags=True):
        config.setdefault(section.tag, {}).update(section.values)
    return config


def parse_resource(data: bytes, path: str) -> list[Section]:
    """A .tres or .tscn, its header first."""
    sections = _Reader(data, path).sections(plain_tags=False)[1:]
    if not sections or sections[0].tag not in ("gd_resource", "gd_scene"):
        raise Unreadable(f"{path} is not a Godot scene or resource; restore it")
    return sections


def write_config(config: Config) -> bytes:
    lines = []
    for name, values in config.items():
        lines += [f"[{name}]"] * bool(name)
        for key, value in values.items():
            plain = re.fullmatch(r"[\w/.]+", key, re.ASCII)
            lines.append(f"{key if plain else write_value(key)}={write_value(value)}")
    return "".join(f"{line}\n" for line in lines).encode(errors="replace")


def write_value(value: Any, *, canonical: bool = False) -> str:
    """With `canonical`, values that mean the same to Godot give the same text."""

    def write(item: Any) -> str:
        if isinstance(item, Call):
            return item.name + ("" if item.arguments is None else f"({listed(item.arguments)})")
        if isinstance(item, Pair):
            return f"{write(item.key)}: {write(item.value)}"
        if isinstance(item, dict):
            pairs = [write(Pair(*pair)) for pair in item.items()]
            return "{" + ", ".join(sorted(pairs) if canonical else pairs) + "}"
        if isinstance(item, list):
            return f"[{listed(item)}]"
        if isinstance(item, float):
            # Godot keeps many as 32-bit floats, and versions differ in the digits that they write.
            return format(item, ".6g") if canonical else repr(item)
        return json.dumps(item, ensure_ascii=False)

    def listed(items: Any) -> str:
        return ", ".join(map(str if set(map(type, items)) == {int} else write, items))

    return write(value)


def decode(data: bytes, path: str) -> str:
    """Godot reads UTF-8 alone."""
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise Unreadable(f"{path} is not UTF-8 text; restore it, or save it as UTF-8") from None


def _unescape(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        code = found[1]
        return chr(min(int(code[1:], 16), 0x10FFFF)) if code[1:] else _ESCAPES.get(code, code)

    if "\\" not in text:
        return text
    pairs = _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass")
    return pairs.decode("utf-16", "replace")


class _Reader:
    def __init__(self, data: bytes, path: str) -> None:
        self.text, self.path, self.at = decode(data, path), path, 0

    def sections(self, *, plain_tags: bool) -> list[Section]:
        sections = [Section("", {}, {})]
        try:
            while self._next():
                if self.text[self.at] == "[":
                    sections.append(self._plain_tag() if plain_tags else self._tag())
                else:
                    key = self._key()
                    sections[-1].values[key] = (
                        self._long() if key == "_subresources" else self._value()
                    )
        except (RecursionError, ValueError):
            raise self._fault("a value of a usual size") from None
        return sections

    def _next(self) -> str:
        """The next character that counts, or "" at the end."""
        self.at = self._match(_GAP, "").end()
        return self.text[self.at : self.at + 1]

    def _match(self, pattern: re.Pattern[str], expected: str) -> re.Match[str]:
        found = pattern.match(self.text, self.at)
        if found is None:
            raise self._fault(expected)
        self.at = found.end()
        return found

    def _take(self, mark: str) -> bool:
        found = self._next() == mark
        self.at += found
        return found

    def _fault(self, expected: str) -> Unreadable:
        if re.search(r"^<{7} ", self.text, re.MULTILINE):
            return Unreadable(f"{self.path} holds a merge conflict; resolve it")
        line = self.text.count("\n", 0, self.at) + 1
        return Unreadable(
            f"{self.path} can't be read: expected {expected} in line {line}; correct or restore it"
        )

    def _plain_tag(self) -> Section:
        return Section(self._match(_TAG, "a [section]")[1].strip().replace("\\]", "]"), {}, {})

    def _tag(self) -> Section:
        self.at += 1
        section = Section(self._match(_NAME, "a [section]")[0], {}, {})
        while not self._take("]"):
            key = self._key()
            section.attributes[key] = self._value()
        return section

    def _key(self) -> str:
        quoted, bare = self._match(_KEY, "key=value").groups()
        return bare if quoted is None else _unescape(quoted)

    def _long(self) -> Any:
        """A sidecar may hold thousands of lines here, and they are nearly always JSON."""
        try:
            value, self.at = json.JSONDecoder().raw_decode(self.text, self.at)
        except ValueError:
            return self._value()
        return value

    def _value(self) -> Any:
        first = self._next()
        if first and first in '"&^@':
            return _unescape(self._match(_STRING, 'a closing "')[1])
        if self._take("["):
            return self._items("]")
        if self._take("{"):
            pairs = self._items("}")
            if not all(isinstance(pair, Pair) for pair in pairs):
                raise self._fault("key: value")
            return {_hashable(key): value for key, value in pairs}
        if number := _NUMBER.match(self.text, self.at):
            self.at = number.end()
            return int(number[0]) if number[0].lstrip("-").isdigit() else float(number[0])
        word = self._match(_WORD, "a value")[0]
        if word in _WORDS:
            return _WORDS[word]
        if word[0] == "#":
            return Call(word, None)
        if not self._take("("):
            raise self._fault("a value")
        if word == "Object":
            self._next()
            kind = Call(self._match(_NAME, "a class")[0], None)
            self._take(",")
            return Call(word, (kind, *self._items(")")))
        return Call(word, tuple(self._arguments()))

    def _arguments(self) -> list[Any]:
        """An image or a mesh has millions of numbers here, which JSON's parser reads at once."""
        if numbers := _NUMBERS.match(self.text, self.at):
            with contextlib.suppress(ValueError):
                items: list[Any] = json.loads(f"[{numbers[1]}]")
                self.at = numbers.end()
                return items
        return self._items(")")

    def _items(self, end: str) -> list[Any]:
        items = []
        while not self._take(end):
            item = self._value()
            items.append(Pair(item, self._value()) if self._take(":") else item)
            if not self._take(",") and self._next() != end:
                raise self._fault(f"a comma or {end}")
        return items


def _hashable(key: Any) -> Any:
    return Call(write_value(key), None) if isinstance(key, list | dict | Call) else key
