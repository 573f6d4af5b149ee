"""Puts the files that a step needs into the object store, and words its request."""

from collections.abc import Callable, Iterable
from typing import Any

from stepseal.build.local import project_store
from stepseal.build.request import Ref, Request
from stepseal.errors import StepsealError
from stepseal.gate.facts import Facts
from stepseal.gate.inputs import policy_of
from stepseal.gate.recount import built_name
from stepseal.gate.table import STEPS, Step
from stepseal.gltf.container import parse
from stepseal.gltf.limits import FILE_BYTES
from stepseal.sources.imported import (
    built_layout,
    read_document,
    referenced_paths,
    source_digest,
    source_digests,
)
from stepseal.storage.digests import digest_text
from stepseal.storage.files import FileFault, Files
from stepseal.wording import suggestion


class ChangedMeanwhile(StepsealError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} changed during the run; run `stepseal build` again")


class Gatherer:
    """For one model. `remake` runs a step again when the files that it made are kept nowhere."""

    def __init__(self, facts: Facts, remake: Callable[[int], None] | None = None) -> None:
        self.facts = facts
        self.store = project_store(facts.project)
        self._remake = remake
        self._stored: set[str] = set()

    def request(self, step: Step, inputs: dict[str, str]) -> Request:
        facts, number = self.facts, step.number
        policy = dict(policy_of(step, facts))
        bundles = {role: self.made_by(maker) for role, maker in step.reads.items()}
        if number in (2, 12) or (number == 1 and facts.model.spec):
            bundles["origin"] = self._origin()
            policy |= self._recipe()
        if number == 1 and facts.model.spec:
            policy["spec_text"] = facts.recipe.spec_text
        if number == 4:
            bundles["wearer"] = self._final_files(facts.snapshot.wearer(str(facts.model.wearer)))
        if number == 12:
            policy |= {STEPS[n].name: policy_of(STEPS[n], facts) for n in (5, 7, 11)}
        if number == 14:
            policy["replaced"] = next(iter(facts.model.replaces.values()))
            bundles["replaced"] = self._replaced()
        if paths := facts.model.model_class.checks.get(number):
            bundles["checks"] = self._checks(paths, inputs)
        return Request(number, facts.model.name, policy, bundles)

    def made_by(self, maker: int) -> Ref:
        ref = self._recorded(self.facts, maker)
        if ref is None and self._remake:
            self._remake(maker)
            ref = self._recorded(self.facts, maker)
        if ref is None:
            raise StepsealError(f"the files of step {maker} are missing; run `stepseal build`")
        return ref

    def note_stored(self, digests: Iterable[str]) -> None:
        self._stored.update(digests)

    def _recorded(self, facts: Facts, maker: int) -> Ref | None:
        entry = facts.record.steps.get(maker, {})
        if "made" not in entry:
            return None
        for name, digest in entry["made"].items():
            if not self._ensure(digest, facts.built, facts.path_of(name)):
                return None
        return Ref(entry["entry"], entry["made"])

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

    def _recipe(self) -> dict[str, Any]:
        model = self.facts.model
        if model.spec is None:
            return {}
        return {"spec": self.facts.recipe.spec, "spec_path": model.spec, "file": built_name(model)}

    def _origin(self) -> Ref:
        facts, model = self.facts, self.facts.model
        if model.source is not None:
            return self._source(model.source, facts.origin, model.entry_name)
        from stepseal.generate import kit_sources

        kit = kit_sources(facts.project, facts.recipe)
        return Ref(kit.entry, {path: self.store.put(data) for path, data in kit.files.items()})

    def _source(self, source: str, digests: dict[str, str], entry_name: str | None) -> Ref:
        for path, digest in digests.items():
            if not self._ensure(digest, self.facts.snapshot.files, path):
                self.facts.snapshot.files.read(path, FILE_BYTES)
                raise ChangedMeanwhile(path)
        data = self.store.get(digests[source])
        if data is None:
            raise StepsealError(f"the cached copy of {source} went missing; build again")
        layout = built_layout(parse(data, source).document, source, digests, entry_name)
        return Ref(layout[source], {layout[path]: digest for path, digest in digests.items()})

    def _checks(self, paths: list[str], inputs: dict[str, str]) -> Ref:
        sources = {path: self.facts.snapshot.files.read(path) for path in paths}
        for path, source in sources.items():
            if digest_text(source) != inputs[path]:
                raise ChangedMeanwhile(path)
        return Ref(paths[0], {path: self.store.put(source) for path, source in sources.items()})

    def _final_files(self, other: Facts) -> Ref:
        ref = self._recorded(other, 7)
        if ref is None:
            raise StepsealError(f"{other.model.name} is not built; fix it, then build again")
        return ref

    def _replaced(self) -> Ref:
        snapshot, replaces = self.facts.snapshot.again(), self.facts.model.replaces
        path = replaces.get("file")
        if path is None:
            name = replaces["model"]
            if name in snapshot.project.models:
                return self._final_files(Facts(snapshot, snapshot.project.models[name]))
            path = self._installed_file(name)
        source_digest(snapshot.files, path)  # says what to do if it is missing
        referenced = referenced_paths(read_document(snapshot.files, path), path)
        return self._source(path, source_digests(snapshot.files, path, referenced), None)

    def _installed_file(self, name: str) -> str:
        from stepseal.install.installed import installed_models

        project = self.facts.project
        for installed in installed_models(project):
            if installed.record.model == name and installed.model_path:
                return installed.model_path
        raise StepsealError(
            f"it replaces {name}, but no model has that name; if that one is gone for good, "
            f"write `replaces: {{nothing: WHY}}`, or else {suggestion(name, project.models)}"
        )
