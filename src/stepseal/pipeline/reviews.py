"""Steps 13, 14 and 19: reviews, which are bound to the subject and the manifest alone."""

from stepseal.errors import StepsealError
from stepseal.pipeline.facts import Facts
from stepseal.pipeline.final import FINAL_MODEL
from stepseal.pipeline.step import DoneBy, Loader, Ref, Step
from stepseal.policy.project import Model
from stepseal.records.entry import Json
from stepseal.wording import suggestion


class _Review(Step):
    sealed = False

    def inputs(self, facts: Facts) -> dict[str, str]:
        return {"the manifest": facts.record.manifest}


class Sheets(_Review):
    name = "sheets"
    done_by = DoneBy.READER
    next_command = "read {} --by WHO"
    past_tense = "read"
    reads = FINAL_MODEL
    picture = "sheet.png"
    compiled = True


class Compare(_Review):
    name = "compare"
    done_by = DoneBy.READER
    next_command = "compare {} --by WHO"
    past_tense = "compared"
    reads = FINAL_MODEL
    picture = "compare.png"

    def needs_reader(self, facts: Facts) -> bool:
        return "nothing" not in facts.model.replaces

    def needs(self, model: Model) -> str | None:
        return model.replaces.get("model")

    def numbers_without_work(self, facts: Facts) -> Json | None:
        why = facts.model.replaces.get("nothing")
        return None if why is None else {"replaces_nothing": why}

    def options(self, facts: Facts) -> Json:
        return {"replaced": next(iter(facts.model.replaces.values()))}

    def bundles(self, facts: Facts, loader: Loader) -> dict[str, Ref]:
        replaces, models = facts.model.replaces, facts.project.models
        if "file" in replaces:
            return {"replaced": loader.model_at(replaces["file"])}
        name = replaces["model"]
        if name in models:
            return {"replaced": loader.final_files(facts.snapshot.again().other(name))}
        if installed := loader.installed_model(name):
            return {"replaced": installed}
        raise StepsealError(
            f"it replaces {name}, but no model has that name; if that one is gone for good, "
            f"write `replaces: {{nothing: WHY}}`, or else {suggestion(name, models)}"
        )


class Approve(_Review):
    name = "approve"
    level = "approved"
    done_by = DoneBy.OWNER
    next_command = "approve {} --by WHO --words TEXT"
    past_tense = "approved"


SHEETS, COMPARE, APPROVE = Sheets(), Compare(), Approve()
