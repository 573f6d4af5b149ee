"""The game's export_presets.cfg."""

from pathlib import Path
from typing import Any, NamedTuple

from stepseal.engines.godot.game import GAME_FILE, Game, find_game, join
from stepseal.engines.godot.variant import Config, parse_config
from stepseal.errors import UsageError
from stepseal.policy.project import Project
from stepseal.records.release import release_name
from stepseal.storage.files import Files
from stepseal.storage.paths import PIPELINE_FILE
from stepseal.wording import suggestion

PRESETS_FILE = "export_presets.cfg"
LINUX, WINDOWS, MACOS = "Linux", "Windows Desktop", "macOS"
_EXTENSIONS = {WINDOWS: "exe", MACOS: "zip", "Web": "html", "Android": "apk"}
_HOW_TO_MAKE_ONE = (
    "in Godot's editor choose Project > Export > Add, then commit that file: "
    "many a .gitignore leaves it out"
)


class Preset(NamedTuple):
    section: str  # such as preset.0
    values: dict[str, Any]
    options: dict[str, Any]

    @property
    def name(self) -> str:
        return str(self.values["name"])

    @property
    def platform(self) -> str:
        return str(self.values.get("platform")).removesuffix("/X11")

    @property
    def architecture(self) -> str:
        return str(self.options.get("binary_format/architecture", "x86_64"))


def godot_game(project: Project, files: Files | None = None) -> Game:
    files = files or Files(project.root)
    folder = find_game(files, project.game)
    if folder is None:
        raise UsageError(
            f"there is no {GAME_FILE} in {project.game} or above it; "
            f"set install_to in {PIPELINE_FILE} to a folder in the Godot project"
        )
    return Game(files, folder)


def presets_config(game: Game) -> Config:
    path = join(game.folder, PRESETS_FILE)
    return game.parsed(path, parse_config) if game.has(path) else {}


def presets_of(game: Game) -> dict[str, Preset]:
    """By name. As in Godot, the list ends at the first missing number, and the first name wins."""
    config, number = presets_config(game), 0
    found: dict[str, Preset] = {}
    while "name" in config.get(section := f"preset.{number}", {}):
        preset = Preset(section, config[section], config.get(f"{section}.options", {}))
        found.setdefault(preset.name, preset)
        number += 1
    return found


def find_preset(game: Game, name: str) -> Preset:
    presets, path = presets_of(game), join(game.folder, PRESETS_FILE)
    if not presets:
        raise UsageError(f"the game has no export preset in {path}; {_HOW_TO_MAKE_ONE}")
    if name not in presets:
        raise UsageError(f"{path} has no preset called {name}; {suggestion(name, presets)}")
    if presets[name].values.get("encrypt_pck"):
        raise UsageError(
            f"{path}: {name} encrypts its pack, which then can't be judged; turn encryption off"
        )
    return presets[name]


def default_target(project: Project, game: Game, preset: Preset, debug: bool) -> Path:
    """The preset's own export path, or else a place that git and Godot both ignore."""
    if typed := str(preset.values.get("export_path") or ""):
        return in_game(game, typed)
    extension = _EXTENSIONS.get(preset.platform, preset.architecture)
    return project.cache_dir / "releases" / release_name(preset.name, debug) / f"game.{extension}"


def in_game(game: Game, typed: str) -> Path:
    """For a path in a preset, which may be absolute."""
    return game.files.root / game.folder / typed.removeprefix("res://")
