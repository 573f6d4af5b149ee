"""A Godot project on disk: its settings, and what res://, uid:// and class names stand for."""

import contextlib
import hashlib
import posixpath
import re
from collections.abc import Callable, Iterator
from functools import cached_property, wraps
from typing import Any, TypeVar

from stepseal.engines.godot.variant import Config, parse_config
from stepseal.errors import StepsealError
from stepseal.storage.files import FileFault, Files
from stepseal.storage.paths import is_plain_relative

GAME_FILE = "project.godot"
SIDECAR = ".import"
RES, UID = "res://", "uid://"
TEXT_RESOURCES = (".tres", ".tscn")
BINARY_RESOURCES = (".res", ".scn", ".material", ".mesh", ".anim", ".shape", ".occ", ".multimesh")
SCRIPTS = (".gd", ".cs")
MAX_BYTES = 256 << 20

_UID_IN_HEADER = re.compile(rb'\[gd_[^\n]*? uid="(uid://\w+)"')
_UID_IN_SIDECAR = re.compile(rb'^uid="(uid://\w+)"', re.MULTILINE)
_CLASS_NAME = re.compile(r"^(?:[^#\n]*\s)?class_name\s+(\w+)", re.MULTILINE)
# In the spelling of GDScript or of C#, in lower case.
_IMPORT_HOOK = re.compile(
    rb"add_?scene_?(post_?import|format_?importer)_?plugin|register_?gltf_?document_?extension"
)

T = TypeVar("T")


def join(folder: str, name: str) -> str:
    return name if folder in ("", ".") else f"{folder}/{name}"


def md5(data: bytes) -> str:
    return hashlib.md5(data, usedforsecurity=False).hexdigest()


def find_game(files: Files, folder: str) -> str | None:
    """The nearest folder with a project.godot, from `folder` up to the root, which is ""."""
    folder = "" if folder == "." else folder
    while GAME_FILE not in files.names_in(folder):
        if not folder:
            return None
        folder = folder.rpartition("/")[0]
    return folder


def _shared(work: Callable[["Game"], T]) -> cached_property[T]:
    """Worked out once, for all the models of the game."""

    @wraps(work)
    def watched(game: "Game") -> T:
        with game.files.for_every_model():
            return work(game)

    return cached_property(watched)


class Game:
    """One look at the game in `folder`. Paths are from stepseal's root, like those of `files`."""

    def __init__(self, files: Files, folder: str) -> None:
        self.files = files
        self.folder = "" if folder == "." else folder
        self._parsed: dict[tuple[str, object], Any] = {}
        self._uids: dict[str, str | None] = {}

    def has(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return name in self.files.names_in(folder)

    def parsed(self, path: str, parse: Callable[[bytes, str], T]) -> T:
        """What `parse` makes of a file's bytes and path, worked out once."""
        self.files.stat(path)  # a build remembers which files each model depends on
        if (path, parse) not in self._parsed:
            self._parsed[path, parse] = parse(self.files.read_hashed(path, MAX_BYTES)[0], path)
        result: T = self._parsed[path, parse]
        return result

    @property
    def settings(self) -> Config:
        """project.godot; empty if there is none."""
        path = join(self.folder, GAME_FILE)
        return self.parsed(path, parse_config) if self.has(path) else {}

    @property
    def importer_defaults(self) -> dict[str, Any]:
        return self.settings.get("importer_defaults", {})

    def is_up_to_date(self, path: str, data: bytes) -> bool | None:
        """Whether Godot last imported these bytes at that path. None if it has no note of any."""
        name = f"{posixpath.basename(path)}-{md5(self.res(path).encode())}.md5"
        note = join(self.folder, f".godot/imported/{name}")
        return md5(data).encode() in self.files.read(note) if self.has(note) else None

    def inner(self, path: str) -> str:
        """A path from the game's folder."""
        return path.removeprefix(f"{self.folder}/") if self.folder else path

    def res(self, path: str) -> str:
        return RES + self.inner(path)

    def resolve(self, reference: str, uid: str | None = None, base: str = "") -> str | None:
        """The path for a res://, uid:// or relative reference, whether or not a file is there.

        As in Godot, a UID that some file has wins over the path beside it. None if there is only
        an unknown UID, or if the path leaves the game.
        """
        path = None
        if reference.startswith(UID):
            uid = reference
        elif reference:
            start = "" if reference.startswith(RES) else self.inner(f"{base}/")
            inner = posixpath.normpath(start + reference.removeprefix(RES)).lstrip("/")
            path = join(self.folder, inner) if is_plain_relative(inner) else None
        if not uid or (path and self.uid_of(path) == uid):
            return path
        found = self._paths_by_uid.get(uid)
        return found if found and self.uid_of(found, again=True) == uid else path

    def uid_of(self, path: str, *, again: bool = False) -> str | None:
        if again or path not in self._uids:
            self._uids[path] = None
            with contextlib.suppress(StepsealError), self.files.for_every_model():
                self._uids[path] = self._read_uid(path)
        return self._uids[path]

    def walk(self, folder: str) -> Iterator[str]:
        """The files that Godot sees below a folder."""
        names = self.files.names_in(folder)
        if ".gdignore" in names or (GAME_FILE in names and folder != self.folder):
            return
        for name, is_folder in sorted(names.items()):
            if not name.startswith("."):
                yield from self.walk(join(folder, name)) if is_folder else [join(folder, name)]

    @_shared
    def classes(self) -> dict[str, str]:
        """The script of each class_name."""
        classes: dict[str, str] = {}
        for path in self.walk(self.folder):
            if path.endswith(".gd"):
                with contextlib.suppress(FileFault):
                    text = self.files.read(path, MAX_BYTES).decode("utf-8-sig", "replace")
                    classes |= dict.fromkeys(_CLASS_NAME.findall(text)[:1], path)
        return classes

    @_shared
    def import_plugins(self) -> dict[str, list[str]]:
        """The scripts of each enabled add-on that hooks into a model's import, by plugin.cfg."""
        plugins = {}
        enabled = self.settings.get("editor_plugins", {}).get("enabled")
        for reference in getattr(enabled, "arguments", None) or ():
            config = self.resolve(str(reference))
            if config and self.has(config):  # Godot turns a missing one off
                files = self.walk(posixpath.dirname(config))
                scripts = [path for path in files if path.endswith(SCRIPTS)]
                if any(map(self._hooks_imports, scripts)):
                    plugins[config] = scripts
        return plugins

    def _hooks_imports(self, script: str) -> bool:
        with contextlib.suppress(FileFault):
            return bool(_IMPORT_HOOK.search(self.files.read(script, MAX_BYTES).lower()))
        return False

    @_shared
    def _paths_by_uid(self) -> dict[str, str]:
        return {uid: path for path in self.walk(self.folder) if (uid := self.uid_of(path))}

    def _read_uid(self, path: str) -> str | None:
        found = None
        if self.has(f"{path}.uid"):
            return self.files.read(f"{path}.uid", MAX_BYTES).decode(errors="replace").strip()
        if self.has(path + SIDECAR):
            found = _UID_IN_SIDECAR.search(self.files.read(path + SIDECAR, MAX_BYTES))
        elif path.endswith(TEXT_RESOURCES):
            found = _UID_IN_HEADER.search(self.files.read(path, MAX_BYTES), 0, 1024)
        elif path.endswith(BINARY_RESOURCES):
            from stepseal.engines.godot.binary import parse_binary

            return parse_binary(self.files.read(path, MAX_BYTES), path).uid
        return found[1].decode() if found else None
