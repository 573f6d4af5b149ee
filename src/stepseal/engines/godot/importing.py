"""Imports a user's Godot 4 project before a command runs in it, if that is needed.

Only the editor imports. Without it a game can't load its assets or find a `class_name`, and after
an asset changes it loads the old one. An import takes seconds, so a stamp in .godot/ says what the
last one saw.
"""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from stepseal import process
from stepseal.engines.godot.game import Game
from stepseal.errors import StepsealError
from stepseal.process.running import describe_exit
from stepseal.storage.atomic import write_bytes
from stepseal.storage.digests import digest_bytes, digest_file
from stepseal.storage.files import Files
from stepseal.storage.locks import locked
from stepseal.storage.paths import CACHE_FOLDER

_STAMP = ".godot/stepseal-import"
# What Godot imports or registers. A plug-in's own kinds are known by their .import files.
_ASSETS = (
    *(".png", ".jpg", ".jpeg", ".webp", ".svg", ".bmp", ".tga", ".exr", ".hdr"),
    *(".glb", ".gltf", ".bin", ".fbx", ".obj", ".mtl", ".dae", ".blend", ".escn"),
    *(".wav", ".ogg", ".mp3", ".ttf", ".otf", ".woff", ".woff2", ".fnt", ".csv", ".glsl"),
    *(".import", ".gdextension", ".scn", ".res"),
)
# Of these files, an import keeps only the names of classes and the UIDs.
_TEXTS = (".gd", ".tscn", ".tres", ".uid", "project.godot")
_REGISTERED = re.compile(
    rb"^(?:@\w+.*)?(?:class_name|extends)\b.*|^\[gd_\w+ .*uid=.*|^uid://.*", re.MULTILINE
)
_NEEDS_IMPORT = re.compile(rb"\bclass_name\b|[\"*]uid://")


def import_if_needed(
    godot: Sequence[str], root: Path, game: str, env: Mapping[str, str], timeout: float
) -> None:
    """Raises StepsealError if Godot fails. What it says of single files is left to the command."""
    folder, cache = root / game, root / CACHE_FOLDER
    with locked(cache, f"import {os.path.realpath(folder)}"):
        if not _is_due(folder):
            return
        home = cache / "godot" / "import-home"
        version = process.run([*godot, "--version"], cwd=root, env=env, home=home, timeout=60)
        if not re.search(r"^4\.\d", version.output, re.MULTILINE):
            return
        before, log = _state(folder), cache / "godot" / "import.log"
        argv = [*godot, "--headless", "--path", game, "--import"]
        finished = process.run(argv, cwd=root, env=env, home=home, timeout=timeout, log=log)
        if finished.code:
            how = f"timed out after {timeout:g} s" if finished.timed_out else None
            raise StepsealError(
                f"Godot {how or describe_exit(finished.code)} while it imported the project; "
                f"see {log.relative_to(root).as_posix()}"
            )
        after = _state(folder)
        # An asset that was saved meanwhile may have been imported as it was before.
        if all(after.get(path) == before[path] for path in before if not is_sidecar(path)):
            write_bytes(folder / _STAMP, _stamp(folder, after), durable=False)


def is_sidecar(path: str) -> bool:
    """Whether an import may write it, beside a file of the project."""
    return path.endswith((".import", ".uid"))


def game_files(game: Path) -> Iterator[str]:
    """The files that Godot sees, by their paths from the game's folder."""
    return Game(Files(game), "").walk("")


def is_godot4(game: Path) -> bool:
    """Godot 3 writes a config_version of 4 or less."""
    return not re.search(rb"(?m)^config_version\s*=\s*[1-4]\b", _read(game / "project.godot"))


def _is_due(game: Path) -> bool:
    if not is_godot4(game):
        return False
    if stamp := _read(game / _STAMP):
        return stamp != _stamp(game, _state(game))
    return any(
        path.lower().endswith(_ASSETS)
        or (path.endswith(_TEXTS) and _NEEDS_IMPORT.search(_read(game / path)))
        for path in game_files(game)
    )


def _state(game: Path) -> dict[str, str]:
    paths = set(game_files(game))
    state = {}
    for path in sorted(paths):
        with contextlib.suppress(OSError):
            if path == "project.godot":
                state[path] = digest_file(game / path)
            elif path.endswith(_TEXTS):
                state[path] = repr(_REGISTERED.findall(_read(game / path)))
            elif path.lower().endswith(_ASSETS) or f"{path}.import" in paths:
                status = os.stat(game / path)
                state[path] = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return state


def _stamp(game: Path, state: dict[str, str]) -> bytes:
    made = (*game.glob(".godot/imported/*"), *game.glob(".godot/global_script_class_cache.cfg"))
    return digest_bytes(ascii([state, sorted(path.name for path in made)]).encode()).encode()


def _read(path: Path) -> bytes:
    return path.read_bytes().removeprefix(b"\xef\xbb\xbf") if path.is_file() else b""
