"""The legacy list: models that may stay in the game without a record, while they are unchanged."""

import os
from collections.abc import Iterable, Mapping
from typing import Annotated, Literal, NamedTuple, NotRequired, TypedDict, cast

from msgspec import Meta

from stepseal.errors import StepsealError
from stepseal.policy.json_schema import misfit
from stepseal.policy.keys import Key, closed
from stepseal.policy.project import Project
from stepseal.records.entry import Json
from stepseal.records.record import parse_stored_json
from stepseal.storage.atomic import write_json
from stepseal.storage.files import FileFault, Files
from stepseal.storage.paths import LEGACY_FILE, case_fault, is_plain_relative

FORMAT = 1
_MAX_BYTES = 64 << 20
# Only editors check the pattern: a wrong digest refuses its own model, and not the whole list.
_Digest = Annotated[str, Meta(extra_json_schema={"pattern": "^[0-9a-f]{64}$"})]


@closed
class _StoredModel(TypedDict):
    """A model that was in the game before the gate was."""

    files: Annotated[
        dict[str, _Digest | None],
        Key(
            "The SHA-256 of the model and all that it references, by path from the project's "
            "root. null for a file that was missing."
        ),
    ]
    shape: NotRequired[Annotated[str, Key("A signature of its shape, to find lookalikes by.")]]
    scene: NotRequired[Annotated[Json, Key("Its names and bounds, to compare a new version with.")]]
    settings: NotRequired[
        Annotated[dict[str, str], Key("Its import settings that aren't Godot's defaults.")]
    ]
    imported: NotRequired[Annotated[Json, Key("Its names at its path, under those settings.")]]


@closed
class LegacyList(TypedDict):
    """The models that `stepseal audit` lets stand without a record, while they are unchanged."""

    format: Literal[1]
    models: Annotated[dict[str, _StoredModel], Key("By path from the project's root.")]
    meshes: NotRequired[
        Annotated[
            dict[str, list[_Digest]],
            Key("The meshes that may stay baked into scenes and resources, by file."),
        ]
    ]


class Legacy(NamedTuple):
    """Paths are from the project's root. A file that was missing has no digest."""

    files: dict[str, str | None]
    shape: str | None = None
    scene: Json | None = None
    settings: dict[str, str] | None = None  # None if it was listed before settings were
    imported: Json | None = None

    def why_changed(self, files: Files) -> str | None:
        for path, listed in self.files.items():
            try:
                if files.digest(path) != listed:
                    return f"{path} {'was changed' if listed else 'was added'} after adoption"
            except FileFault as fault:
                if listed or case_fault(files.root, path):
                    return str(fault)
        return None


def has_legacy_list(project: Project) -> bool:
    return os.path.lexists(project.root / LEGACY_FILE)


def read_legacy(project: Project) -> dict[str, Legacy]:
    """By the model's path."""
    if not has_legacy_list(project):
        return {}
    return parse_legacy(Files(project.root).read(LEGACY_FILE, _MAX_BYTES), LEGACY_FILE)


def read_legacy_meshes(project: Project) -> dict[str, list[str]] | None:
    """None if baked meshes have never been listed."""
    if not has_legacy_list(project):
        return None
    return parse_legacy_meshes(Files(project.root).read(LEGACY_FILE, _MAX_BYTES), LEGACY_FILE)


def parse_legacy(data: bytes, filename: str) -> dict[str, Legacy]:
    return {path: Legacy(**entry) for path, entry in _parse(data, filename)["models"].items()}


def parse_legacy_meshes(data: bytes, filename: str) -> dict[str, list[str]] | None:
    return _parse(data, filename).get("meshes")


def _parse(data: bytes, filename: str) -> LegacyList:
    try:
        stored = parse_stored_json(data, filename)
    except StepsealError as error:
        raise StepsealError(f"{error}; restore it from version control") from None
    version, models = stored.get("format"), stored.get("models", {})
    if type(version) is int and version > FORMAT:
        raise StepsealError(f"{filename} has format {version}; upgrade stepseal to read it")
    if misfit(stored, LegacyList) or not all(map(_has_plain_paths, models, models.values())):
        raise StepsealError(f"{filename} is not a legacy list; restore it from version control")
    return cast(LegacyList, stored)


def write_legacy(
    project: Project, models: Mapping[str, Legacy], meshes: Mapping[str, list[str]] | None = None
) -> None:
    """With no `meshes`, those that are listed stay."""
    meshes = read_legacy_meshes(project) if meshes is None else meshes
    stored = {
        path: {"files": dict(sorted(files.items()))}
        | ({"shape": shape} if shape else {})
        | ({"scene": scene} if scene else {})
        | ({} if settings is None else {"settings": settings})
        | ({"imported": imported} if imported else {})
        for path, (files, shape, scene, settings, imported) in sorted(models.items())
    }
    baked = {} if meshes is None else {"meshes": dict(sorted(meshes.items()))}
    write_json(project.root / LEGACY_FILE, {"format": FORMAT, "models": stored} | baked)


def strike_off(project: Project, paths: Iterable[str]) -> None:
    """Take models off the list, so that their old bytes can't come back as legacy."""
    listed, struck = read_legacy(project), set(paths)
    if not struck.isdisjoint(listed):
        write_legacy(project, {path: old for path, old in listed.items() if path not in struck})


def _has_plain_paths(model: str, entry: _StoredModel) -> bool:
    return entry["files"].get(model) is not None and all(map(is_plain_relative, entry["files"]))
