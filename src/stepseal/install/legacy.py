"""The legacy list: models that may stay in the game without a record, while they are unchanged."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from stepseal.errors import StepsealError
from stepseal.policy.project import Project
from stepseal.records.record import parse_stored_json
from stepseal.storage.atomic import write_json
from stepseal.storage.files import FileFault, Files
from stepseal.storage.paths import LEGACY_FILE, case_fault, is_plain_relative

FORMAT = 1
_MAX_BYTES = 64 << 20


class Legacy(NamedTuple):
    """Paths are from the project's root. A file that was missing has no digest."""

    files: dict[str, str | None]
    shape: str | None = None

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


def parse_legacy(data: bytes, filename: str) -> dict[str, Legacy]:
    try:
        stored = parse_stored_json(data, filename)
    except StepsealError as error:
        raise StepsealError(f"{error}; restore it from version control") from None
    version, models = stored.get("format"), stored.get("models")
    if type(version) is int and version > FORMAT:
        raise StepsealError(f"{filename} has format {version}; upgrade stepseal to read it")
    if version != FORMAT or type(models) is not dict or not all(map(_is_whole, models.items())):
        raise StepsealError(f"{filename} is not a legacy list; restore it from version control")
    return {path: Legacy(entry["files"], entry.get("shape")) for path, entry in models.items()}


def write_legacy(project: Project, models: Mapping[str, Legacy]) -> None:
    stored = {
        path: {"files": dict(sorted(files.items()))} | ({"shape": shape} if shape else {})
        for path, (files, shape) in sorted(models.items())
    }
    write_json(project.root / LEGACY_FILE, {"format": FORMAT, "models": stored})


def strike_off(project: Project, paths: Iterable[str]) -> None:
    """Take models off the list, so that their old bytes can't come back as legacy."""
    listed, struck = read_legacy(project), set(paths)
    if not struck.isdisjoint(listed):
        write_legacy(project, {path: old for path, old in listed.items() if path not in struck})


def _is_whole(item: tuple[str, Any]) -> bool:
    model, entry = item
    files = entry.get("files") if type(entry) is dict else None
    return (
        type(files) is dict
        and type(files.get(model)) is str
        and all(map(is_plain_relative, files))
        and all(digest is None or type(digest) is str for digest in files.values())
        and type(entry.get("shape", "")) is str
    )
