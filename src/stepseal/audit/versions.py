"""The project in the working tree and at a commit, and which of their models are the same."""

import hashlib
import os
import posixpath
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from stepseal.errors import UsageError
from stepseal.gltf.limits import FILE_BYTES
from stepseal.pipeline.game.installed import GLTF_SUFFIXES, is_model_file
from stepseal.policy.examples import without_examples
from stepseal.policy.json_schema import schema_of
from stepseal.policy.keys import attributes_from, section_from
from stepseal.policy.looser import path_of
from stepseal.policy.models import pack_sources
from stepseal.policy.project import Project
from stepseal.policy.sections.pipeline import Pipeline, ProjectKeys
from stepseal.policy.sections.reviews import Reviews
from stepseal.policy.typed_yaml import read_typed
from stepseal.process.git import commit_of, git
from stepseal.storage.files import FileFault, Files
from stepseal.storage.paths import PIPELINE_FILE, is_plain_relative, leads_outside
from stepseal.storage.patterns import fixed_folder, matching_files
from stepseal.storage.text import decode_text

_POINTER_BYTES = 1024
_LFS_DIGEST = re.compile(rb"\Aversion https://git-lfs.*?oid sha256:([0-9a-f]{64})", re.DOTALL)

_Clue = tuple[str, str | None]


class Listed(NamedTuple):
    """A model as pipeline.yaml describes it, by itself or through its pack."""

    name: str
    origin: str  # its source or spec
    entry: dict[str, Any]


class WorkingTree:
    def __init__(self, project: Project) -> None:
        self.root, self.settings, self.reviews = project.root, project.settings, project.reviews
        self.project = project
        self.models = {
            name: Listed(name, str(model.source or model.spec), project.entry_of(model))
            for name, model in project.models.items()
        }

    def read(self, path: str) -> bytes | None:
        present = os.path.lexists(self.root / path)
        return Files(self.root).read(path, FILE_BYTES) if present else None

    def content_ids(self, path: str) -> list[str]:
        """What git would call the file's bytes, in either object format, and what Git LFS would."""
        try:
            data = Files(self.root).read(path, FILE_BYTES)
        except FileFault:
            return []
        blob = b"blob %d\0%b" % (len(data), data)
        hashes = hashlib.sha1(blob), hashlib.sha256(blob), hashlib.sha256(data)
        return [each.hexdigest() for each in hashes]


