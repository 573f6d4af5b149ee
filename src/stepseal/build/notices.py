"""What a build says of each new version that waits for a reader. No record holds these lines."""

from collections.abc import Iterator

from stepseal.pipeline.compare import COMPARE
from stepseal.pipeline.facts import Facts
from stepseal.pipeline.game.changes import in_words
from stepseal.pipeline.game.mentions import losses_with_mentions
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
