"""What is in the game's folder of models."""

import os
import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from stepseal.errors import StepsealError
from stepseal.project.files import Files
from stepseal.project.policy import Project
from stepseal.records.manifest import MANIFEST_SUFFIX
from stepseal.records.record import MAX_BYTES, RECORD_SUFFIX, Record, parse_record

SWAP_SUFFIXES = (".stepseal-old", ".stepseal-new")
GLTF_SUFFIXES = (".glb", ".gltf")
# What Godot imports as a model, by itself or through a common add-on.
MODEL_SUFFIXES = (*GLTF_SUFFIXES, ".fbx", ".obj", ".blend", ".dae", ".escn", ".vrm", ".vox")
_GODOTS_CACHES = (".godot", ".import")


class Installed(NamedTuple):
    """A record in the game. Paths are from the project's root."""

    folder: str
    record: Record

    @property
    def files(self) -> dict[str, str]:
        return {f"{self.folder}/{name}": digest for name, digest in self.record.files.items()}

    @property
    def papers(self) -> list[str]:
        """The record and the manifest."""
        stem = f"{self.folder}/{self.record.model}"
        return [stem + RECORD_SUFFIX, stem + MANIFEST_SUFFIX]

    @property
    def model_path(self) -> str | None:
        return self.record.model_file and f"{self.folder}/{self.record.model_file}"


def game_entries(project: Project) -> Iterator[str]:
    """Every file and link under install_to. A link to a folder, or a folder left by an interrupted
    swap, is not entered, and ends in a slash."""
    waiting = [project.install_to]
    while waiting:
        folder = waiting.pop()
        try:
            with os.scandir(os.path.join(project.root, folder)) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except (FileNotFoundError, NotADirectoryError):
            continue
        for entry in entries:
            path = f"{folder}/{entry.name}"
            if not (os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()):
                yield path
            elif entry.is_symlink() or entry.name.endswith(SWAP_SUFFIXES):
                yield f"{path}/"
            elif entry.name not in _GODOTS_CACHES:
                waiting.append(path)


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
                yield Installed(folder, record)
