"""Puts the files that a step needs into the object store, and builds its request."""

from collections.abc import Iterable, Mapping

from stepseal.build.executor import Request, project_store
from stepseal.errors import StepsealError
from stepseal.gate.freshness import policy_of
from stepseal.gltf.container import document_in
from stepseal.gltf.limits import FILE_BYTES
from stepseal.pipeline.facts import Facts
from stepseal.pipeline.game.installed import installed_models
from stepseal.pipeline.game.old_files import old_bytes
from stepseal.pipeline.game.versions import Version
from stepseal.pipeline.mesh import FILE_PASS
from stepseal.pipeline.step import Ref, Step
from stepseal.sources.foreign import is_converted
from stepseal.sources.imported import (
    built_layout,
    read_document,
    referenced_paths,
    source_digest,
    source_digests,
)
from stepseal.storage.digests import digest_text
from stepseal.storage.files import FileFault, Files


class ChangedMeanwhile(StepsealError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} changed during the run; run `stepseal build` again")


class Gatherer:
    """For one model. It is the `Loader` that a declaration is given, and it runs no step."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.store = project_store(facts.project)
        self._stored: set[str] = set()
        self._origin: tuple[dict[str, str], Ref] | None = None

    def request(self, step: Step, inputs: dict[str, str]) -> Request:
        facts = self.facts
        bundles = {role: self.made_by(maker) for role, maker in step.makers(facts).items()}
        bundles |= step.bundles(facts, self)
        if paths := step.own_checks(facts):
            bundles["checks"] = self._checks(paths, inputs)
        policy = policy_of(step, facts) | step.options(facts)
        return Request(step.number, facts.model.name, policy, bundles)

    def foreseen(self, step: Step, facts: Facts, to_come: Mapping[str, str]) -> Request:
        """The request that it will most likely have, less the roles whose files are `to_come`."""
        roles = (role for role in step.reads if role not in to_come)
        bundles = {role: self.made_by(step.reads[role]) for role in roles}
        bundles |= step.bundles(facts, self)
        if paths := step.own_checks(facts):
            sources = {path: facts.snapshot.files.read(path) for path in paths}
            bundles["checks"] = self.contents(paths[0], sources)
        policy = policy_of(step, facts) | step.options(facts)
        return Request(step.number, facts.model.name, policy, bundles)

    def made_by(self, maker: str) -> Ref:
        if ref := self.stored(self.facts, maker):
            return ref
        raise StepsealError(f"the files of the step {maker} are missing; run `stepseal build`")

    def stored(self, facts: Facts, maker: str) -> Ref | None:
        """What a step made, if the store has it or can take it from the model's folder."""
        entry = facts.record.entry(maker)
        if entry is None or "made" not in entry:
            return None
        for name, digest in entry["made"].items():
            if not self._ensure(digest, facts.built, facts.path_of(name)):
                return None
        return Ref(entry["entry"], entry["made"])

    def note_stored(self, digests: Iterable[str]) -> None:
        self._stored.update(digests)

    def origin(self) -> Ref:
        if self._origin is None or self._origin[0] != self.facts.origin:
            self._origin = self.facts.origin, self._stored_origin()
        return self._origin[1]

    def _stored_origin(self) -> Ref:
        facts, model = self.facts, self.facts.model
        if model.source is not None:
            return self._source(model.source, facts.origin, model.entry_name)
        from stepseal.generate import kit_sources

        kit = kit_sources(facts.project, facts.recipe)
        return Ref(kit.entry, {path: self.store.put(data) for path, data in kit.files.items()})

    def final_files(self, other: Facts) -> Ref:
        if ref := self.stored(other, FILE_PASS.name):
            return ref
        raise StepsealError(f"{other.model.name} is not built; fix it, then build again")

    def model_at(self, path: str) -> Ref:
        files = self.facts.snapshot.files.again()
        source_digest(files, path)  # says what to do if it is missing
        referenced = referenced_paths(read_document(files, path), path)
        return self._source(path, source_digests(files, path, referenced), None)

    def contents(self, entry: str, files: Mapping[str, bytes]) -> Ref:
        return Ref(entry, {path: self.store.put(data) for path, data in files.items()})

    def installed_model(self, name: str) -> Ref | None:
        for installed in installed_models(self.facts.project):
            if installed.record.model == name and installed.model_path:
                return self.model_at(installed.model_path)
        return None

    def old_version(self, version: Version) -> Ref | None:
        """None if some of its files can be had nowhere."""
        for path, digest in version.files.items():
            if (data := old_bytes(self.facts.snapshot, path, digest)) is None:
                return None
            self.store.put(data)
        return Ref(version.path, version.files)

    def _ensure(self, digest: str, files: Files, path: str) -> bool:
        """Whether the store now holds those bytes, taking them from `path` if it has them."""
        if digest not in self._stored and self.store.get(digest) is None:
            try:
                if self.store.put(files.read(path, FILE_BYTES)) != digest:
                    return False
            except FileFault:
                return False
        self._stored.add(digest)
        return True

    def _source(self, source: str, digests: dict[str, str], entry_name: str | None) -> Ref:
        for path, digest in digests.items():
            if not self._ensure(digest, self.facts.snapshot.files, path):
                self.facts.snapshot.files.read(path, FILE_BYTES)
                raise ChangedMeanwhile(path)
        if is_converted(source):
            return Ref(source, digests)
        data = self.store.get(digests[source])
        if data is None:
            raise StepsealError(f"the cached copy of {source} went missing; build again")
        layout = built_layout(document_in(data, source), source, digests, entry_name)
        return Ref(layout[source], {layout[path]: digest for path, digest in digests.items()})

    def _checks(self, paths: list[str], inputs: dict[str, str]) -> Ref:
        sources = {path: self.facts.snapshot.files.read(path) for path in paths}
        for path, source in sources.items():
            if digest_text(source) != inputs[path]:
                raise ChangedMeanwhile(path)
        return Ref(paths[0], {path: self.store.put(source) for path, source in sources.items()})
