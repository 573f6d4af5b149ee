"""What is in the game's folder of models."""

import os
import posixpath
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from stepseal.errors import StepsealError
from stepseal.policy.project import Project
from stepseal.records.manifest import MANIFEST_SUFFIX
from stepseal.records.record import MAX_BYTES, RECORD_SUFFIX, Record, parse_record
from stepseal.storage.files import Files

GAME_FILE = "project.godot"
JOURNAL_FOLDER = ".stepseal-undo"
SWAP_SUFFIXES = (".stepseal-old", ".stepseal-new", JOURNAL_FOLDER)
GLTF_SUFFIXES = (".glb", ".gltf")
# What Godot imports as a model, by itself or through a common add-on.
MODEL_SUFFIXES = (*GLTF_SUFFIXES, ".fbx", ".obj", ".blend", ".dae", ".escn", ".vrm", ".vox")
GDIGNORE = ".gdignore"
NOT_THE_GAMES = ("node_modules", "site-packages", "__pycache__")
_GODOTS_CACHES = (".godot", ".import")


class Installed(NamedTuple):
    """A record in the game. Paths are from the project's root."""

    folder: str  # "." for the root
    record: Record

    def path_of(self, name: str) -> str:
        return name if self.folder == "." else f"{self.folder}/{name}"

    @property
    def files(self) -> dict[str, str]:
        return {self.path_of(name): digest for name, digest in self.record.files.items()}

    @property
    def papers(self) -> list[str]:
        """The record and the manifest."""
        stem = self.path_of(self.record.model)
        return [stem + RECORD_SUFFIX, stem + MANIFEST_SUFFIX]

    @property
    def model_path(self) -> str | None:
        return self.record.model_file and self.path_of(self.record.model_file)


def game_entries(project: Project) -> Iterator[str]:
    """Every file and link in the game. A link to a folder, or a folder left by an interrupted
    swap, is not entered, and ends in a slash."""
    top = project.install_to
    yield from _entries(project, top, lambda path: posixpath.basename(path) in _GODOTS_CACHES)
    if project.game != top:
        others = _entries(project, project.game, lambda p: p == top or is_passed_over(project, p))
        for path in others:
            # Scripts and sounds may be linked in, and are no business of the audit's.
            is_link = path.endswith("/") and not path[:-1].endswith(SWAP_SUFFIXES)
            if not is_link or _holds_models(project.root / path):
                yield path


def is_passed_over(project: Project, folder: str) -> bool:
    """Outside install_to: whether a folder is hidden from Godot, or is not the game's own."""
    is_hidden = (project.root / folder / GDIGNORE).exists()
    return is_hidden or is_foreign(posixpath.basename(folder), project.addons)


def is_foreign(name: str, with_addons: bool) -> bool:
    """Whether a folder's name alone says that it is not the game's own."""
    return name.startswith(".") or name in NOT_THE_GAMES or (name == "addons" and not with_addons)


def _entries(project: Project, top: str, skips: Callable[[str], bool]) -> Iterator[str]:
    waiting = [top]
    while waiting:
        folder = waiting.pop()
        try:
            with os.scandir(os.path.join(project.root, folder)) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except (FileNotFoundError, NotADirectoryError):
            continue
        for entry in entries:
            path = f"{folder}/{entry.name}".removeprefix("./")
            if not (os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()):
                yield path
            elif entry.name.endswith(SWAP_SUFFIXES):
                yield f"{path}/"
            elif skips(path):
                continue
            elif entry.is_symlink():
                yield f"{path}/"
            else:
                waiting.append(path)


def _holds_models(folder: Path) -> bool:
    return any(is_model_file(name) for _, _, names in os.walk(folder) for name in names)


def has_model_files(project: Project) -> bool:
    return any(map(is_model_file, game_entries(project)))


def has_records(project: Project) -> bool:
    return any(path.endswith(RECORD_SUFFIX) for path in game_entries(project))


def is_model_file(path: str) -> bool:
    # On other systems' disks, macOS keeps a file's attributes in a twin whose name starts with ._
    return path.lower().endswith(MODEL_SUFFIXES) and not posixpath.basename(path).startswith("._")


def installed_models(project: Project) -> Iterator[Installed]:
    """Each record that can be read and stands under its own model's name, one at a time."""
    files = Files(project.root)
    for path in game_entries(project):
        if path.endswith(RECORD_SUFFIX):
            try:
                record = parse_record(files.read(path, MAX_BYTES), path)
            except StepsealError:
                continue
            folder, name = posixpath.split(path)
            if name == record.model + RECORD_SUFFIX:
                yield Installed(folder or ".", record)
