"""The one freshness function. `status`, `gate` and doit's `uptodate` all call it."""

import json
from collections.abc import Mapping
from typing import Any

from stepseal.errors import StepsealError
from stepseal.gate.checkout import checkout_fault
from stepseal.gate.facts import Facts
from stepseal.gate.inputs import FROM_ORIGIN, Waiting, applies, inputs_of, policy_of
from stepseal.gate.marks import why_mark_lapsed
from stepseal.gate.outputs import why_outputs_differ
from stepseal.gate.table import LAST_SEALED, MAKERS, PICTURED, REVIEWS, STEPS, Step, tool_of
from stepseal.records.entry import DOES_NOT_APPLY, FAILED, PASSED, Entry

NOT_DONE = "not done"


def why_stale(step: Step, facts: Facts) -> str | None:
    """Why the step doesn't stand as passed on today's files and policy; None if it does."""
    entry = facts.record.steps.get(step.number)
    if entry is None:
        return "its entry was edited by hand" if step.number in facts.record.edited else NOT_DONE
    try:
        return (
            _why_entry_differs(step, entry, facts)
            or _why_not_passed(step, entry, facts)
            or (why_outputs_differ if step.number <= LAST_SEALED else why_mark_lapsed)(step, facts)
        )
    except Waiting as error:
        return _why_not_passed(step, entry, facts) or str(error)
    except StepsealError as error:
        return str(error)


def is_drawn(step: Step, facts: Facts) -> bool:
    """Whether the pictures for step 13 or 14 were drawn from the recorded bytes."""
    entry = facts.record.drawn.get(step.number)
    return entry is not None and _why_entry_differs(step, entry, facts) is None


def is_judged(step: Step, facts: Facts) -> bool:
    """Whether somebody has passed or rejected these very bytes."""
    entry = facts.record.steps.get(step.number)
    return entry is not None and "by" in entry and _why_entry_differs(step, entry, facts) is None


def needs_a_reader(step: Step, facts: Facts) -> bool:
    return step.number == 13 or (step.number == 14 and "nothing" not in facts.model.replaces)


def machine_work(step: Step, facts: Facts) -> str | None:
    """Why `build` has to run the step; None if it is fresh, or waits only for somebody."""
    if step.number in PICTURED:
        if is_judged(step, facts):
            return None
        if needs_a_reader(step, facts):
            return None if is_drawn(step, facts) else why_stale(step, facts) or NOT_DONE
    return why_stale(step, facts)


def _why_entry_differs(step: Step, entry: Entry, facts: Facts) -> str | None:
    if entry["subject"] != facts.record.subject:
        return "it was run on other files"
    inputs = inputs_of(step, facts)
    recorded = entry["inputs"]
    if inputs != recorded:
        name = _first_difference(recorded, inputs)
        if name not in recorded or name not in inputs:
            return f"{name} is {'a new' if name in inputs else 'no longer an'} input"
        is_source = facts.model.source is not None and step.number in FROM_ORIGIN
        fault = is_source and checkout_fault(facts.snapshot.files, name, str(recorded[name]))
        return fault or f"{name} has changed"
    policy = policy_of(step, facts)
    if policy != entry["policy"]:
        return _policy_change(entry["policy"], policy)
    if step.number == 4 and applies(step, facts) and not facts.stands_alone:
        return _why_wearer_moved(facts)
    if step.number in REVIEWS and "by" in entry:
        return None
    return _why_tool_differs(step, entry, facts)


def _why_not_passed(step: Step, entry: Entry, facts: Facts) -> str | None:
    if entry["status"] == FAILED:
        return str(entry.get("reason", "it failed"))
    expected = PASSED if applies(step, facts) else DOES_NOT_APPLY
    if entry["status"] != expected or entry["name"] != step.name:
        return f"expected {step.name} {expected}, got {entry['name']} {entry['status']}"
    if "by" not in entry and (needs_a_reader(step, facts) or step.number == 19):
        return "nobody is named as having looked"
    return None


def _why_tool_differs(step: Step, entry: Entry, facts: Facts) -> str | None:
    outside = entry["tool"].get("outside", {})
    if step.number == 2 and facts.model.spec:
        if facts.stands_alone:
            return None
        tool = tool_of(step, outside, facts.recipe.kit_hash)
    else:
        tool = tool_of(step, outside)
    if tool["hash"] != entry["tool"].get("hash"):
        return "another revision of the step made it"
    if outside and facts.snapshot.versions_now:
        for name, version in facts.snapshot.versions_now(facts, step.number).items():
            if outside.get(name) != version:
                return f"{name} changed from {outside.get(name)} to {version}"
    return None


def _why_wearer_moved(facts: Facts) -> str | None:
    wearer = facts.snapshot.wearer(str(facts.model.wearer))
    for maker in MAKERS[:-1]:
        if reason := _why_entry_differs(
            STEPS[maker], wearer.record.steps.get(maker, _NONE), wearer
        ):
            return f"its wearer {wearer.model.name} is stale: {reason}"
    return _why_tool_differs(STEPS[4], facts.record.steps[4], facts)


_NONE: Entry = {"subject": None}


def _first_difference(old: Mapping[str, Any], new: Mapping[str, Any]) -> str:
    absent = object()
    return next(key for key in (*new, *old) if old.get(key, absent) != new.get(key, absent))


def _policy_change(old: Mapping[str, Any], new: Mapping[str, Any]) -> str:
    key = _first_difference(old, new)
    before, after = (json.dumps(side.get(key), ensure_ascii=False) for side in (old, new))
    if len(before) + len(after) > 80:
        return f"{key} has changed in the policy"
    return f"{key} changed from {before} to {after}"
