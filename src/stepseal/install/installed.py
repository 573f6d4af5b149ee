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
    """Every file and link under install_to, and each folder left by an interrupted swap."""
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
            if entry.is_dir(follow_symlinks=False) and not entry.name.endswith(SWAP_SUFFIXES):
                waiting.append(path)
            else:
                yield path


def installed_models(project: Project) -> list[Installed]:
    """Each record that can be read and stands under its own model's name."""
    files, found = Files(project.root), []
    for path in game_entries(project):
        if path.endswith(RECORD_SUFFIX):
            try:
                record = parse_record(files.read(path, MAX_BYTES), path)
            except StepsealError:
                continue
            folder, name = posixpath.split(path)
            if name == record.model + RECORD_SUFFIX:
                found.append(Installed(folder, record))
    return found
