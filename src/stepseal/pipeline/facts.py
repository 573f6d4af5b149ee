"""What is true of a model today, read from its files when it is first asked for."""

import contextlib
import posixpath
from collections.abc import Mapping
from enum import Enum
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from stepseal.engines import engine_versions
from stepseal.errors import StepsealError
from stepseal.gltf.limits import FILE_BYTES
from stepseal.policy.project import Model, Project
from stepseal.records.history import History, read_history
from stepseal.records.manifest import MANIFEST_SUFFIX, without_provenance
from stepseal.records.record import (
    MAX_BYTES,
    RECORD_SUFFIX,
    Record,
    parse_record,
    parse_stored_json,
)
from stepseal.sources import foreign
from stepseal.sources.imported import read_document, referenced_paths, source_digest, source_digests
from stepseal.storage.atomic import PARTIAL_SUFFIX
from stepseal.storage.digests import digest_bytes
from stepseal.storage.files import FileFault, FileMissing, Files
from stepseal.storage.paths import folded

if TYPE_CHECKING:
    from stepseal.sources.kits import Recipe

# Left by file managers, by Godot and by an interrupted write.
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini", ".import", ".uid", ".gdignore", PARTIAL_SUFFIX)


_LONGEST_POINTER = 1024


class State(Enum):
    NOT_DONE = "not_done"  # it has no entry
    FAILED = "failed"  # it ran on today's inputs, and failed
    STALE = "stale"  # anything else


class Stale(NamedTuple):
    """Why a step doesn't stand."""

    reason: str
    state: State = State.STALE
    has_fix: bool = False  # whether the reason says what to do; if not, do the step again


