"""The building blocks of the schema.

`read` judges one value, reports what is wrong, and returns the value or None. `all_fine` judges
a whole column of values at C speed, and is True only if `read` would neither report nor change
any of them: an animated character holds some 50,000 objects, nearly always flawless.
"""

import copy
import math
import re
from collections.abc import Collection, Iterable
from dataclasses import KW_ONLY, dataclass
from itertools import chain
from operator import itemgetter
from typing import Any, ClassVar

from stepseal.gltf.validate.report import Report, shown
from stepseal.gltf.validate.state import Json, Validation, escaped

_LARGEST_WHOLE = 2**1023


def whole(value: Any) -> int | None:
    """JSON may write 3 as 3.0."""
    if type(value) is float and value.is_integer():
        return int(value)
    return value if type(value) is int and abs(value) < _LARGEST_WHOLE else None


def number(value: Any) -> float | None:
    if type(value) is int and abs(value) >= _LARGEST_WHOLE:
        return math.inf if value > 0 else -math.inf
    return value if type(value) in (int, float) else None


def _only(values: Iterable[Any], *kinds: type) -> bool:
    return set(map(type, values)).issubset(kinds)


def _mismatch(
    model: Validation, pointer: str, expected: str, value: Any, in_list: bool = False
) -> None:
    code = "ARRAY_TYPE_MISMATCH" if in_list else "TYPE_MISMATCH"
    model.error(code, pointer, f"expected {expected}, got {shown(value)}")


def _not_listed(model: Validation, pointer: str, value: Any, known: Collection[Any]) -> None:
    expected = ", ".join(map(str, known))
    model.warn("VALUE_NOT_IN_LIST", pointer, f"expected one of {expected}, got {shown(value)}")


class Rule:
    def read(self, value: Any, pointer: str, model: Validation) -> Any:
        return value

    def read_element(self, value: Any, pointer: str, model: Validation) -> Any:
        return self.read(value, pointer, model)

    def all_fine(self, values: list[Any], model: Validation) -> bool:
        return False


class Anything(Rule):
    def all_fine(self, values: list[Any], model: Validation) -> bool:
        return True


class Flag(Rule):
    def read(self, value: Any, pointer: str, model: Validation) -> Any:
        if type(value) is bool:
            return value
        _mismatch(model, pointer, "true or false", value)
        return None

    def all_fine(self, values: list[Any], model: Validation) -> bool:
        return _only(values, bool)


class Text(Rule):
    """`known` values are only advice; `added` maps more of them to the extension that adds each."""

    def __init__(self, known: str = "", pattern: str = "", added: Json | None = None) -> None:
        self.known, self.pattern, self.added = known.split(), pattern, added or {}

    def _known(self, model: Validation) -> list[str]:
        return self.known + [text for text, name in self.added.items() if name in model.extensions]

    def read(self, value: Any, pointer: str, model: Validation, in_list: bool = False) -> Any:
        if type(value) is not str:
            _mismatch(model, pointer, "text", value, in_list)
            return None
        if self.pattern and not re.fullmatch(self.pattern, value):
            model.error("PATTERN_MISMATCH", pointer, f"{shown(value)} isn't like {self.pattern}")
            return None
        if self.known and value not in self._known(model):
            _not_listed(model, pointer, value, self._known(model))
        return value

    def read_element(self, value: Any, pointer: str, model: Validation) -> Any:
        return self.read(value, pointer, model, in_list=True)

    def all_fine(self, values: list[Any], model: Validation) -> bool:
        if self.pattern or not _only(values, str):
            return False
        return not self.known or set(values).issubset(self._known(model))


class Number(Rule):
    """From `low` to `high`, or strictly `above`; `also` is allowed wherever it lies."""

    def __init__(
        self,
        low: float = -math.inf,
        high: float = math.inf,
        *,
        above: float | None = None,
        below: float | None = None,
        also: float | None = None,
    ) -> None:
        self.low = low if above is None else math.nextafter(above, math.inf)
        self.high = high if below is None else math.nextafter(below, -math.inf)
        self.also = also
        ends = {"at least": low, "above": above, "at most": high, "below": below}
        self.range = " and ".join(
            f"{word} {end:g}"
            for word, end in ends.items()
            if end is not None and math.isfinite(end)
        )

    def read(self, value: Any, pointer: str, model: Validation, in_list: bool = False) -> Any:
        found = number(value)
        if found is None:
            _mismatch(model, pointer, "a number", value, in_list)
            return None
        return self._within(found, pointer, model)

    def read_element(self, value: Any, pointer: str, model: Validation) -> Any:
        return self.read(value, pointer, model, in_list=True)

    def _within(self, value: float, pointer: str, model: Validation) -> Any:
        finite = math.isfinite(value)
        if finite and (self.low <= value <= self.high or value == self.also):
            return value
        expected = self.range if finite else "a finite number"
        model.error("VALUE_NOT_IN_RANGE", pointer, f"expected {expected}, got {shown(value)}")
        return None

    def all_fine(self, values: list[Any], model: Validation) -> bool:
        return _only(values, int, float) and self._all_within(values)

    def _all_within(self, values: list[Any]) -> bool:
        low, high = max(self.low, -1e300), min(self.high, 1e300)
        return low <= min(values) and max(values) <= high


