"""The project's files as the workbench uses them: pipeline.yaml, specs, picks and presets."""

import itertools
import json
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

from stepseal.errors import StepsealError
from stepseal.policy.load import parse_project
from stepseal.policy.project import Project
from stepseal.records.record import parse_stored_json
from stepseal.sources.specs import parse_spec, stored_spec
from stepseal.storage.atomic import json_bytes, write_bytes, write_json
from stepseal.storage.backups import keep_a_copy
from stepseal.storage.files import Files
from stepseal.storage.locks import locked
from stepseal.storage.paths import PIPELINE_FILE, inside, name_fault
from stepseal.storage.text import decode_text
from stepseal.workbench.workers import Painted

Json = dict[str, Any]

PICKS = "picks"
_SPEC, _PICK = ".spec.json", ".pick.json"
_MOST_BYTES = 1 << 20
_MOST_PICTURE_BYTES = 32 << 20
PRESETS_FILE = "presets.json"
# How far each preset lets a knob move either way, in percent of its range.
DEFAULT_PRESETS: dict[str, float] = {"minor": 5, "moderate": 15, "major": 35, "extreme": 65}


class Workspace:
    """The project as it is now. Its pipeline.yaml may be edited, or broken, at any time."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._last: tuple[bytes, Project] | None = None

    def project(self, *, rescan: bool = False) -> Project:
        """Parsed again when the file has changed. `rescan` also finds the packs' files anew."""
        data, last = (self.root / PIPELINE_FILE).read_bytes(), self._last
        if rescan or last is None or last[0] != data:
            last = self._last = data, parse_project(self.root, data)
        return last[1]


def _path_inside(root: Path, path: str) -> Path:
    if inside(root, path) is None:
        raise StepsealError(f"{path} leads outside the project; put a real file or folder there")
    return root / path


class Taken(StepsealError):
    """Saving would replace a file."""


def list_specs(project: Project) -> list[Json]:
    """The models' specs, other specs in the work folder, and picks. A bad one has an `error`."""
    found: dict[str, Json] = {}
    for model in project.models.values():
        if model.spec:
            about = {"kind": "model", "name": model.name, "class": model.model_class.name}
            found.setdefault(model.spec, about)
    for kind, folder, suffix in (("spec", project.work_dir, _SPEC), ("pick", PICKS, _PICK)):
        for path in sorted((project.root / folder).glob(f"*{suffix}")):
            about = {"kind": kind, "name": path.name.removesuffix(suffix)}
            found.setdefault(f"{folder}/{path.name}", about)
    files = Files(project.root)
    return [{"path": path, **about, **_content(files, path)} for path, about in found.items()]


def save_spec(project: Project, spec: Mapping[str, Any], *, replace: bool) -> Json:
    """A generated model's name means that model's spec, wherever it is kept."""
    name = _checked_name(spec["name"])
    model = project.models.get(name)
    path = (model and model.spec) or f"{project.work_dir}/{name}{_SPEC}"
    file = _path_inside(project.root, path)
    if file.exists():
        if not replace:
            kit = _content(Files(project.root), path).get("spec", spec)["generator"]
            other = "" if kit == spec["generator"] else f", made by another kit, {kit}"
            raise Taken(f"{path} is already there{other}; replace it, or give another name")
        keep_a_copy(project.root, file.name, file.read_bytes())
    write_json(file, _dated(spec))
    return {"path": path, "listed": any(each.spec == path for each in project.models.values())}


def save_pick(
    project: Project, spec: Mapping[str, Any], values: Json, kit_hash: str, painted: Painted
) -> Json:
    """Never replaces a pick: a name that is taken gets a number."""
    name, folder = _checked_name(spec["name"]), _path_inside(project.root, PICKS)
    stems = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    with locked(project.cache_dir, "picks"):
        stem = next(
            stem
            for stem in stems
            if not any((folder / (stem + suffix)).exists() for suffix in (_PICK, ".png"))
        )
        pick = {
            "format": 1,
            "note": spec["note"],
            "spec": _dated(spec),
            "values": values,  # all of them, in case the base changes
            "kit_hash": kit_hash,
            "numbers": painted.numbers,
            "picture": f"{stem}.png",
        }
        write_bytes(folder / ".gdignore", b"")
        write_bytes(folder / f"{stem}.png", painted.picture)
        write_bytes(folder / (stem + _PICK), json_bytes(pick))
    return {"path": f"{PICKS}/{stem}{_PICK}"}


def pick_picture(root: Path, name: str) -> bytes | None:
    try:
        return Files(root).read(f"{PICKS}/{_checked_name(name)}.png", _MOST_PICTURE_BYTES)
    except StepsealError:
        return None


def _content(files: Files, path: str) -> Json:
    try:
        data = files.read(path, _MOST_BYTES)
        content = {}
        if path.endswith(_PICK):
            pick = parse_stored_json(data, path)
            data, content["pick"] = json.dumps(pick.get("spec")).encode(), _about(files, path, pick)
        content["spec"] = parse_spec(data, path)
        json.dumps(content, allow_nan=False)
    except StepsealError as error:
        return {"error": str(error)}
    except (ValueError, TypeError):
        return {"error": f"{path} holds a value that JSON doesn't allow; give plain values"}
    return content


def _about(files: Files, path: str, pick: Json) -> Json:
    numbers, values = pick.get("numbers"), pick.get("values")
    return {
        "kit_hash": pick.get("kit_hash"),
        "triangles": numbers.get("triangles") if isinstance(numbers, dict) else None,
        "values": values if isinstance(values, dict) else None,
        "has_picture": (files.root / f"{path.removesuffix(_PICK)}.png").is_file(),
    }


def _checked_name(name: str) -> str:
    if fault := name_fault(name):
        raise StepsealError(f"the name {fault}; give one that a file can have")
    return name


def _dated(spec: Mapping[str, Any]) -> Json:
    return stored_spec({**spec, "date": date.today().isoformat()})


def read_presets(project: Project) -> dict[str, float]:
    try:
        stored = json.loads(decode_text(_path_inside(project.root, PRESETS_FILE).read_bytes()))
    except FileNotFoundError:
        return dict(DEFAULT_PRESETS)
    except (ValueError, RecursionError):
        stored = None
    if not isinstance(stored, dict) or not all(map(_is_percent, stored.values())):
        raise StepsealError(
            f"{PRESETS_FILE} must give each preset a number from 0 to 100, "
            f'as in {{"minor": 5}}; fix it'
        )
    return DEFAULT_PRESETS | stored


def save_presets(project: Project, changes: dict[str, float]) -> dict[str, float]:
    """A file with a mistake in it is refused, and stays for its owner to fix."""
    with locked(project.cache_dir, "presets"):
        presets = read_presets(project) | changes
        write_json(_path_inside(project.root, PRESETS_FILE), presets)
    return presets


def _is_percent(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= 100
