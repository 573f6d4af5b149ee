"""What is true of a model today, read from its files when it is first asked for."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from stepseal.errors import StepsealError
from stepseal.gate.checkout import checkout_fault
from stepseal.policy.project import Model, Project
from stepseal.records.manifest import MANIFEST_SUFFIX, without_provenance
from stepseal.records.record import (
    MAX_BYTES,
    RECORD_SUFFIX,
    Record,
    parse_record,
    parse_stored_json,
)
from stepseal.sources.imported import read_document, referenced_paths, source_digest, source_digests
from stepseal.storage.atomic import PARTIAL_SUFFIX
from stepseal.storage.files import FileFault, Files

if TYPE_CHECKING:
    from stepseal.sources.kits import Recipe

# Left by file managers, by Godot and by an interrupted write.
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini", ".import", ".uid", ".gdignore", PARTIAL_SUFFIX)


class Snapshot:
    """One look at a project, shared by its models."""

    def __init__(self, project: Project, files: Files | None = None) -> None:
        self.project = project
        self.files = files or Files(project.root)
        # Only `build` asks outside tools for their versions: (facts, step) -> tool -> version.
        self.versions_now: Callable[[Facts, int], Mapping[str, str]] | None = None
        self.signers: str | None = None  # the text of allowed_signers, once read or given
        self._wearers: dict[str, Facts] = {}

    def wearer(self, name: str) -> "Facts":
        if name not in self._wearers:
            self._wearers[name] = Facts(self, self.project.models[name])
        return self._wearers[name]

    def again(self) -> "Snapshot":
        """A new look, for files that may have changed since."""
        snapshot = Snapshot(self.project, self.files.again())
        snapshot.versions_now = self.versions_now
        return snapshot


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

    @cached_property
    def recipe(self) -> "Recipe":
        from stepseal.sources.kits import read_recipe

        assert self.model.spec is not None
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
    def spoilt_files(self) -> dict[str, str]:
        """What is wrong with each recorded file that isn't on disk as recorded."""
        spoilt = {}
        for name, recorded in self.record.files.items():
            path = self.path_of(name)
            try:
                if self.built.digest(path) != recorded:
                    fault = checkout_fault(self.built, path, recorded)
                    spoilt[name] = fault or f"{path} was changed after it was built"
            except FileFault as error:
                spoilt[name] = str(error)
        return spoilt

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
        taken_in = self.record.steps.get(2, {})
        digest = source_digest(self.snapshot.files, source)
        if "made" in taken_in and taken_in["inputs"].get(source) == digest:
            # The same bytes name the same files. gate/recount.py doesn't take this on trust.
            return [path for path in taken_in["inputs"] if path != source]
        return referenced_paths(read_document(self.snapshot.files, source), source)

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
