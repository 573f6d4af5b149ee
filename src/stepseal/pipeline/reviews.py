"""Steps 13 and 19: reviews, which are bound to the subject and the manifest alone."""

from stepseal.pipeline.facts import Facts
from stepseal.pipeline.final import FINAL_MODEL
from stepseal.pipeline.game.as_imported import for_the_sheet
from stepseal.pipeline.game.changes import change_from
from stepseal.pipeline.game.versions import Version, version_in_game, version_of
from stepseal.pipeline.mesh import CLIPS, GAPS
from stepseal.pipeline.pictured import Pictured
from stepseal.pipeline.reviewing import IN_GAME, Review
from stepseal.pipeline.step import DoneBy, Loader, Ref
from stepseal.records.entry import PASSED, Json, warnings_of
from stepseal.records.record import Record
from stepseal.storage.digests import digest_json


class Sheets(Review, Pictured):
    name = "sheets"
    revision = 2
    done_by = DoneBy.READER
    next_command = "read {} --by WHO"
    past_tense = "read"
    reads = FINAL_MODEL
    picture = "sheet.png"
    compiled = True

    def inputs(self, facts: Facts) -> dict[str, str]:
        """An unread sheet is drawn again when what it shows has changed. A read stands."""
        if entry := self.review_of(facts):
            return entry["inputs"]
        inputs, drawn = super().inputs(facts), facts.record.drawn.get(self.number)
        inputs["what the sheet says"] = digest_json(self.options_from(facts.record))
        if imported := for_the_sheet(facts):
            inputs["its import settings"] = digest_json(imported)
        if facts.project.engine.sheets:
            inputs["what Godot draws it with"] = self.engine_digest(facts)
        if old := _other_version(facts):
            inputs[IN_GAME] = old.digest
        elif drawn and IN_GAME in drawn["inputs"]:
            inputs[IN_GAME] = drawn["inputs"][IN_GAME]
        return inputs

    def options(self, facts: Facts) -> Json:
        old = _other_version(facts)
        changes = {"changes": [change_from(old, facts)]} if old else {}
        imported = {"as_imported": found} if (found := for_the_sheet(facts)) else {}
        return super().options(facts) | self.options_from(facts.record) | changes | imported

    def options_from(self, record: Record) -> Json:
        return _findings(record)

    def can_be_foreseen(self, facts: Facts) -> bool:
        """Not if it also shows a wearer, or how it differs from the version in the game."""
        is_alone = CLIPS.why_not_applicable(facts.model) and not version_in_game(facts)
        return bool(is_alone) and super().can_be_foreseen(facts)

    def bundles(self, facts: Facts, loader: Loader) -> dict[str, Ref]:
        old = _other_version(facts)
        ref = loader.old_version(old) if old else None
        wearer = CLIPS.bundles(facts, loader) if "fit" in _findings(facts.record) else {}
        return super().bundles(facts, loader) | wearer | ({"old": ref} if ref else {})


def _findings(record: Record) -> Json:
    """What earlier steps found that a reader should see."""
    gaps, fit = record.entry(GAPS.name), record.entry(CLIPS.name)
    earlier = (entry for number, entry in sorted(record.steps.items()) if number < SHEETS.number)
    found: Json = {
        "warnings": [str(warning) for entry in earlier for warning in warnings_of(entry)],
        "gaps": gaps["numbers"] if gaps else {},
    }
    if fit and fit["status"] == PASSED:
        found["fit"] = {key: fit.get(key) for key in ("inputs", "policy", "numbers")}
    return found


def _other_version(facts: Facts) -> Version | None:
    """The one in the game, if it has other bytes."""
    old = None if facts.is_copy else version_in_game(facts)
    new = version_of(facts.folder, facts.record)
    return old if old and new and old.digest != new.digest else None


class Approve(Review):
    name = "approve"
    level = "approved"
    done_by = DoneBy.OWNER
    next_command = "approve {} --by WHO --words TEXT"
    past_tense = "approved"


SHEETS, APPROVE = Sheets(), Approve()
