"""YAML or JSON text as a tree of untyped nodes that know their lines."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from stepseal.errors import UsageError

MAX_CHARACTERS = 16_000_000
MAX_DEPTH = 64
MAX_NODES = 1_000_000  # with every alias written out

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_SURROGATES = re.compile(r"(?<!\\)\\u(d[89ab]\w\w)\\u(d[c-f]\w\w)", re.IGNORECASE)
_THOUSANDS = re.compile(r"\d{3}")
_HINTS = {
    "escape": "put a path with backslashes in single quotes, or write it with /",
    "hexdecimal": "put a path with backslashes in single quotes, or write it with /",
    "cannot start any token": "indent with spaces, and quote text that starts with @, ` or %",
    "nesting depth": "flatten it",
    "tab character": "indent with spaces",
    "mapping values are not allowed": "check the indentation, and quote text that holds ': '",
    "alphabetic or numeric": "quote text that starts with * or &",
}


class Node:
    """`value` is text, a list of nodes, or a tuple of (key, value) pairs of nodes."""

    __slots__ = ("end", "flow", "line", "plain", "size", "start", "value")

    def __init__(self, value: Any, event: Any, plain: bool = False) -> None:
        self.value = value
        self.plain = plain
        self.line: int = event.start_mark.line + 1
        self.start: int = event.start_mark.index
        self.end: int = event.end_mark.index
        self.flow = bool(getattr(event, "flow_style", False))
        self.size = 1


def read_tree(text: str, filename: str) -> Node | None:
    """None for a file with nothing in it."""
    if len(text) > MAX_CHARACTERS:
        raise UsageError(f"{filename}: is over {MAX_CHARACTERS} characters; list models as packs")
    if conflict := re.search(r"^<{7} ", text, re.MULTILINE):
        line = text.count("\n", 0, conflict.start()) + 1
        raise UsageError(f"{filename}:{line}: holds a merge conflict; resolve it")
    if filename.lower().endswith(".json"):
        text = _SURROGATES.sub(_astral_character, text).replace("\t", " ")
    try:
        return _Builder(yaml.parse(text, Loader=_Loader), filename).document()
    except yaml.MarkedYAMLError as error:
        raise UsageError(_syntax_fault(error, filename, text)) from None
    except (yaml.YAMLError, UnicodeError):
        raise UsageError(f"{filename}: holds control characters; save it as plain text") from None


def _astral_character(pair: re.Match[str]) -> str:
    return bytes.fromhex(pair.group(1) + pair.group(2)).decode("utf-16-be")


def _syntax_fault(error: yaml.MarkedYAMLError, filename: str, text: str) -> str:
    mark = error.problem_mark or error.context_mark
    problem = str(error.problem)
    hint = next(
        (hint for words, hint in _HINTS.items() if words in problem),
        "check the indentation, brackets and quotes",
    )
    if error.context_mark and mark and error.context_mark.line != mark.line:
        hint += f" from line {error.context_mark.line + 1} on"
    if pasted := re.search(r"(^ *|:)\xa0", text, re.MULTILINE):
        line = text.count("\n", 0, pasted.start()) + 1
        hint = f"replace the no-break space on line {line} with a plain one"
    return f"{filename}:{mark.line + 1 if mark else 1}: {problem}; {hint}"


class _Builder:
    def __init__(self, events: Iterator[Any], filename: str) -> None:
        self.events = events
        self.filename = filename
        self.anchors: dict[str, Node] = {}
        self.nodes = 0

    def fault(self, event: Any, message: str) -> UsageError:
        return UsageError(f"{self.filename}:{event.start_mark.line + 1}: {message}")

    def document(self) -> Node | None:
        root = None
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                node = self.node(event, 0)
                if node.value == "":
                    continue
                if root is not None:
                    raise self.fault(event, "a second document starts here; remove the ---")
                root = node
        return root

    def node(self, event: Any, depth: int) -> Node:
        before = self.nodes
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.fault(event, f"no anchor &{event.anchor} ends above; quote a leading *")
            node = self.anchors[event.anchor]
            self.count(event, node.size)
            return node
        if event.tag and not event.tag.endswith(("2002:str", "2002:int", "2002:float")):
            raise self.fault(event, f"the tag {event.tag} is not read; quote a leading !")
        self.count(event, 1)
        if isinstance(event, yaml.ScalarEvent):
            plain = not event.style and not (event.tag or "").endswith("str")
            node = Node(event.value, event, plain)
        else:
            node = self.collection(event, depth)
        node.size = self.nodes - before
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def count(self, event: Any, nodes: int) -> None:
        self.nodes += nodes
        if self.nodes > MAX_NODES:
            raise self.fault(event, f"is over {MAX_NODES} values with its aliases; use fewer")

    def collection(self, start: Any, depth: int) -> Node:
        if depth >= MAX_DEPTH:
            raise self.fault(start, f"is nested over {MAX_DEPTH} deep; flatten it")
        children = []
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            children.append(self.node(event, depth + 1))
        if isinstance(start, yaml.SequenceStartEvent):
            return Node(children, start)
        pairs = list(zip(children[::2], children[1::2], strict=True))
        return Node(tuple(_rejoin_thousands(pairs) if start.flow_style else pairs), start)


def _rejoin_thousands(pairs: list[tuple[Node, Node]]) -> list[tuple[Node, Node]]:
    """YAML reads `{cap: 10,000}` as a cap of 10 and a key `000`."""
    joined: list[tuple[Node, Node]] = []
    for key, value in pairs:
        last = joined[-1][1] if joined else None
        if (
            last is not None
            and last.plain
            and key.plain
            and value.value == ""
            and key.start == last.end + 1
            and _THOUSANDS.fullmatch(key.value)
        ):
            last.value += "," + key.value
            last.end = key.end
        else:
            joined.append((key, value))
    return joined
