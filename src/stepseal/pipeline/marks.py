"""Steps 16 to 18: what a model needs, beyond its install, to be in the game."""

from stepseal.pipeline.facts import Facts, Stale
from stepseal.pipeline.final import FINAL_MODEL
from stepseal.pipeline.mesh import FILE_PASS
from stepseal.pipeline.pictured import Pictured
from stepseal.pipeline.step import DoneBy, Step
from stepseal.records.entry import Entry


class _Mark(Step):
    level = "game"
    done_by = DoneBy.MARK
    sealed = False


class Test(_Mark):
    name = "test"
    next_command = "mark test {} --check NAME"

    def why_lapsed(self, entry: Entry, facts: Facts) -> Stale | None:
        check = str(entry["numbers"].get("check"))
        if entry["numbers"].get("listed") and not is_listed(check, facts):
            return Stale(f"the check {check} is no longer in a tier")
        from stepseal.pipeline.tested import CheckHistory

        model = facts.record.made(FILE_PASS.name).values()
        history = CheckHistory.of(facts.snapshot)
        return history.why_untested(check, entry["numbers"].get("basis"), model)

    def renewing_tier(self, facts: Facts) -> str | None:
        """The tier whose run renews the mark, if there is a mark and its check is listed."""
        entry = facts.record.steps.get(self.number)
        check = str(entry["numbers"].get("check")) if entry else None
        tiers = facts.project.tiers.by_name().items()
        return next((tier for tier, checks in tiers if check in checks), None)


def is_listed(check: str, facts: Facts) -> bool:
    return any(check in checks for checks in facts.project.tiers.by_name().values())


class Film(_Mark, Pictured):
    name = "film"
    next_command = "mark film {}"
    reads = FINAL_MODEL

    def why_lapsed(self, entry: Entry, facts: Facts) -> Stale | None:
        path = str(entry["numbers"].get("file"))
        if facts.snapshot.files.digest(path) != entry["numbers"].get("digest"):
            return Stale(f"{path} has changed")
        return None


class Credits(_Mark):
    name = "credits"
    next_command = "mark credits {} --write"

    def inputs(self, facts: Facts) -> dict[str, str]:
        return {"the manifest": facts.record.manifest}

    def why_lapsed(self, entry: Entry, facts: Facts) -> Stale | None:
        from stepseal.pipeline.credits import why_uncredited

        return why_uncredited(facts.snapshot.files, facts.project.credits, facts.model)


TEST, FILM, CREDITS = Test(), Film(), Credits()
