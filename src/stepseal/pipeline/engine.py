"""Step 15: the model as the game imports it."""

import posixpath
from collections.abc import Mapping

from stepseal.pipeline.facts import Facts, Stale, Tools
from stepseal.pipeline.game.imports import clashes_in_game, import_settings
from stepseal.pipeline.game.settings_changes import changes, watched_changes
from stepseal.pipeline.step import Loader, Ref, Step, model_of
from stepseal.policy.project import Project
from stepseal.records.entry import Entry, Json
from stepseal.records.record import Record
from stepseal.storage.digests import digest_bytes
from stepseal.wording import shortened

_MOST_CHANGES = 4


class _FirstImport(Step):
    """Revision 1 imported the model alone, with Godot's default settings."""

    name = "godot_import"
    sealed = False
    reads = model_of("lod_collision")

    def policy(self, facts: Facts) -> Json:
        rules = facts.model.model_class
        clips = {"animations": rules.animations} if rules.animations else {}
        return {"engine": facts.project.engine.kind, "sockets": rules.sockets, **clips}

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


class GodotImport(_FirstImport):
    revision = 2
    earlier = (_FirstImport(),)

    def lacks_settings(self, record: Record) -> bool:
        """Whether it passes on an entry from before import settings were sealed."""
        entry = record.entry(self.name)
        return entry is not None and "settings" not in entry["numbers"] and "reason" not in entry

    def inputs(self, facts: Facts) -> dict[str, str]:
        if not _is_built(facts):
            return facts.record.inputs(self.name)  # an earlier step refuses it
        sealed = import_settings(facts).sealed
        return {name: digest_bytes(value.encode()) for name, value in sealed.items()}

    def why_inputs_differ(self, entry: Entry, facts: Facts) -> Stale | None:
        found = changes(entry["numbers"].get("settings", {}), import_settings(facts))
        reason = ", and ".join(shortened(found, _MOST_CHANGES)).replace(", and and ", ", and ")
        return Stale(reason) if reason else None

    def policy(self, facts: Facts) -> Json:
        """With default settings, steps 7, 9 and 10 have held the model to the class's limits."""
        if not self.inputs(facts):
            return super().policy(facts)
        rules, entry = facts.model.model_class, facts.record.entry(self.name)
        limits = {
            "cap": rules.cap,
            "size": rules.size,
            "texture_size": rules.limits.get("texture_size"),
        }
        if facts.stands_alone and entry and entry["numbers"].get("triangles", 0) <= rules.cap:
            limits["cap"] = entry["policy"].get("cap")  # as in step 9, a new cap needs no install
        return super().policy(facts) | {key: value for key, value in limits.items() if value}

    def why_lapsed(self, entry: Entry, facts: Facts) -> Stale | None:
        if _is_built(facts):
            watched = entry["numbers"].get("other_settings", {})
            for reason in watched_changes(watched, import_settings(facts), facts):
                return Stale(reason)
            for reason in clashes_in_game(facts) if facts.stands_alone else ():
                return Stale(reason, has_fix=True)
        return super().why_lapsed(entry, facts)

    def options(self, facts: Facts) -> Json:
        settings = import_settings(facts)
        inner, record = settings.game.inner, facts.record
        return {
            "in_game": {
                "paths": {name: inner(settings.path_of(name)) for name in record.files},
                "extras": sorted(record.extra_files - {record.model_file}),
                "settings": settings.sealed,
                "other_settings": settings.watched,
                "overrides": [inner(path) for path in settings.overrides],
                "swapped_meshes": {inner(p): n for p, n in settings.swapped_meshes.items()},
                "unextracted": [inner(path) for path in settings.unextracted],
                "plugins": [posixpath.dirname(inner(path)) for path in settings.plugins],
            }
        }

    def bundles(self, facts: Facts, loader: Loader) -> dict[str, Ref]:
        settings = import_settings(facts)
        return {"game": loader.contents(settings.game.inner(settings.path), settings.files())}


def _is_built(facts: Facts) -> bool:
    record = facts.record
    return record.model_file in record.files and not facts.changed_files


GODOT_IMPORT = GodotImport()
