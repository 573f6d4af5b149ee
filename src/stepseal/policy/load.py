"""Finds a project and reads its pipeline.yaml."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from stepseal.errors import UsageError
from stepseal.policy.classes import read_class
from stepseal.policy.examples import without_examples
from stepseal.policy.json_schema import schema_of
from stepseal.policy.keys import attributes_from
from stepseal.policy.models import ModelReader
from stepseal.policy.project import Model, Project
from stepseal.policy.sections.pipeline import Pipeline, ProjectKeys
from stepseal.policy.typed_paths import project_path
from stepseal.policy.typed_yaml import TypedFile
from stepseal.policy.yaml_tree import MAX_CHARACTERS
from stepseal.storage.paths import CACHE_FOLDER, PIPELINE_FILE, find_root, folded, is_within
from stepseal.storage.text import decode_text
from stepseal.wording import suggestion


def load_project(start: Path | None = None) -> Project:
    root = find_root(start)
    try:
        with open(root / PIPELINE_FILE, "rb") as file:
            data = file.read(4 * MAX_CHARACTERS + 8)
    except OSError as error:
        raise UsageError(f"{PIPELINE_FILE}: can't be read ({error.strerror})") from None
    return parse_project(root, data)


def parse_project(root: Path, data: bytes, filename: str = PIPELINE_FILE) -> Project:
    """The project that `data` describes. Its packs are matched against the files under `root`."""
    try:
        file = TypedFile(decode_text(data), filename)
    except ValueError as error:
        raise UsageError(f"{filename}: {error}") from None
    settings = without_examples(file.read(schema_of(Pipeline)))
    places: dict[str, Any] = {
        key: project_path(file, root, (key,), settings[key])
        for key in ("install_to", "game_dir", "work_dir", "credits")
        if key in settings
    }
    if "kits" in settings:
        places["kits"] = tuple(project_path(file, root, ("kits",), kit) for kit in settings["kits"])
    classes = settings.get("classes", {})
    project = Project(
        root=root,
        settings=settings,
        classes={name: read_class(file, root, name, entry) for name, entry in classes.items()},
        **attributes_from(ProjectKeys, settings) | places,
    )
    _check_folders(file, project)
    _check_engine(file, project)
    _check_commands(file, project)
    return replace(project, models=ModelReader(file, project).read())


def select_models(project: Project, names: Sequence[str]) -> list[Model]:
    """The named models, or all of them. An empty selection is an error."""
    for name in names:
        if name not in project.models:
            raise UsageError(f"no model is named {name}; {suggestion(name, project.models)}")
    if not project.models:
        raise UsageError(f"{PIPELINE_FILE} lists no models; add one under `models` or `packs`")
    return [project.models[name] for name in dict.fromkeys(names or project.models)]


def _check_commands(file: TypedFile, project: Project) -> None:
    for tier, checks in project.tiers.by_name().items():
        for name, check in checks.items():
            if fault := check.fault():
                raise file.fault(("tiers", tier, name), fault)


def _check_engine(file: TypedFile, project: Project) -> None:
    engine = project.engine
    if engine.sheets and engine.kind != "godot":
        raise file.fault(("engine", "sheets"), "needs a real engine; set `kind: godot`")
    if engine.scene and not engine.sheets:
        raise file.fault(("engine", "scene"), "only lights Godot's sheets; set `sheets: true`")


def _check_folders(file: TypedFile, project: Project) -> None:
    work, game = folded(project.work_dir), folded(project.install_to)
    for key, folder in (("work_dir", work), ("install_to", game)):
        if folder == "." or is_within(folder, CACHE_FOLDER) or is_within(folder, ".git"):
            wider = ", and set `game_dir: .`" if (key, folder) == ("install_to", ".") else ""
            raise file.fault((key,), f"can't be {folder}; give it a folder of its own{wider}")
    if not is_within(project.install_to, project.game):
        raise file.fault(("game_dir",), f"must hold install_to ({project.install_to}); widen it")
    if is_within(work, game) or is_within(game, work):
        key = "work_dir" if "work_dir" in project.settings else "install_to"
        raise file.fault(
            (key,),
            f"work_dir ({project.work_dir}) and install_to ({project.install_to}) overlap; "
            "set work_dir to another folder, such as model_work",
        )
