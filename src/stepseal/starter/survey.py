"""What is in a folder before it is a project: a Godot game, its engine, and its models."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from stepseal.errors import StepsealError
from stepseal.gltf.count import count_triangles
from stepseal.pipeline.game.installed import (
    GAME_FILE,
    GDIGNORE,
    GLTF_SUFFIXES,
    is_foreign,
    is_model_file,
)
from stepseal.policy.sections.engine import Engine
from stepseal.sources.imported import read_document
from stepseal.storage.files import Files
from stepseal.storage.paths import is_within

_PROGRAMS = (
    "godot",
    "godot4",
    "godot3-server",
    "godot3",
    "godot-mono",
    "org.godotengine.Godot",
    "/Applications/Godot.app/Contents/MacOS/Godot",
)
_MAJOR_OF_CONFIG = {"3": "3", "4": "3", "5": "4"}


class Measured(NamedTuple):
    triangles: int
    skinned: bool
    node_names: frozenset[str]


@dataclass
class Survey:
    """Paths are from the root, which is itself "."."""

    games: list[str] = field(default_factory=list)  # folders with a project.godot, outermost first
    models: list[str] = field(default_factory=list)
    measured: dict[str, Measured] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)
    hidden: list[str] = field(default_factory=list)  # folders with a .gdignore

    @property
    def in_game(self) -> list[str]:
        """The models that Godot sees in the outermost game."""
        game = self.games[0] if self.games else None
        hidden = [folder for folder in self.hidden if game and not is_within(game, folder)]
        return [
            path
            for path in self.models
            if game and is_within(path, game) and not any(is_within(path, each) for each in hidden)
        ]


def survey(root: Path) -> Survey:
    found = Survey()
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(n for n in subfolders if not is_foreign(n, with_addons=True))
        if "pyvenv.cfg" in names:
            subfolders.clear()
            continue
        here = Path(folder).relative_to(root)
        if GAME_FILE in names:
            found.games.append(here.as_posix())
        if GDIGNORE in names:
            found.hidden.append(here.as_posix())
        found.models += [(here / name).as_posix() for name in sorted(names) if is_model_file(name)]
    found.games.sort(key=lambda game: (game != ".", game.count("/")))
    measure(root, found.models, found)
    return found


def measure(root: Path, paths: list[str], found: Survey) -> None:
    files = Files(root)
    for path in paths:
        if path.lower().endswith(GLTF_SUFFIXES):
            try:
                document = read_document(files, path)
                triangles = max(count_triangles(document))
                names = frozenset(str(node.get("name")) for node in document.get("nodes", ()))
                found.measured[path] = Measured(triangles, bool(document.get("skins")), names)
            except StepsealError as error:
                found.unreadable[path] = str(error).removeprefix(f"{path}: ")


def find_engine(root: Path, game: str) -> tuple[str, str] | None:
    """The command and version of a Godot on this machine that can open the game."""
    from stepseal.engines import engine_version

    settings = (root / game / GAME_FILE).read_text(encoding="utf-8-sig", errors="replace")
    config = re.search(r"^config_version\s*=\s*(\d+)", settings, re.MULTILINE)
    major = _MAJOR_OF_CONFIG.get(config[1], "") if config else ""
    for program in filter(None, (os.environ.get("GODOT"), os.environ.get("GODOT4"), *_PROGRAMS)):
        try:
            version = str(engine_version(Engine("godot", (program,), timeout=20), root))
        except StepsealError:
            continue
        if version.startswith(major):
            return program, version
    return None
