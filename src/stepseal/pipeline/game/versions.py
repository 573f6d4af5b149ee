"""Finds what a model would take the place of: its version in the game, and what it `replaces`."""

import contextlib
import os
import posixpath
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

from stepseal.errors import StepsealError
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.pipeline.game.installed import Installed, game_entries, installed_models
from stepseal.pipeline.game.layout import layout_of
from stepseal.pipeline.game.legacy import Legacy, read_legacy
from stepseal.policy.project import Project
from stepseal.records.entry import Json
from stepseal.records.manifest import MANIFEST_SUFFIX
from stepseal.records.names import STEP_NUMBERS
from stepseal.records.record import MAX_BYTES, RECORD_SUFFIX, Record, parse_record
from stepseal.sources.imported import read_document, referenced_paths
from stepseal.storage.digests import digest_json
from stepseal.storage.files import FileFault, Files
from stepseal.storage.paths import LEGACY_FILE, is_within

_UNKNOWN_DIGEST = "0" * 64


class Version(NamedTuple):
    """Paths are from the project's root. The files there may have changed since."""

    name: str
    path: str
    files: dict[str, str]  # the digests of the model and all that it references
    record: Record | None = None
    legacy: Legacy | None = None  # what was noted of it when it was adopted

    @property
    def scene(self) -> Json | None:
        return self.legacy and self.legacy.scene

    @property
    def digest(self) -> str:
        """Equal for two versions with the same bytes, wherever they are."""
        return digest_json(sorted(self.files.values()))


def version_of(folder: str, record: Record) -> Version | None:
    if not record.model_file or record.model_file not in record.files:
        return None
    extra = record.extra_files - {record.model_file}
    files = {
        posixpath.normpath(f"{folder}/{name}"): digest
        for name, digest in record.files.items()
        if name not in extra
    }
    return Version(record.model, posixpath.normpath(f"{folder}/{record.model_file}"), files, record)


def version_in_game(facts: Facts) -> Version | None:
    """The one that the game loads today, which may have the same bytes as the built one."""
    return next(iter(versions_in_game(facts)), None)


_FOUND: WeakKeyDictionary[Facts, list[Version]] = WeakKeyDictionary()


def versions_in_game(facts: Facts) -> list[Version]:
    """Two only when the model moves onto the path of another."""
    if facts not in _FOUND:
        _FOUND[facts] = list(_find(facts)) if facts.record.model_file else []
    return _FOUND[facts]


def installed_version(snapshot: Snapshot, name: str) -> Version | None:
    path = _game(snapshot).records.get(name)
    return _recorded_version(snapshot.files, path) if path else None


def replaced_version(facts: Facts) -> Version | None:
    """What `replaces` names. A model counts as the game has it, or else as it was built."""
    replaces, snapshot = facts.model.replaces, facts.snapshot
    if not facts.record.model_file:
        return None  # nothing has been built to hold against it
    if "file" in replaces:
        return _file_version(snapshot.files, replaces["file"])
    name = replaces.get("model", "")
    if installed := installed_version(snapshot, name):
        return installed
    if name in facts.project.models:
        built = Facts(snapshot, facts.project.models[name])
        # Without its import, which this very build may be about to do again.
        built.record.steps.pop(STEP_NUMBERS["godot_import"], None)
        return version_of(built.folder, built.record)
    return None


def _find(facts: Facts) -> Iterator[Version]:
    game, files, name = _game(facts.snapshot), facts.snapshot.files, facts.model.name
    layout = layout_of(facts.snapshot)
    usual = layout.own_folder(facts.model)
    own = _own_version(facts, usual)
    if own is None and name in game.records:
        own = _own_version(facts, posixpath.dirname(game.records[name]))
    if own:
        yield own
    # Working out the exact place reads every member of a pack, so rule out what can be.
    file_name = posixpath.basename(str(facts.record.model_file))
    if own and is_within(own.path, usual) and posixpath.basename(own.path) == file_name:
        return
    if facts.snapshot.tools is None and file_name not in game.file_names:
        return
    try:
        folder = layout.record_folder(facts)
    except StepsealError:
        return  # the installer explains it
    place = posixpath.normpath(f"{folder}/{facts.record.model_file}")
    if own and own.path == place:
        return
    _watch(files, place)
    if other := _version_at(facts, game, place):
        yield other
    elif not own:
        yield from _without_record(facts, game, folder, place)


