"""What the declarations of steps 13, 14 and 19 share."""

from stepseal.pipeline.facts import Facts
from stepseal.pipeline.step import Step
from stepseal.records.entry import Entry

MANIFEST, IN_GAME = "the manifest", "the version in the game"


class Review(Step):
    sealed = False

    def inputs(self, facts: Facts) -> dict[str, str]:
        return {MANIFEST: facts.record.manifest}

    def review_of(self, facts: Facts) -> Entry | None:
        """Somebody's pass or rejection of today's subject and manifest."""
        record = facts.record
        entry = record.steps.get(self.number)
        if entry is None or "by" not in entry or entry["subject"] != record.subject:
            return None
        return entry if entry["inputs"].get(MANIFEST) == record.manifest else None
