"""Reads YAML or JSON by its schema, so `no` is a name where a name is due and faults have lines."""

from typing import Any

from stepseal.errors import UsageError
from stepseal.policy.json_schema import Schema
from stepseal.policy.scalars import NULLS, to_any, to_number, to_switch
from stepseal.policy.yaml_tree import Node, read_tree
from stepseal.wording import suggestion

Keys = tuple[str | int, ...]

_EXPECTED = {
    "object": "keys and values",
    "array": "a list such as [a, b]",
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "null": "nothing",
}


def read_typed(text: str, schema: Schema, filename: str) -> Any:
    return TypedFile(text, filename).read(schema)


class TypedFile:
    def __init__(self, text: str, filename: str) -> None:
        self.filename = filename
        self.root = read_tree(text, filename)

    def read(self, schema: Schema) -> Any:
        if self.root is None:
            raise UsageError(f"{self.filename}: is empty; it needs at least `format: 1`")
        return self._value(self.root, schema, ())

    def fault(self, keys: Keys, message: str) -> UsageError:
        """An error that names the line of the value at `keys`, or of its nearest parent."""
        node, line = self.root, 1
        for key in keys:
            if node is not None and isinstance(node.value, tuple):
                pair = next((pair for pair in node.value if pair[0].value == key), None)
                node, line = (pair[1], pair[0].line) if pair else (None, line)
            elif node is not None and isinstance(node.value, list) and isinstance(key, int):
                node = node.value[key]
                line = node.line
        return self._fault(line, keys, message)

    def _fault(self, line: int, keys: Keys, message: str) -> UsageError:
        place = ".".join(map(str, keys)) + ": " if keys else ""
        return UsageError(f"{self.filename}:{line}: {place}{message}")

    def _value(self, node: Node, schema: Schema, keys: Keys) -> Any:
        if "anyOf" in schema or isinstance(schema.get("type"), list):
            return self._any_of(node, schema, keys)
        kind = schema.get("type")
        empty = node.plain and node.value in NULLS
        if isinstance(node.value, tuple) and kind in ("object", None):
            return self._mapping(node, self._pairs(node, keys), schema, keys)
        if isinstance(node.value, list) and kind in ("array", None):
            return self._sequence(node, node.value, schema, keys)
        if empty and kind == "object":
            return self._mapping(node, {}, schema, keys)
        if empty and kind == "array":
            return self._sequence(node, [], schema, keys)
        if not isinstance(node.value, str) or kind in ("object", "array"):
            raise self._wrong_type(node, [str(kind)], keys)
        try:
            return _scalar(node, schema)
        except ValueError as error:
            raise self._fault(node.line, keys, str(error)) from None

    def _wrong_type(self, node: Node, kinds: list[str], keys: Keys) -> UsageError:
        expected = " or ".join(_EXPECTED[kind] for kind in kinds)
        got = {"object": "keys and values", "array": "a list"}.get(_shape(node))
        hint = "; put the text in quotes" if got and "string" in kinds else ""
        return self._fault(
            node.line, keys, f"expected {expected}, got {got or repr(node.value[:60])}{hint}"
        )

    def _any_of(self, node: Node, schema: Schema, keys: Keys) -> Any:
        forms = schema.get("anyOf") or [{**schema, "type": kind} for kind in schema["type"]]
        shape = _shape(node)
        if shape:
            fitting = [form for form in forms if form.get("type") in (shape, None)]
        elif node.plain and node.value in NULLS:
            fitting = sorted(forms, key=lambda form: form.get("type") != "null")
        else:
            fitting = [form for form in forms if form.get("type") not in ("object", "array")]
            # Quotes ask for text; without them text is the last resort.
            fitting.sort(key=lambda form: (form.get("type") == "string") == node.plain)
        errors = []
        for form in fitting:
            try:
                return self._value(node, form, keys)
            except UsageError as error:
                errors.append(error)
        raise errors[0] if errors else self._wrong_type(node, [f["type"] for f in forms], keys)

    def _pairs(self, node: Node, keys: Keys) -> dict[str, tuple[Node, Node]]:
        merged: dict[str, tuple[Node, Node]] = {}
        own: dict[str, tuple[Node, Node]] = {}
        for key, value in node.value:
            if not isinstance(key.value, str):
                raise self._fault(key.line, keys, "a key must be text; put it in quotes")
            if key.value in own:
                first = own[key.value][0].line
                message = f"{key.value} is repeated (first on line {first}); keep one"
                raise self._fault(key.line, keys, message)
            if key.plain and key.value == "<<":
                for other in value.value if isinstance(value.value, list) else [value]:
                    if not isinstance(other.value, tuple):
                        raise self._wrong_type(other, ["object"], (*keys, "<<"))
                    merged = self._pairs(other, keys) | merged
            else:
                own[key.value] = (key, value)
        return merged | own

    def _mapping(
        self, node: Node, pairs: dict[str, tuple[Node, Node]], schema: Schema, keys: Keys
    ) -> dict[str, Any]:
        known = schema.get("properties", {})
        others = schema.get("additionalProperties", True)
        result = {}
        for name, (key, value) in pairs.items():
            form = known.get(name, others)
            if form is False:
                split_text = node.flow and value.value == ""
                fix = "quote a value that holds a comma" if split_text else suggestion(name, known)
                raise self._fault(key.line, keys, f"unknown key {name}; {fix}")
            result[name] = self._value(value, {} if form is True else form, (*keys, name))
        for name in schema.get("required", ()):
            if name not in result:
                about = known.get(name, {}).get("description", "")
                raise self.fault(keys, f"{name} is missing; add it. {about}".rstrip())
        return result

    def _sequence(self, node: Node, items: list[Node], schema: Schema, keys: Keys) -> list[Any]:
        least, most = schema.get("minItems", 0), schema.get("maxItems", len(items))
        if not least <= len(items) <= most:
            bound = f"at least {least}" if len(items) < least else f"at most {most}"
            raise self._fault(node.line, keys, f"expected {bound} items, got {len(items)}")
        form = schema.get("items", {})
        return [self._value(item, form, (*keys, index)) for index, item in enumerate(items)]


