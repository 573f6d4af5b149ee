"""Step 15: the model as the engine imports it."""

from collections.abc import Mapping

from stepseal.pipeline.facts import Facts, Stale, Tools
from stepseal.pipeline.step import Step, model_of
from stepseal.policy.project import Project
from stepseal.records.entry import Entry, Json


class GodotImport(Step):
    name = "godot_import"
    sealed = False
    reads = model_of("lod_collision")

    def policy(self, facts: Facts) -> Json:
        return {"engine": facts.project.engine.kind, "sockets": facts.model.model_class.sockets}

    def versions(self, facts: Facts, tools: Tools) -> Mapping[str, str]:
        return tools.engine

    def is_batched(self, project: Project) -> bool:
        """A real engine takes seconds to start."""
        return project.engine.kind != "builtin"

    def why_lapsed(self, entry: Entry, facts: Facts) -> Stale | None:
        engine = facts.project.engine
        if engine.kind == "builtin":
            return None
        version = entry["tool"].get("outside", {}).get(engine.kind)
        if version is None:
            return Stale(f"the record doesn't say which {engine.kind} imported it")
        if engine.version and not f"{version}.".startswith(engine.version.rstrip(".") + "."):
            return Stale(f"expected {engine.kind} {engine.version}, got {version}")
        return None


GODOT_IMPORT = GodotImport()
