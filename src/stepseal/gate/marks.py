"""Whether what steps 13 to 19 vouch for still holds."""

from collections.abc import Callable

from stepseal.gate.facts import Facts
from stepseal.gate.reviewers import why_word_falls_short
from stepseal.gate.table import Step
from stepseal.records.entry import Entry


def why_mark_lapsed(step: Step, facts: Facts) -> str | None:
    check = _CHECKS.get(step.number)
    return check(facts.record.steps[step.number], facts) if check else None


def _engine(entry: Entry, facts: Facts) -> str | None:
    engine = facts.project.engine
    if engine.kind == "builtin":
        return None
    version = entry["tool"].get("outside", {}).get(engine.kind)
    if version is None:
        return f"the record doesn't say which {engine.kind} imported it"
    if engine.version and not f"{version}.".startswith(engine.version.rstrip(".") + "."):
        return f"expected {engine.kind} {engine.version}, got {version}"
    return None


def _test(entry: Entry, facts: Facts) -> str | None:
    check = str(entry["numbers"].get("check"))
    tiers = facts.project.settings.get("tiers", {})
    if entry["numbers"].get("listed") and not any(check in checks for checks in tiers.values()):
        return f"the check {check} is no longer in a tier"
    return None


def _film(entry: Entry, facts: Facts) -> str | None:
    path = str(entry["numbers"].get("file"))
    if facts.snapshot.files.digest(path) != entry["numbers"].get("digest"):
        return f"{path} has changed"
    return None


def _credits(entry: Entry, facts: Facts) -> str | None:
    from stepseal.gate.credits import why_uncredited

    return why_uncredited(facts.snapshot.files, facts.project.credits, facts.model)


_CHECKS: dict[int, Callable[[Entry, Facts], str | None]] = {
    13: why_word_falls_short,
    14: why_word_falls_short,
    15: _engine,
    16: _test,
    17: _film,
    18: _credits,
    19: why_word_falls_short,
}