class Tools:
    """The versions of outside programs. One that is missing here makes nothing stale."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._converters: dict[str, Mapping[str, str]] = {}
        self._links: dict[str, list[str]] = {}

    @cached_property
    def engine(self) -> Mapping[str, str]:
        return engine_versions(self._project.engine, self._project.root)

    def blend_links(self, source: str, state: str) -> list[str]:
        """The files that a .blend uses. Blender is asked once for each `state` of its files."""
        from stepseal.convert.blend import referenced_files

        if state not in self._links:
            self._links[state] = referenced_files(self._project.root, source)
        return self._links[state]

    def of_origin(self, facts: "Facts") -> Mapping[str, str]:
        """Of what a kit or a converter runs."""
        from stepseal.generate import outside_versions

        with contextlib.suppress(StepsealError):
            model = facts.model
            return outside_versions(facts.recipe) if model.spec else self.of_converter(model)
        return {}

    def of_converter(self, model: Model) -> Mapping[str, str]:
        if not foreign.is_converted(model.source):
            return {}
        from stepseal.convert import converter_version

        if (suffix := foreign.suffix_of(str(model.source))) not in self._converters:
            self._converters[suffix] = {}
            with contextlib.suppress(StepsealError):
                self._converters[suffix] = converter_version(suffix, self._project)
        return self._converters[suffix]


class Snapshot:
    """A project at one moment, shared by its models. Only `build` gives it `tools` to ask."""

    def __init__(
        self, project: Project, files: Files | None = None, tools: Tools | None = None
    ) -> None:
        self.project = project
        self.files = files or Files(project.root)
        self.tools = tools
        self.signers: str | None = None  # the text of allowed_signers, once read or given
        self._others: dict[str, Facts] = {}

    def other(self, name: str) -> "Facts":
        """A model that others depend on, read once for them all."""
        if name not in self._others:
            self._others[name] = Facts(self, self.project.models[name])
        return self._others[name]

    def again(self) -> "Snapshot":
        """A new one, for files that may have changed since."""
        return Snapshot(self.project, self.files.again(), self.tools)


class Facts:
    """A model and its record in the work folder, or a copy of them in `folder` of `built`."""

    def __init__(
        self,
        snapshot: Snapshot,
        model: Model,
        folder: str | None = None,
        built: Files | None = None,
    ) -> None:
        self.snapshot = snapshot
        self.project = snapshot.project
        self.model = model
        self.is_copy = folder is not None
        self.folder = folder or f"{self.project.work_dir}/{model.name}"
        self.built = built or snapshot.files
        # An installed copy stands on its own: its sources may have moved on, or be absent.
        self.stands_alone = False
        self.record_fault: StepsealError | None = None
        self.record = self._read_record()

    def path_of(self, name: str) -> str:
        return name if self.folder == "." else f"{self.folder}/{name}"

    @property
    def built_name(self) -> str:
        """The file name that the build gives the model."""
        model = self.model
        copied = None if foreign.is_converted(model.source) else model.source
        return model.entry_name or posixpath.basename(copied or f"{model.name}.glb")

    @cached_property
    def recipe(self) -> "Recipe":
        from stepseal.sources.kits import read_recipe

        assert self.model.spec is not None
        with contextlib.suppress(FileMissing):  # reading it says what to do
            self.snapshot.files.stat(self.model.spec)
        recipe = read_recipe(self.project, self.model.spec)
        for path in recipe.kit_files:
            self.snapshot.files.stat(path)
        return recipe

    @cached_property
    def origin(self) -> dict[str, str]:
        """Digests of all that the model is built from. Raises if one can't be read."""
        source = self.model.source
        if source is None:
            return {str(self.model.spec): self.recipe.spec_digest, **self.recipe.kit_files}
        return source_digests(self.snapshot.files, source, self._source_references(source))

    @cached_property
    def document(self) -> dict[str, Any]:
        """The built model's JSON."""
        return read_document(self.built, self.path_of(str(self.record.model_file)))

    @cached_property
    def manifest(self) -> dict[str, Any]:
        path = self.path_of(self.model.name + MANIFEST_SUFFIX)
        return without_provenance(parse_stored_json(self.built.read(path, MAX_BYTES), path))

    @cached_property
    def history(self) -> History:
        """Its reviews. An installed copy has only those that it was installed with."""
        return read_history(self.record, None if self.stands_alone else self.snapshot.files)

    @cached_property
    def changed_files(self) -> dict[str, Stale]:
        """What is wrong with each recorded file that isn't on disk as recorded."""
        changed = {}
        for name, recorded in self.record.files.items():
            path = self.path_of(name)
            try:
                if self.built.digest(path) != recorded:
                    fault = checkout_fault(self.built, path, recorded)
                    changed[name] = fault or Stale(f"{path} was changed after it was built")
            except FileFault as error:
                changed[name] = Stale(str(error), has_fix=not isinstance(error, FileMissing))
        return changed

    def not_part_of_model(self, name: str) -> str:
        return f"{self.path_of(name)} is not part of the model; move it out of {self.folder}"

    def stray_files(self) -> list[str]:
        """Files in the model's own work folder that its record doesn't name."""
        if self.is_copy:
            return []
        name = self.model.name
        expected = {*self.record.files, name + RECORD_SUFFIX, name + MANIFEST_SUFFIX}
        found = self.built.names_under(self.folder)
        strays = [path for path in found if path not in expected and not path.endswith(_LITTER)]
        if strays:
            import unicodedata

            expected = {unicodedata.normalize("NFC", path) for path in expected}
            strays = [path for path in strays if unicodedata.normalize("NFC", path) not in expected]
        return sorted(path for path in strays if self.path_of(path) != self.model.spec)

    def _source_references(self, source: str) -> list[str]:
        recorded, digest = self.record.sources, source_digest(self.snapshot.files, source)
        if foreign.suffix_of(source) == ".blend":
            return self._blend_links(source)
        if foreign.is_converted(source):
            files = self.snapshot.files
            return foreign.referenced_files(source, lambda p: files.read(p, FILE_BYTES), self._find)
        if self.record.made("build") and recorded.get(source) == digest:
            # The same bytes name the same files. The recount doesn't take this on trust.
            return [path for path in recorded if path != source]
        return referenced_paths(read_document(self.snapshot.files, source), source)

    def _blend_links(self, source: str) -> list[str]:
        """Only Blender can list them. While no .blend among them changes, neither does the list."""
        recorded, files, tools = self.record.sources, self.snapshot.files, self.snapshot.tools
        blends = {path for path in (source, *recorded) if foreign.suffix_of(path) == ".blend"}
        today = {path: self._find(path) and files.digest(path) for path in sorted(blends)}
        # A file that was missing may have been put there since.
        build = self.record.entry("build")
        is_whole = build and "made" in build and not build["numbers"].get("missing")
        if tools and not (is_whole and today.items() <= recorded.items()):
            return tools.blend_links(source, repr((source, today)))
        is_same = recorded.get(source) == today[source]
        return [path for path in recorded if is_same and path != source]

    def _find(self, path: str) -> str | None:
        """Its spelling on disk. Formats from Windows take no care over letter case."""
        found = ""
        for part in path.split("/"):
            names = self.snapshot.files.names_in(found)
            alike = (
                [part] if part in names else sorted(n for n in names if folded(n) == folded(part))
            )
            if not alike:
                return None
            found = f"{found}/{alike[0]}".removeprefix("/")
        return found if (self.project.root / found).is_file() else None

    def _read_record(self) -> Record:
        path = self.path_of(self.model.name + RECORD_SUFFIX)
        try:
            record = parse_record(self.built.read(path, MAX_BYTES), path)
            if record.model == self.model.name:
                return record
            self.record_fault = StepsealError(f"{path} is the record of {record.model[:80]}")
        except StepsealError as error:
            self.record_fault = error
        return Record(self.model.name)


def checkout_fault(files: Files, path: str, recorded: str) -> Stale | None:
    """For a file that differs from its `recorded` digest: the fix, if git's checkout did that."""
    is_text = path.lower().endswith(".gltf")
    try:
        data = files.read(path, None if is_text else _LONGEST_POINTER)
    except FileFault:
        return None
    from stepseal.gltf.foreign import lfs_hint

    if hint := lfs_hint(data):
        return Stale(f"{path}: {hint}", has_fix=True)
    plain = data.replace(b"\r\n", b"\n")
    if is_text and recorded in map(digest_bytes, (plain, plain.replace(b"\n", b"\r\n"))):
        return Stale(
            f"{path} has changed, but only in its line ends; if git did that, "
            "add `*.gltf -text` to .gitattributes and check the file out again",
            has_fix=True,
        )
    return None