class Whole(Number):
    def read(self, value: Any, pointer: str, model: Validation, in_list: bool = False) -> Any:
        found = whole(value)
        if found is None:
            _mismatch(model, pointer, "a whole number", value, in_list)
            return None
        return self._within(found, pointer, model)

    def all_fine(self, values: list[Any], model: Validation) -> bool:
        return _only(values, int) and self._all_within(values)


class Code(Whole):
    """One of OpenGL's constants. Another draws only a warning, and reads as None."""

    def __init__(self, *known: int) -> None:
        self.known = known

    def _within(self, value: float, pointer: str, model: Validation) -> Any:
        if value in self.known:
            return value
        _not_listed(model, pointer, value, self.known)
        return None

    def _all_within(self, values: list[Any]) -> bool:
        return set(values).issubset(self.known)


class Index(Rule):
    """Points into a top-level list; with no list named, another check resolves it."""

    def __init__(self, into: str = "") -> None:
        self.into = into

    def read(self, value: Any, pointer: str, model: Validation) -> Any:
        if whole(value) is None:
            _mismatch(model, pointer, "an index", value)
            return None
        return self.read_element(value, pointer, model)

    def read_element(self, value: Any, pointer: str, model: Validation) -> Any:
        index = whole(value)
        if index is None or index < 0:
            model.error("INVALID_INDEX", pointer, f"expected an index, got {shown(value)}")
            return None
        if self.into in model.rootless:  # reported for the extension as a whole
            return None
        if self.into and index >= (size := model.sizes[self.into]):
            message = f"it points to number {shown(index)} of the {self.into}, and there are {size}"
            model.error("UNRESOLVED_REFERENCE", pointer, message)
            return None
        if index in model.holes.get(self.into, ()):
            model.error("UNRESOLVED_REFERENCE", pointer, "it points to a broken entry")
            return None
        return index

    def all_fine(self, values: list[Any], model: Validation) -> bool:
        size = model.sizes[self.into] if self.into else _LARGEST_WHOLE
        if model.holes.get(self.into) or not _only(values, int):
            return False
        return min(values) >= 0 and max(values) < size


@dataclass
class List(Rule):
    element: Rule
    length: int | None = None
    _: KW_ONLY
    unique: bool = False
    partial: bool = False  # whether the good elements are still of use beside a broken one

    def read(self, value: Any, pointer: str, model: Validation) -> Any:
        if type(value) is not list:
            _mismatch(model, pointer, "a list", value)
        elif not value:
            model.error("EMPTY_ENTITY", pointer, "the list is empty; leave it out or fill it")
        elif self.length and len(value) != self.length:
            message = f"expected {self.length} values, got {len(value)}"
            model.error("ARRAY_LENGTH_NOT_IN_LIST", pointer, message)
        else:
            return self._read_elements(value, pointer, model)
        return None

    def _read_elements(self, values: list[Any], pointer: str, model: Validation) -> Any:
        if self.unique:
            plain = [value for value in values if type(value) in (int, float, str)]
            if len(set(plain)) < len(plain):
                model.error("DUPLICATE_ELEMENTS", pointer, "the list holds a value twice")
        if self.element.all_fine(values, model):
            return values
        values = [
            self.element.read_element(value, f"{pointer}/{index}", model)
            for index, value in enumerate(values)
        ]
        return values if self.partial or None not in values else None

    def all_fine(self, values: list[Any], model: Validation) -> bool:
        if not _only(values, list) or not all(values):
            return False
        if self.length and set(map(len, values)) != {self.length}:
            return False
        if not self.element.all_fine(list(chain.from_iterable(values)), model):
            return False
        return not self.unique or all(len(set(value)) == len(value) for value in values)


@dataclass
class Table(Rule):
    """An object whose keys the file chooses."""

    element: Rule

    def read(self, value: Any, pointer: str, model: Validation, in_list: bool = False) -> Any:
        if type(value) is not dict:
            _mismatch(model, pointer, "an object", value, in_list)
        elif not value:
            model.error("EMPTY_ENTITY", pointer, "the object is empty; leave it out or fill it")
        else:
            return {
                key: self.element.read_element(item, f"{pointer}/{escaped(key)}", model)
                for key, item in value.items()
            }
        return None

    def read_element(self, value: Any, pointer: str, model: Validation) -> Any:
        return self.read(value, pointer, model, in_list=True)

    def all_fine(self, values: list[Any], model: Validation) -> bool:
        if not _only(values, dict) or not all(values):
            return False
        return self.element.all_fine([item for table in values for item in table.values()], model)