def _without_record(facts: Facts, game: "_Game", folder: str, place: str) -> Iterator[Version]:
    """Deleting or damaging the installed record doesn't change what the scenes expect."""
    name = facts.model.name
    stem = posixpath.normpath(f"{folder}/{name}")
    has_traces = not game.entries.isdisjoint((stem + RECORD_SUFFIX, stem + MANIFEST_SUFFIX))
    version = None
    # Otherwise only a build asks git, and step 14 remembers the answer.
    if (has_traces or facts.snapshot.tools) and (data := game.committed(stem + RECORD_SUFFIX)):
        with contextlib.suppress(StepsealError):
            version = version_of(folder, parse_record(data, name))
    if version or has_traces:
        yield version or Version(name, place, {place: _UNKNOWN_DIGEST})


def _own_version(facts: Facts, folder: str) -> Version | None:
    path = posixpath.normpath(f"{folder}/{facts.model.name}{RECORD_SUFFIX}")
    try:
        data = facts.snapshot.files.read(path, MAX_BYTES)
        # Mostly it is a copy of the record that has been parsed already.
        with contextlib.suppress(FileFault):
            if data == facts.built.read(facts.path_of(posixpath.basename(path)), MAX_BYTES):
                return version_of(folder, facts.record)
        return version_of(folder, parse_record(data, path))
    except StepsealError:
        return None


def _version_at(facts: Facts, game: "_Game", place: str) -> Version | None:
    """A legacy model, one that was installed under another name, or a file with no papers."""
    files = facts.snapshot.files
    if listed := game.legacy.get(place):
        files.stat(LEGACY_FILE)
        digests = {path: digest for path, digest in listed.files.items() if digest}
        return Version(posixpath.basename(place), place, digests, legacy=listed)
    if place not in game.entries:
        return None
    if installed := game.by_model_path.get(place):
        return _recorded_version(files, installed.papers[0])
    return None if place == facts.model.source else _file_version(files, place)


def _recorded_version(files: Files, path: str) -> Version | None:
    try:
        return version_of(posixpath.dirname(path), parse_record(files.read(path, MAX_BYTES), path))
    except StepsealError:
        return None


def _file_version(files: Files, path: str) -> Version | None:
    digests = {}
    with contextlib.suppress(StepsealError):  # what can't be read is an unknown version
        digests[path] = files.digest(path)
        for referenced in referenced_paths(read_document(files, path), path):
            digests[referenced] = files.digest(referenced)
    return Version(path, path, digests) if digests else None


def _watch(files: Files, path: str) -> None:
    """`build` remembers the files that it looked at, and must notice when one appears here."""
    while not os.path.isdir(files.root / path):
        path = posixpath.dirname(path)
    with contextlib.suppress(FileFault):
        files.find(path or ".")


class _Game:
    """One look at the whole game, made only if a model's record isn't in the usual place."""

    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def entries(self) -> set[str]:
        return set(game_entries(self._project))

    @cached_property
    def file_names(self) -> set[str]:
        return set(map(posixpath.basename, (*self.entries, *self.legacy)))

    @cached_property
    def records(self) -> dict[str, str]:
        paths = sorted(path for path in self.entries if path.endswith(RECORD_SUFFIX))
        return {posixpath.basename(path).removesuffix(RECORD_SUFFIX): path for path in paths}

    @cached_property
    def by_model_path(self) -> dict[str | None, Installed]:
        return {each.model_path: each for each in installed_models(self._project)}

    @cached_property
    def legacy(self) -> dict[str, Legacy]:
        return read_legacy(self._project)

    def committed(self, path: str) -> bytes | None:
        from stepseal.process.git import git

        if path not in self._committed_paths:
            return None
        return git(self._project.root, "cat-file", "blob", f"HEAD:./{path}")

    @cached_property
    def _committed_paths(self) -> set[str]:
        from stepseal.process.git import git_paths, in_git

        root, folder = self._project.root, f"./{self._project.game}"
        if not in_git(root):
            return set()
        return set(git_paths(root, "ls-tree", "-rz", "--name-only", "HEAD", "--", folder) or ())


_GAMES: WeakKeyDictionary[object, _Game] = WeakKeyDictionary()


def _game(snapshot: Snapshot) -> _Game:
    """A build takes a snapshot for each model. They share their tools, and the game stays put."""
    key = snapshot.tools or snapshot
    if key not in _GAMES:
        _GAMES[key] = _Game(snapshot.project)
    return _GAMES[key]