class Commit:
    """Paths are from the project's root, wherever that is in the repository."""

    def __init__(self, root: Path, ref: str) -> None:
        self.root, self.ref = root, ref
        found = commit_of(root, ref)
        if not found:
            if git(root, "rev-parse", "--git-dir") is None:
                raise UsageError(f"git sees no repository at {root}; --against needs one")
            raise UsageError(f"git knows no commit {ref!r}; correct it, or fetch it first")
        self.id = found

    @cached_property
    def settings(self) -> dict[str, Any]:
        data, name = self.read(PIPELINE_FILE), f"{self.ref}:{PIPELINE_FILE}"
        if data is None:
            raise UsageError(
                f"{self.ref} has no {PIPELINE_FILE} here; "
                "name a later commit, or leave out --against for the change that adds it"
            )
        try:
            return without_examples(read_typed(decode_text(data), schema_of(Pipeline), name))
        except ValueError as error:
            raise UsageError(f"{name}: {error}") from None

    @cached_property
    def reviews(self) -> Reviews:
        return section_from(Reviews, self.settings.get("reviews", {}))

    @cached_property
    def paths(self) -> set[str]:
        listing = self._git("ls-tree", "-r", "-z", "--name-only", self.id)
        return {os.fsdecode(path) for path in listing.split(b"\0") if path}

    @cached_property
    def models(self) -> dict[str, Listed]:
        models = {
            name: Listed(name, path_of(entry.get("source") or entry.get("spec", "")), entry)
            for name, entry in self.settings.get("models", {}).items()
        }
        if packs := self.settings.get("packs"):
            # Patterns are matched against empty stand-ins of the commit's model files.
            with tempfile.TemporaryDirectory() as folder:
                _touch_models(Path(folder), self.paths)
                for pack in packs:
                    # Art that git doesn't track can only be taken as it is today.
                    tracked = dict(self._members(Path(folder), pack))
                    models = (tracked or dict(self._members(self.root, pack))) | models
        return models

    def read(self, path: str) -> bytes | None:
        return self._git("cat-file", "blob", f"{self.id}:./{path}") if path in self.paths else None

    def has_ever_held(self, path: str) -> bool:
        return bool(self._git("rev-list", "-1", "--full-history", self.id, "--", path))

    def hides_history_since(self, commit: str) -> bool:
        """Whether this is a shallow clone, cut off after `commit`."""
        if self._git("rev-parse", "--is-shallow-repository").strip() != b"true":
            return False
        return commit not in self._git("rev-list", self.id).decode().split()

    def content_ids(self, paths: Iterable[str]) -> dict[str, str]:
        """For each of `paths` that git tracks, one of the ids that `WorkingTree` would give."""
        wanted, ids = set(paths), {}
        for line in self._git("ls-tree", "-r", "-l", "-z", self.id).split(b"\0"):
            about, _, path = os.fsdecode(line).partition("\t")
            if path in wanted:
                _, _, ids[path], size = about.split()
                small = size.isdigit() and int(size) <= _POINTER_BYTES
                if small and (pointer := _LFS_DIGEST.match(self.read(path) or b"")):
                    ids[path] = pointer[1].decode()
        return ids

    def _members(self, root: Path, pack: dict[str, Any]) -> Iterator[tuple[str, Listed]]:
        def matches(typed: str) -> list[str]:
            return [] if leads_outside(path_of(typed)) else matching_files(root, path_of(typed))

        keys = ProjectKeys(**attributes_from(ProjectKeys, self.settings))
        excluded = {path for pattern in pack.get("exclude", []) for path in matches(pattern)}
        paths = [path for path in matches(pack["match"]) if path not in excluded]
        base = fixed_folder(root, path_of(pack["match"]))
        for path in pack_sources(keys, pack, base, paths, self.paths.__contains__):
            name = pack.get("prefix", "") + Path(path).stem
            yield name, Listed(name, path, pack)

    def _git(self, *arguments: str) -> bytes:
        """A failed query must not look like a file that wasn't there."""
        output = git(self.root, *arguments)
        if output is None:
            raise UsageError(f"`git {' '.join(arguments)}` failed; fetch all of {self.ref}")
        return output


def matched_models(then: Commit, now: WorkingTree) -> Iterator[tuple[str, Listed, Listed]]:
    """Each model's name, its entry at the commit and its entry now, across renames and moves."""
    for name in (name for name in now.models if name in then.models):
        yield name, then.models[name], now.models[name]
    added = {
        name: new
        for name, new in now.models.items()
        if name not in then.models or then.models[name].origin != new.origin
    }
    known = _by_clue(then, now) if added else {}
    for name, new in added.items():
        earlier = next((known[each] for each in _clues(now, new) if each in known), [])
        # Where several fit, one that was in this class already explains it.
        alike = [old for old in earlier if old.entry["class"] == new.entry["class"]]
        for old in alike[:1] or earlier:
            yield name, old, new


def _by_clue(then: Commit, now: WorkingTree) -> dict[_Clue, list[Listed]]:
    origins = {new.origin for new in now.models.values()}
    gone = {name: old for name, old in then.models.items() if old.origin not in origins}
    contents = then.content_ids([old.origin for old in gone.values()]) if gone else {}
    known = defaultdict(list)
    for name, old in then.models.items():
        clues = [("origin", old.origin), ("place", _place(old))]
        if name in gone:  # a model that is still there may share these with a new one
            clues += [("content", contents.get(old.origin)), ("name", name)]
            clues += [("file", posixpath.basename(old.origin))]
        for clue in clues:
            if clue[1]:
                known[clue].append(old)
    return dict(known)


def _clues(now: WorkingTree, model: Listed) -> Iterator[_Clue]:
    """What may show that it is one of the commit's models, the surest first."""
    yield "origin", model.origin
    yield "place", _place(model)
    yield from (("content", each) for each in now.content_ids(model.origin))
    yield "name", model.entry["replaces"].get("model")
    yield "file", posixpath.basename(model.origin)


def _place(model: Listed) -> str | None:
    """The path by which the game loads it, where its entry gives one."""
    place = path_of(model.entry.get("install_as", ""))
    return place if place.lower().endswith(GLTF_SUFFIXES) else None


def _touch_models(folder: Path, paths: Iterable[str]) -> None:
    for path in paths:
        if is_model_file(path) and is_plain_relative(path):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).touch()
