"""Steps 8 to 11, which hold the final model to its class and add its extra files."""

import posixpath
from collections.abc import Iterator, Mapping

from stepseal.gltf.count import count_triangles
from stepseal.gltf.sockets import missing_sockets
from stepseal.pipeline.facts import Facts, Stale
from stepseal.pipeline.step import Step, model_of
from stepseal.policy.project import Model
from stepseal.records.entry import Entry, Json
from stepseal.records.manifest import MANIFEST_SUFFIX, compose_manifest
from stepseal.records.record import DamagedRecord
from stepseal.sources.imported import referenced_paths
from stepseal.storage.digests import digest_table, json_has_digest

FINAL_MODEL = model_of("file_pass")


class Validate(Step):
    """Steps 3 to 7 can't measure an invalid model, so one comes straight here to be explained."""

    name = "validate"
    reads = FINAL_MODEL
    needs_valid_model = False

    def makers(self, facts: Facts) -> Mapping[str, str]:
        return self.reads if facts.record.is_valid else model_of("build")

    def failures(self, facts: Facts, found: list[str]) -> list[str]:
        if facts.record.is_valid:
            return found
        first, *others = found or ["it is not valid"]
        if self.file_to_repair(facts):
            first += "; `stepseal repair` fixes this file"
        return [f"{facts.model.source or facts.recipe.kit_path}: {first}", *others]

    def file_to_repair(self, facts: Facts) -> str | None:
        """The source, if step 2 found that `stepseal repair` would make it valid."""
        source = facts.model.source or ""
        is_gltf = source.lower().endswith((".glb", ".gltf"))
        return source if is_gltf and facts.record.numbers("build").get("repairable") else None


class Triangles(Step):
    name = "triangles"
    reads = FINAL_MODEL
    recount_first = True

    def policy(self, facts: Facts) -> Json:
        if facts.stands_alone and (entry := facts.record.entry(self.name)):
            return entry["policy"]  # the recount holds a copy to today's cap
        return {"target": facts.model.model_class.target, "cap": facts.model.model_class.cap}

    def recount(self, facts: Facts) -> Iterator[str]:
        count, cap = max(count_triangles(facts.document)), facts.model.model_class.cap
        if count > cap:
            yield over_cap(count, cap)


def over_cap(count: int, cap: int) -> str:
    return f"it has {count} triangles, over the cap of {cap}; reduce the model"


class ClassFields(Step):
    name = "class_fields"
    reads = FINAL_MODEL
    recount_first = True

    def policy(self, facts: Facts) -> Json:
        rules = facts.model.model_class
        return {
            "sockets": rules.sockets,
            "size": rules.size,
            "origin": rules.origin,
            "schema": rules.fields,
            "fields": facts.model.fields,
        }

    def why_lapsed(self, entry: Entry, facts: Facts) -> Stale | None:
        record = facts.record
        if not record.made(LOD_COLLISION.name):
            return None
        try:
            manifest, composed = facts.manifest, compose_manifest(record)
        except DamagedRecord as error:
            return Stale(str(error))
        if json_has_digest(manifest, record.manifest) and composed in (None, manifest):
            return None
        path = facts.path_of(facts.model.name + MANIFEST_SUFFIX)
        return Stale(f"{path} is not the manifest that was sealed")

    def recount(self, facts: Facts) -> Iterator[str]:
        yield from missing_sockets(facts.document, facts.model.model_class.sockets)


class ClassFieldsWithRules(ClassFields):
    revision = 2
    earlier = (ClassFields(),)

    def policy(self, facts: Facts) -> Json:
        return super().policy(facts) | {"kind": facts.model.model_class.kind}


class LodCollision(Step):
    name = "lod_collision"
    reads = FINAL_MODEL
    makes_files = True

    def policy(self, facts: Facts) -> Json:
        rules = facts.model.model_class
        # The default stays out, so that entries made before there was a choice still stand.
        chosen = {} if rules.collision == "hull" else {"collision": rules.collision}
        return {"name": facts.model.name, "lods": rules.lods, **chosen}

    def why_lapsed(self, entry: Entry, facts: Facts) -> Stale | None:
        if facts.record.files != entry["made"]:
            return Stale("the record's files are not those that were built")
        if facts.record.subject != digest_table(facts.record.files):
            return Stale("the record's subject is not that of its files")
        return None

    def extra_files(self, model: Model, model_file: str) -> list[str]:
        stem = posixpath.join(posixpath.dirname(model_file), model.name)
        levels = [f"lod{level}" for level, _ in enumerate(model.model_class.lods, 1)]
        shapes = [] if model.model_class.collision == "none" else ["collision"]
        return [f"{stem}.{kind}.glb" for kind in (*levels, *shapes)]

    def recount(self, facts: Facts) -> Iterator[str]:
        model_file = str(facts.record.model_file)
        expected = {
            *self.extra_files(facts.model, model_file),
            *referenced_paths(facts.document, model_file),
            model_file,
        }
        if not facts.stands_alone and posixpath.basename(model_file) != facts.built_name:
            yield f"expected the model to be {facts.built_name}, got {model_file}"
        for name in sorted(expected.symmetric_difference(facts.record.files)):
            fault = "missing from" if name in expected else "not expected in"
            yield f"{name} is {fault} the record"


VALIDATE, TRIANGLES = Validate(), Triangles()
CLASS_FIELDS, LOD_COLLISION = ClassFieldsWithRules(), LodCollision()
