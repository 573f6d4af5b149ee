"""What a build says of new versions, and of settings that nobody has seen. No record holds it."""

from collections.abc import Iterator

from stepseal.pipeline.compare import COMPARE
from stepseal.pipeline.facts import Facts
from stepseal.pipeline.game.as_imported import for_the_sheet, import_in_words
from stepseal.pipeline.game.changes import in_words
from stepseal.pipeline.game.mentions import losses_with_mentions
from stepseal.pipeline.reviews import SHEETS
from stepseal.wording import shortened

_MOST_LOSSES = 20


def version_notices(facts: Facts) -> Iterator[str]:
    changes = COMPARE.changes(facts)
    if losses := COMPARE.losses(facts):
        yield from shortened(losses_with_mentions(facts, changes, set(losses)), _MOST_LOSSES)
    for change in changes:
        rows = [f"{what.lower()}: {text}" for what, text in in_words(change) if what != "Lost"]
        if rows:
            yield f"against {change['old']}, {'; '.join(rows)}"


def unseen_settings(facts: Facts) -> Iterator[str]:
    """For a sheet that was read before a setting was made, with no old version to compare."""
    read = SHEETS.review_of(facts)
    if read and not COMPARE.needs_reader(facts):
        seen = import_in_words(read["numbers"].get("as_imported", {}))
        for words in import_in_words(for_the_sheet(facts)):
            if words not in seen:
                yield f"{words}, which the sheet that was read doesn't show; look at it in Godot"
