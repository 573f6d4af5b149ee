"""The model under test, and what the checks have learnt of it so far.

Once the schema has been read, every value in the document is well formed or None, and every
index resolves. Later checks rely on that, and pass over a None: it has been reported already.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from stepseal.gltf.validate.report import MOST_ISSUES, Issue, Report, Stop

Json = dict[str, Any]

BYTE, UBYTE, SHORT, USHORT, UINT, FLOAT = 5120, 5121, 5122, 5123, 5125, 5126
COMPONENT_BYTES = {BYTE: 1, UBYTE: 1, SHORT: 2, USHORT: 2, UINT: 4, FLOAT: 4}
COMPONENTS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}
_COMPONENT_NAMES = {
    BYTE: "byte",
    UBYTE: "unsigned byte",
    SHORT: "short",
    USHORT: "unsigned short",
    UINT: "unsigned int",
    FLOAT: "float",
}

Format = tuple[Any, Any, bool]  # type, componentType, normalized


class Span(NamedTuple):
    """Where an accessor's elements lie in a buffer."""

    buffer: int
    start: int
    end: int
    stride: int


class Validation:
    def __init__(self, document: Json, report: Report) -> None:
        self.document, self.report = document, report
        self.extensions: set[str] = set()  # those declared in extensionsUsed
        self.sizes: dict[str, int] = {}  # the length of each list that an index can point into
        self.holes: dict[str, set[int]] = {}  # and its entries that aren't objects
        self.rootless: dict[str, str] = {}  # list -> the absent root extension that would hold it
        self.buffers: dict[int, memoryview] = {}  # those that could be read in full
        self.spans: dict[int, Span] = {}  # by accessor, for those that fit their buffer view
        self.view_uses: dict[int, str] = {}
        self.accessor_uses: dict[int, str] = {}
        self.value_rules: dict[int, tuple[str, ...]] = {}  # accessor -> names in values.RULES
        self.vertex_counts: dict[int, int] = {}  # indices accessor -> the fewest that it indexes

    def error(self, code: str, pointer: str, message: str) -> None:
        self.report.errors.append(Issue(code, message, pointer))
        if len(self.report.errors) >= MOST_ISSUES:
            raise Stop

    def fatal(self, code: str, pointer: str, message: str) -> None:
        self.error(code, pointer, message)
        raise Stop

    def warn(self, code: str, pointer: str, message: str) -> None:
        if len(self.report.warnings) < MOST_ISSUES:
            self.report.warnings.append(Issue(code, message, pointer))

    def block(self, code: str, pointer: str, message: str) -> None:
        if len(self.report.blockers) < MOST_ISSUES:
            self.report.blockers.append(Issue(code, message, pointer))

    def all(self, kind: str) -> list[Json]:
        return self.document.get(kind) or []

    def each(self, kind: str) -> Iterator[tuple[str, Json]]:
        return children(self.document, kind, "")

    def at(self, kind: str, index: int | None) -> Json:
        """Empty for a missing or broken index."""
        return {} if index is None else self.document[kind][index]

    def stride_of(self, accessor: Json) -> int | None:
        return self.at("bufferViews", accessor.get("bufferView")).get("byteStride")

    def use_view(self, index: int | None, use: str, pointer: str) -> None:
        if index is not None and (first := self.view_uses.setdefault(index, use)) != use:
            message = f"buffer view {index} holds {first}, so it can't hold {use} too"
            self.error("BUFFER_VIEW_TARGET_OVERRIDE", pointer, message)

    def use_accessor(self, index: int, use: str, view_use: str, pointer: str) -> Json:
        if (first := self.accessor_uses.setdefault(index, use)) != use:
            message = f"accessor {index} holds {first}, so it can't hold {use} too"
            self.error("ACCESSOR_USAGE_OVERRIDE", pointer, message)
        accessor = self.document["accessors"][index]
        self.use_view(accessor.get("bufferView"), view_use, pointer)
        return accessor

    def expect_values(self, accessor: int, rule: str) -> None:
        rules = self.value_rules.get(accessor, ())
        if rule not in rules:
            self.value_rules[accessor] = (*rules, rule)

    def check_format(self, accessor: Json, allowed: list[Format], code: str, pointer: str) -> bool:
        found = format_of(accessor)
        if found in allowed:
            return True
        expected = " or ".join(map(_format_name, allowed))
        self.error(code, pointer, f"expected {expected}, got {_format_name(found)}")
        return False


def children(parent: Json, key: str, pointer: str) -> Iterator[tuple[str, Any]]:
    for index, child in enumerate(parent.get(key) or ()):
        yield f"{pointer}/{key}/{index}", child


def extension(owner: Json, name: str) -> Json | None:
    return (owner.get("extensions") or {}).get(name)


def escaped(key: str) -> str:
    return key.replace("~", "~0").replace("/", "~1")


def format_of(accessor: Json) -> Format:
    return accessor.get("type"), accessor.get("componentType"), accessor.get("normalized") is True


def formats(types: str, *, plain: tuple[int, ...] = (), unit: tuple[int, ...] = ()) -> list[Format]:
    """Each of the types with each component type: `plain` as stored, `unit` normalized."""
    kinds = [(kind, False) for kind in plain] + [(kind, True) for kind in unit]
    return [(shape, kind, normalized) for shape in types.split() for kind, normalized in kinds]


def _format_name(found: Format) -> str:
    shape, kind, normalized = found
    return f"{shape} of {'normalized ' * normalized}{_COMPONENT_NAMES.get(kind, 'unknown type')}"
