"""A model's manifest, `<name>.manifest.json`: what the game may read about it."""

from typing import Annotated, Any, Literal, TypedDict

from msgspec import Meta

from stepseal.records.entry import Date, Json
from stepseal.records.record import Record

MANIFEST_SUFFIX = ".manifest.json"
_MADE_FROM = ("spec", "triangles", "class_fields", "lod_collision")


class ExtraFile(TypedDict):
    """A file beside the model."""

    file: str
    triangles: int


Manifest = TypedDict(
    "Manifest",
    {
        "format": Literal[1],
        "name": str,
        "class": str,
        "kind": Annotated[str, Meta(description="Its class's kind.")],
        "brief": Annotated[str, Meta(description="What it is for.")],
        "author": str | None,
        "licence": str | None,
        "replaces": Annotated[Json, Meta(description="As in pipeline.yaml.")],
        "file": Annotated[str, Meta(description="The model's path, from the manifest.")],
        "triangles": Annotated[int | None, Meta(description="Stored or drawn, if more.")],
        "bounds": Annotated[Json | None, Meta(description="`min` and `max`, in metres.")],
        "sockets": Annotated[Json, Meta(description="The node that provides each socket.")],
        "fields": Annotated[Json, Meta(description="The game's own data.")],
        "lods": Annotated[list[ExtraFile], Meta(description="Levels of detail, finest first.")],
        "collision": ExtraFile | None,
        "generator": Annotated[Json | None, Meta(description="The kit's `name` and `hash`.")],
        "date": Annotated[Date, Meta(description="In UTC.")],
    },
)
Manifest.__doc__ = "What the game may read about a model, <name>.manifest.json."


def compose_manifest(record: Record) -> Json | None:
    """All but the date and the generator's hash. None while an entry that it needs is missing.

    A read is bound to this, so it holds nothing that could change while the bytes stay the same:
    no limit, no path of a source and no estimate.
    """
    spec, counts, fields, extras = map(record.entry, _MADE_FROM)
    if not (spec and counts and fields and extras):
        return None
    generator, lods = spec["numbers"].get("generator"), extras["numbers"].get("lods")
    return {
        "format": 1,
        **spec["policy"],
        "file": extras.get("entry"),
        "triangles": counts["numbers"].get("triangles"),
        "bounds": fields["numbers"].get("bounds"),
        "sockets": fields["numbers"].get("sockets", {}),
        "fields": fields["policy"].get("fields", {}),
        "lods": [_file_of(level) for level in lods] if type(lods) is list else [],
        "collision": _file_of(extras["numbers"].get("collision")),
        "generator": {"name": generator} if generator else None,
    }


def stored_manifest(record: Record) -> Json:
    """With its date and its generator's hash. The record must be sealed."""
    core, build = compose_manifest(record), record.entry("build")
    assert core and build
    generator = core["generator"] and core["generator"] | {"hash": build["tool"]["hash"]}
    return core | {"generator": generator, "date": build["date"]}


def without_provenance(stored: Json) -> Json:
    core = {key: value for key, value in stored.items() if key != "date"}
    if type(core.get("generator")) is dict:
        core["generator"] = {k: v for k, v in core["generator"].items() if k != "hash"}
    return core


def _file_of(made: Any) -> Json | None:
    return {key: made.get(key) for key in ("file", "triangles")} if type(made) is dict else None
