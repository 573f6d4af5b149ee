"""A model's manifest, `<name>.manifest.json`: what the game may read about it."""

from collections.abc import Mapping
from typing import Any

from stepseal.records.entry import Entry

MANIFEST_SUFFIX = ".manifest.json"
MADE_FROM_STEPS = (1, 9, 10, 11)


def compose_manifest(steps: Mapping[int, Entry]) -> dict[str, Any]:
    """All but the date and the generator's hash, from the recorded steps alone.

    A read is bound to this, so it holds nothing that could change while the bytes stay the same:
    no limit, no path of a source and no estimate.
    """
    spec, counts, fields, extras = (steps[number] for number in MADE_FROM_STEPS)
    generator = spec["numbers"].get("generator")
    return {
        "format": 1,
        **spec["policy"],
        "file": extras.get("entry"),
        "triangles": counts["numbers"].get("triangles"),
        "bounds": fields["numbers"].get("bounds"),
        "sockets": fields["numbers"].get("sockets", {}),
        "fields": fields["policy"].get("fields", {}),
        "lods": [_file_of(level) for level in _listed(extras["numbers"].get("lods"))],
        "collision": _file_of(extras["numbers"].get("collision")),
        "generator": {"name": generator} if generator else None,
    }


def with_provenance(core: dict[str, Any], build: Entry) -> dict[str, Any]:
    """The manifest as it is stored. `build` is step 2's entry."""
    generator = core["generator"] and core["generator"] | {"hash": build["tool"].get("hash")}
    return core | {"generator": generator, "date": build["date"]}


def without_provenance(stored: dict[str, Any]) -> dict[str, Any]:
    core = {key: value for key, value in stored.items() if key != "date"}
    if type(core.get("generator")) is dict:
        core["generator"] = {k: v for k, v in core["generator"].items() if k != "hash"}
    return core


def _listed(value: Any) -> list[Any]:
    return value if type(value) is list else []


def _file_of(made: Any) -> dict[str, Any] | None:
    return {key: made.get(key) for key in ("file", "triangles")} if type(made) is dict else None
