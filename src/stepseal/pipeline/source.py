"""Steps 1, 2 and 12, which read what a model is made from."""

import os
from collections.abc import Iterator

from stepseal.pipeline.facts import Facts, Stale
from stepseal.pipeline.final import LOD_COLLISION
from stepseal.pipeline.mesh import CARVE, FILE_PASS
from stepseal.pipeline.step import Loader, Ref, Step, model_of
from stepseal.records.entry import Entry, Json
from stepseal.sources.foreign import is_converted
from stepseal.sources.imported import built_layout, read_document, referenced_paths, source_digest


class _FromOrigin(Step):
    reads_origin = True
    needs_valid_model = False

    def inputs(self, facts: Facts) -> dict[str, str]:
        return dict(facts.record.inputs(self.name) if facts.stands_alone else facts.origin)

    def options(self, facts: Facts) -> Json:
        model = facts.model
        # No part of the policy, since it matters only to an invalid model: see `Build.why_lapsed`.
        options: Json = {"repair": model.geometry == "rewrite"}
        if is_converted(model.source):
            return options | {"file": facts.built_name, "engine": _engine_keys(facts)}
        if model.spec is None:
            return options
        spec = {"spec": facts.recipe.spec, "spec_path": model.spec, "file": facts.built_name}
        return options | spec

    def bundles(self, facts: Facts, loader: Loader) -> dict[str, Ref]:
        return {"origin": loader.origin()}


def _engine_keys(facts: Facts) -> Json:
    """For a worker, which may not be in the project's folder."""
    engine = facts.project.engine
    program, *arguments = engine.command
    if os.path.dirname(program):
        program = os.path.join(facts.project.root, os.path.expanduser(program))
    return {"kind": engine.kind, "command": (program, *arguments), "timeout": engine.timeout}


class Spec(_FromOrigin):
    name = "spec"
    stops_build = True

    def policy(self, facts: Facts) -> Json:
        model = facts.model
        return {
            "name": model.name,
            "class": model.model_class.name,
            "kind": model.model_class.kind,
            "brief": model.brief,
            "author": model.author,
            "licence": model.licence,
            "replaces": model.replaces,
        }

    def inputs(self, facts: Facts) -> dict[str, str]:
        source = facts.model.source
        if source is None or facts.stands_alone:
            return super().inputs(facts)
        return {source: source_digest(facts.snapshot.files, source)}

    def options(self, facts: Facts) -> Json:
        if facts.model.spec is None:
            return {}
        return super().options(facts) | {"spec_text": facts.recipe.spec_text}

    def bundles(self, facts: Facts, loader: Loader) -> dict[str, Ref]:
        return super().bundles(facts, loader) if facts.model.spec else {}


class Build(_FromOrigin):
    name = "build"
    makes_files = True

    def policy(self, facts: Facts) -> Json:
        return {"entry": facts.model.entry_name}

    def kit_hash(self, facts: Facts) -> str | None:
        if facts.model.spec is None:
            return ""
        return None if facts.stands_alone else facts.recipe.kit_hash

    def why_lapsed(self, entry: Entry, facts: Facts) -> Stale | None:
        if facts.record.files and (strays := facts.stray_files()):
            return Stale(facts.not_part_of_model(strays[0]), has_fix=True)
        numbers, rewrites = entry["numbers"], facts.model.geometry == "rewrite"
        if "repaired" in numbers and not rewrites:
            return Stale("it was repaired, and its class now keeps the source's bytes")
        is_untried = "repairable" not in numbers or (rewrites and numbers["repairable"])
        if numbers.get("valid") is False and is_untried:
            return Stale("a repair has not been tried")
        return None

    def recount(self, facts: Facts) -> Iterator[str]:
        """Under `keep` the built files are the source's, and no reference has gone unrecorded."""
        model, record, source = facts.model, facts.record, facts.model.source
        if source is None or is_converted(source) or facts.stands_alone or not record.sources:
            return
        document = facts.document  # first, so that a source with the same bytes isn't hashed again
        origin = facts.origin
        if origin != record.sources:
            return
        if origin[source] != facts.built.digest(facts.path_of(str(record.model_file))):
            document = read_document(facts.snapshot.files, source)
        if {source, *referenced_paths(document, source)} != origin.keys():
            yield f"{source} doesn't reference the files that were recorded"
        elif model.geometry == "keep":
            for path, name in built_layout(document, source, origin, model.entry_name).items():
                if record.files.get(name) != origin[path]:
                    yield f"{facts.path_of(name)} is not a copy of {path}"


class Twice(_FromOrigin):
    name = "twice"
    begins_early = True
    sealed = False
    needs_valid_model = True
    reads = model_of("lod_collision")

    def options(self, facts: Facts) -> Json:
        makers = {step.name: step.policy(facts) for step in (CARVE, FILE_PASS, LOD_COLLISION)}
        return super().options(facts) | makers


SPEC, BUILD, TWICE = Spec(), Build(), Twice()
