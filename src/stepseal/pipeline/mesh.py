"""Steps 3 to 7, which check the built mesh and give it its final bytes."""

from collections.abc import Iterator
from types import MappingProxyType

from stepseal.pipeline.facts import Facts, Stale
from stepseal.pipeline.game.versions import installed_version
from stepseal.pipeline.step import Loader, Ref, Step, Waiting, model_of, output_of
from stepseal.policy.project import Model
from stepseal.records.entry import Entry, Json
from stepseal.records.record import Record
from stepseal.storage.digests import digest_table

BUILT_MODEL = model_of("build")
_NOT_WORN = {
    "scenery": "Nobody holds or wears scenery.",
    "character": "A character is the wearer: what it holds or wears is checked against it.",
}


class Gaps(Step):
    name = "gaps"
    reads = BUILT_MODEL
    compiled = True

    def policy(self, facts: Facts) -> Json:
        return gap_limits(facts.model)


class GapsWithRules(Gaps):
    revision = 2
    earlier = (Gaps(),)


def gap_limits(model: Model) -> Json:
    """A limit of None only warns, which is the default for imported models."""
    limits = {**model.class_defaults["gaps"], **model.model_class.gaps}
    return {key: limits.get(key) for key in ("floating_parts", "open_edges")}


class Clips(Step):
    name = "clips"
    reads = BUILT_MODEL
    follows = "wearer"

    def why_not_applicable(self, model: Model) -> str | None:
        return _NOT_WORN.get(model.model_class.kind)

    def needs(self, model: Model) -> str | None:
        return model.wearer

    def policy(self, facts: Facts) -> Json:
        """Any of wearer, socket, animations, grip, leave_out and depth; the model's win."""
        model = facts.model
        return {"kind": model.model_class.kind, **model.model_class.clips, **model.clips}

    def inputs(self, facts: Facts) -> dict[str, str]:
        return super().inputs(facts) | {"the wearer": self._wearer_digest(facts)}

    def bundles(self, facts: Facts, loader: Loader) -> dict[str, Ref]:
        return {"wearer": loader.final_files(facts.snapshot.other(str(facts.model.wearer)))}

    def why_lapsed(self, entry: Entry, facts: Facts) -> Stale | None:
        """In the game, it is held by the wearer that is installed there."""
        name = facts.model.wearer
        wearer = installed_version(facts.snapshot, name) if name and facts.stands_alone else None
        if wearer and wearer.record and not fits(facts.record, wearer.record):
            return Stale(f"it was checked against another version of {name} than the game holds")
        return None

    def _wearer_digest(self, facts: Facts) -> str:
        if facts.stands_alone:
            return facts.record.inputs(self.name).get("the wearer", "")
        wearer = facts.snapshot.other(str(facts.model.wearer))
        try:
            return output_of(wearer.record, FILE_PASS.name)
        except Waiting:
            raise Waiting(f"waits for its wearer {wearer.model.name} to be built") from None


def fits(worn: Record, wearer: Record) -> bool:
    """Whether step 4 of `worn`, if it has a wearer, ran on these bytes of it."""
    checked = worn.inputs(CLIPS.name).get("the wearer")
    return checked in (None, digest_table(wearer.made(FILE_PASS.name)))


class Carve(Step):
    name = "carve"
    reads = BUILT_MODEL
    makes_files = True

    def policy(self, facts: Facts) -> Json:
        rules = facts.model.model_class
        if facts.model.geometry == "keep":
            return {"geometry": "keep", "hidden_share": rules.carve.get("hidden_share")}
        return {
            "geometry": "rewrite",
            "target": rules.target,
            "max_error": rules.carve.get("max_error"),
            "protect": rules.carve.get("protect", []),
            "snap": rules.snap,
            "sockets": rules.sockets,
        }


class ThemeState(Step):
    name = "theme_state"
    reads = MappingProxyType({"model": "file_pass", "uncarved": "build"})
    recount_first = True

    def policy(self, facts: Facts) -> Json:
        """The family's table is policy too, though it stands in the kit."""
        entry = facts.record.entry(self.name)
        if facts.stands_alone and facts.model.spec and entry:
            return entry["policy"]
        recipe = facts.recipe if facts.model.spec else None
        return {
            "name": facts.model.name,
            "family": recipe.family if recipe else None,
            "base": recipe.spec.get("base") if recipe and recipe.family else None,
        }

    def recount(self, facts: Facts) -> Iterator[str]:
        policy, entry = self.policy(facts), facts.record.entry(self.name)
        if policy.get("family") and entry:
            from stepseal.pipeline.family import family_refusals

            try:
                yield from family_refusals(policy, facts.document, entry["numbers"])
            except (AttributeError, LookupError, TypeError):
                # An installed copy's table comes from its record, and may be anything.
                yield "the record's table of the family is malformed"


class FilePass(Step):
    name = "file_pass"
    reads = model_of("carve")
    makes_files = True

    def policy(self, facts: Facts) -> Json:
        rules = facts.model.model_class
        if facts.model.geometry == "keep":
            return {"geometry": "keep", "limits": rules.limits}
        return {
            "geometry": "rewrite",
            "limits": rules.limits,
            "snap": rules.snap,
            "sockets": rules.sockets,
        }


class FilePassWithRules(FilePass):
    revision = 2
    earlier = (FilePass(),)


GAPS, CLIPS, CARVE = GapsWithRules(), Clips(), Carve()
THEME_STATE, FILE_PASS = ThemeState(), FilePassWithRules()