class Object(Rule):
    """`kind` is the name by which extensions attach to it. A key ending in `!` is required."""

    def __init__(self, kind: str, properties: dict[str, Rule]) -> None:
        self.required = [key[:-1] for key in properties if key.endswith("!")]
        self.properties = {key.rstrip("!"): rule for key, rule in properties.items()}
        self.properties |= {"extras": Anything(), "extensions": Extensions(kind)}

    def read(self, value: Any, pointer: str, model: Validation, in_list: bool = False) -> Any:
        if type(value) is not dict:
            _mismatch(model, pointer, "an object", value, in_list)
            return None
        for key in self.required:
            if value.get(key) is None:
                model.error("UNDEFINED_PROPERTY", pointer, f"{key} is missing")
        for key, item in list(value.items()):
            if key not in self.properties:
                model.warn("UNEXPECTED_PROPERTY", f"{pointer}/{escaped(key)}", "it has no meaning")
                del value[key]
            elif not self.properties[key].all_fine([item], model):
                value[key] = self.properties[key].read(item, f"{pointer}/{key}", model)
        return value

    def read_element(self, value: Any, pointer: str, model: Validation) -> Any:
        return self.read(value, pointer, model, in_list=True)

    def all_fine(self, values: list[Any], model: Validation) -> bool:
        if not _only(values, dict):
            return False
        keys = set().union(*values)
        if not keys.issuperset(self.required) or not keys.issubset(self.properties):
            return False
        for key in keys:
            try:
                column = list(map(itemgetter(key), values))
            except KeyError:
                if key in self.required:
                    return False
                column = [value[key] for value in values if key in value]
            if not self.properties[key].all_fine(column, model):
                return False
        return True


class _Entry(Object):
    def read_element(self, value: Any, pointer: str, model: Validation) -> Any:
        return self.read(value, pointer, model)


class Objects(List):
    """A top-level list. A broken entry reads as an empty one, so the others keep their indices."""

    def __init__(self, kind: str, properties: dict[str, Rule], *, core: bool = True) -> None:
        entry = _Entry if core else Object  # they differ in the code for an entry's wrong type
        super().__init__(entry(kind, {"name": Text(), **properties}), partial=True)

    def read(self, value: Any, pointer: str, model: Validation) -> Any:
        entries = super().read(value, pointer, model)
        return entries and [entry or {} for entry in entries]


@dataclass
class Extensions(Rule):
    kind: str

    # Extension -> the kind of object that it attaches to -> its rule. Filled by extensions.py.
    JUDGED: ClassVar[dict[str, dict[str, Rule]]] = {}
    BEYOND_KHRONOS: ClassVar[dict[str, dict[str, Rule]]] = {}  # faults here are only blockers

    def read(self, value: Any, pointer: str, model: Validation) -> Any:
        if type(value) is not dict:
            _mismatch(model, pointer, "an object", value)
            return None
        found = {
            name: self._read_one(name, body, f"{pointer}/{escaped(name)}", model)
            for name, body in value.items()
        }
        return {name: body for name, body in found.items() if body is not None}

    def _read_one(self, name: str, body: Any, pointer: str, model: Validation) -> Any:
        if name not in model.extensions:
            model.error("UNDECLARED_EXTENSION", pointer, "extensionsUsed doesn't list it")
        if type(body) is not dict:
            _mismatch(model, pointer, "an object", body)
            body = {}
        if name not in model.extensions:
            return None
        if name in model.rootless.values() and self.kind in self.JUDGED[name]:
            message = f"the model's own extensions lack {name}"
            model.error("UNSATISFIED_DEPENDENCY", pointer, message)
        if name in self.JUDGED:
            return self._read_known(self.JUDGED[name], body, pointer, model)
        if name in self.BEYOND_KHRONOS:
            aside = copy.copy(model)
            aside.report = Report(blockers=model.report.blockers)
            aside.error = model.block  # type: ignore[method-assign]
            self._read_known(self.BEYOND_KHRONOS[name], copy.deepcopy(body), pointer, aside)
        return body

    def _read_known(
        self, places: dict[str, Rule], body: Json, pointer: str, model: Validation
    ) -> Any:
        if self.kind in places:
            return places[self.kind].read(body, pointer, model)
        model.error("UNEXPECTED_EXTENSION_OBJECT", pointer, "this extension doesn't belong here")
        return None
