"""Holds a spec against a kit's description, which is plain JSON. It runs no kit."""

from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from stepseal.kit._knobs import fault_of, range_of

Json = Mapping[str, Any]


class MissingValue(KeyError):
    """A kit asked for a key that no knob and no base has."""


class Values(dict[str, Any]):
    """What a kit's build is given. `values["size.0"]` is `values["size"][0]`."""

    def __missing__(self, key: str) -> Any:
        found: Any = self
        for name in str(key).split("."):
            places = found if isinstance(found, dict) else ()
            if isinstance(found, list | tuple) and name.isdecimal() and int(name) < len(found):
                found = found[int(name)]
            elif name in places:
                found = found[name]
            else:
                fix = fix_for(name, map(str, places))
                raise MissingValue(f"no knob and no base gives the value {key}; {fix}")
        return found

    def get(self, key: str, default: Any = None) -> Any:
        try:
            return self[key]
        except MissingValue:
            return default


def spec_faults(description: Json, spec: Json) -> list[str]:
    """One line for each way in which the spec doesn't fit the kit."""
    return [fault for _, fault in placed_faults(description, spec)]


def placed_faults(description: Json, spec: Json) -> Iterator[tuple[str, str]]:
    """Each fault after its place in the spec, such as values.size.0."""
    version, base, bases = description["schema"], spec.get("base"), description["bases"]
    if spec.get("schema") not in (None, version):
        fix = f'check its values against the knobs, then set "schema" to {version}'
        yield (
            "schema",
            f"the spec is for schema {spec['schema']} and the kit is at {version}; {fix}",
        )
    if base is not None and base not in bases:
        fix = fix_for(base, bases) if bases else 'leave "base" out, or give the kit BASES'
        yield "base", f"the kit has no base {base}; {fix}"
        return
    knobs = {knob["key"]: knob for knob in description["knobs"]}
    given = [key for key, _ in flattened(spec.get("values") or {}, knobs)]
    for key in dict.fromkeys(given):
        if key not in knobs:
            yield f"values.{key}", f"the kit has no knob {key}; {fix_for(key, knobs)}"
        elif given.count(key) > 1:
            yield f"values.{key}", f"{key} is given twice; keep one"
    values = knob_values(description, spec)
    for key, knob in knobs.items():
        if fault := fault_of(knob, values):
            yield (
                f"values.{key}",
                fault if key in given else f"{fault}; give it in the spec's values",
            )


def base_name(description: Json, spec: Json) -> str | None:
    return spec.get("base") or next(iter(description["bases"]), None)


def knob_values(description: Json, spec: Json) -> dict[str, Any]:
    """Every knob's value: the spec's, else the base's, else the default."""
    values = {knob["key"]: knob["default"] for knob in description["knobs"]}
    values.update(description["bases"].get(base_name(description, spec), {}))
    given = flattened(spec.get("values") or {}, values)
    values.update([(key, value) for key, value in given if key in values])
    return values


def flattened(values: Any, keys: Iterable[str], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Lets `{"size": [1, 2]}` stand for `{"size.0": 1, "size.1": 2}`."""
    for name, value in values.items() if isinstance(values, Mapping) else enumerate(values):
        key = f"{prefix}{name}"
        nested = isinstance(value, Mapping | list | tuple)
        if nested and any(known.startswith(f"{key}.") for known in keys):
            yield from flattened(value, keys, f"{key}.")
        else:
            yield key, value


def nested_values(description: Json, base: Json, values: Json) -> Values:
    """A kit's base, with each knob's value at its key's path."""
    tree: Any = {key: value for key, value in base.items() if "." not in key}
    flat = {key: value for key, value in base.items() if "." in key}
    for knob in description["knobs"]:
        # Specs that say 2 and 2.0, or 0 and -0.0, have one digest, so they must build alike.
        value, kind = values[knob["key"]], knob["kind"]
        flat[knob["key"]] = (
            value + 0.0 if kind == "num" else int(value) if kind in ("whole", "seed") else value
        )
    for key, value in flat.items():
        tree = _with(tree, key.split("."), value)
    return Values(tree)


def _with(tree: Any, path: list[str], value: Any) -> Any:
    if not path:
        return value
    name, rest = path[0], path[1:]
    if isinstance(tree, Mapping) or not name.isdecimal():
        table = dict(tree) if isinstance(tree, Mapping) else {}
        return table | {name: _with(table.get(name), rest, value)}
    items = list(tree) if isinstance(tree, list | tuple) else []
    items += [None] * (int(name) + 1 - len(items))
    items[int(name)] = _with(items[int(name)], rest, value)
    return items


def fix_for(name: str, known: Iterable[str]) -> str:
    names = {each.lower(): each for each in known}
    if close := get_close_matches(name.lower(), names, 1):
        return f"did you mean {names[close[0]]}?"
    return f"it has: {', '.join(names.values()) or 'none'}"


def clamped(description: Json, values: Json) -> dict[str, Any]:
    """Every knob's value, moved into the range that the choices now give it."""
    moved = dict(values)
    for knob in description["knobs"]:
        if "least" in knob:
            least, most = range_of(knob, values)
            moved[knob["key"]] = min(max(values[knob["key"]], least), most)
    return moved