def _shape(node: Node) -> str:
    """The schema's word for a collection; empty for a scalar."""
    if isinstance(node.value, tuple):
        return "object"
    return "array" if isinstance(node.value, list) else ""


def _scalar(node: Node, schema: Schema) -> Any:
    kind, text = schema.get("type"), node.value
    value: Any
    if kind == "string":
        value = text
        if len(text.strip()) < schema.get("minLength", 0):
            raise ValueError("is empty; fill it in")
    elif kind == "boolean":
        value = to_switch(text)
    elif kind in ("integer", "number"):
        value = to_number(text, whole=kind == "integer")
        _check_bounds(value, schema)
    else:
        value = to_any(text) if node.plain else text
        if kind == "null" and value is not None:
            raise ValueError(f"expected nothing, got {text!r}")
    if "const" in schema and value != schema["const"]:
        raise ValueError(f"expected {schema['const']}, got {text}; is it for a newer stepseal?")
    if "enum" in schema and value not in schema["enum"]:
        raise ValueError(f"{text} is not allowed; {suggestion(text, map(str, schema['enum']))}")
    return value


def _check_bounds(value: float, schema: Schema) -> None:
    if value < schema.get("minimum", value):
        raise ValueError(f"expected at least {schema['minimum']}, got {value}")
    if value > schema.get("maximum", value):
        raise ValueError(f"expected at most {schema['maximum']}, got {value}")
    if "exclusiveMinimum" in schema and value <= schema["exclusiveMinimum"]:
        raise ValueError(f"expected more than {schema['exclusiveMinimum']}, got {value}")
