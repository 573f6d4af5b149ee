"""What a release prints, for `stepseal` and for `doit`."""

from collections import Counter
from collections.abc import Iterator

from stepseal.release.run import Outcome
from stepseal.storage.text import one_line
from stepseal.wording import counted, listing, shortened

_MOST_CHANGES = 20


def summary_lines(outcome: Outcome) -> Iterator[tuple[str, str | None]]:
    """Each with its style."""
    yield from ((one_line(f"note: {note}"), "yellow") for note in outcome.notes)
    yield from ((refusal.line, "red") for refusal in outcome.refusals)
    record = outcome.record
    if record is None:
        yield f"{counted(len(outcome.refusals), 'refusal')}; nothing was released", "bold red"
        return
    for change in shortened(record.changes or (), _MOST_CHANGES):
        yield one_line(f"since the last release: {change}"), None
    counts = Counter(model.status for model in record.models)
    models = f"{counted(len(record.models), 'model file')} ({counts['sealed']} sealed, "
    started = "it starts" if record.started else "not started"
    yield one_line(f"wrote {listing(record.files)} in {outcome.target.parent}"), None
    yield (
        one_line(f"wrote {outcome.record_path}{f', signed by {record.by}' * bool(record.by)}"),
        None,
    )
    yield (
        one_line(f"RELEASED {record.preset}: {models}{counts['legacy']} legacy); {started}"),
        "bold green",
    )
