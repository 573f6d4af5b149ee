"""The one freshness function. `status`, `gate` and doit's `uptodate` all call it."""

import json
from collections.abc import Mapping
from typing import Any

from stepseal.errors import StepsealError
from stepseal.gate.history import why_rejected
from stepseal.gate.reviewers import why_review_falls_short
from stepseal.pipeline import MAKERS, STEPS
from stepseal.pipeline.facts import Facts, Stale, State, checkout_fault
from stepseal.pipeline.step import DoneBy, Step, Waiting
from stepseal.records.entry import DOES_NOT_APPLY, FAILED, PASSED, Entry, Json
from stepseal.rules.levels import chosen_for
from stepseal.storage.files import FileMissing

_NOT_DONE = Stale("not done", State.NOT_DONE)


def why_stale(step: Step, facts: Facts) -> Stale | None:
    """Why the step doesn't stand as passed on today's files and policy; None if it does."""
    try:
        return why_rejected(step, facts) or _why_not_standing(step, facts)
    except StepsealError as error:
        return Stale(str(error), has_fix=True)


def stale_steps(facts: Facts) -> dict[Step, Stale]:
    return {step: why for step in STEPS.values() if (why := why_stale(step, facts))}


def _why_not_standing(step: Step, facts: Facts) -> Stale | None:
    """By its entry alone, since no machine's work can answer a rejection."""
    entry = facts.record.steps.get(step.number)
    if entry is None:
        edited = step.number in facts.record.edited
        return Stale("its entry was edited by hand") if edited else _NOT_DONE
    try:
        step = _as_recorded(step, entry, facts)
        return (
            _why_entry_differs(step, entry, facts)
            or _why_not_passed(step, entry, facts)
            or _why_lapsed(step, entry, facts)
        )
    except Waiting as error:
        return _why_not_passed(step, entry, facts) or Stale(str(error))
    except StepsealError as error:
        return Stale(str(error), has_fix=True)


def machine_work(step: Step, facts: Facts) -> Stale | None:
    """Why `build` has to run the step; None if it is fresh, or waits only for a reader."""
    if step.done_by is DoneBy.READER:
        if is_reviewed(step, facts):
            return None
        if step.needs_reader(facts):
            return None if is_drawn(step, facts) else _why_not_standing(step, facts) or _NOT_DONE
    return _why_not_standing(step, facts) or why_outdated(step, facts)


def why_outdated(step: Step, facts: Facts) -> Stale | None:
    """For an entry that the gate accepts, though today's revision of the step would check more."""
    entry = facts.record.steps.get(step.number)
    if entry and _as_recorded(step, entry, facts) is not step:
        return Stale("an earlier revision of the step made it")
    return None


def is_drawn(step: Step, facts: Facts) -> bool:
    """Whether the pictures for a reader were drawn from the recorded bytes."""
    entry = facts.record.drawn.get(step.number)
    return entry is not None and _why_entry_differs(step, entry, facts) is None


def is_reviewed(step: Step, facts: Facts) -> bool:
    """Whether somebody has passed or rejected these very bytes."""
    entry = facts.record.steps.get(step.number)
    return entry is not None and "by" in entry and _why_entry_differs(step, entry, facts) is None


def applies(step: Step, facts: Facts) -> bool:
    return step.why_not_applicable(facts.model) is None


def inputs_of(step: Step, facts: Facts) -> dict[str, str]:
    return step.inputs(facts) if applies(step, facts) else {}


def policy_of(step: Step, facts: Facts) -> Json:
    if not applies(step, facts):
        return {}
    policy, levels = step.policy(facts), facts.model.model_class.rules
    chosen = levels and chosen_for(step.name, levels)
    return policy | {"rules": chosen} if chosen else policy


def _as_recorded(step: Step, entry: Entry, facts: Facts) -> Step:
    """The declaration that an entry is held against: an earlier one, if that made it."""
    for earlier in step.earlier:
        if _made_by(earlier, entry, facts):
            return earlier
    return step


def _why_entry_differs(step: Step, entry: Entry, facts: Facts) -> Stale | None:
    if entry["subject"] != facts.record.subject:
        return Stale("it was run on other files")
    if (inputs := inputs_of(step, facts)) != entry["inputs"]:
        said = step.why_inputs_differ(entry, facts)
        return said or _input_change(step, facts, entry["inputs"], inputs)
    if (policy := policy_of(step, facts)) != entry["policy"]:
        return Stale(_policy_change(entry["policy"], policy))
    if step.is_review and "by" in entry:
        return None  # no upgrade costs a review
    return _why_followed_is_stale(step, facts) or _why_tool_differs(step, entry, facts)


def _why_not_passed(step: Step, entry: Entry, facts: Facts) -> Stale | None:
    if entry["status"] == FAILED:
        return Stale(entry.get("reason", "it failed"), State.FAILED, has_fix=True)
    expected = PASSED if applies(step, facts) else DOES_NOT_APPLY
    if entry["status"] != expected or entry["name"] != step.name:
        return Stale(f"expected {step.name} {expected}, got {entry['name']} {entry['status']}")
    if "by" not in entry and (step.needs_reader(facts) or step.done_by is DoneBy.OWNER):
        return Stale("nobody is named as having looked")
    return None


def _why_lapsed(step: Step, entry: Entry, facts: Facts) -> Stale | None:
    if step.is_review and (reason := why_review_falls_short(step, entry, facts)):
        return Stale(reason, has_fix=True)
    if step.makes_files:
        if "made" not in entry:
            return Stale("it made no files")
        for name, fault in facts.changed_files.items():
            if _maker_of(name, facts) is step:
                return fault
    try:
        return step.why_lapsed(entry, facts)
    except FileMissing as error:
        return Stale(str(error))  # doing the step again makes it


def _maker_of(name: str, facts: Facts) -> Step:
    """The first step that gave the file its final bytes."""
    record = facts.record
    makers = (step for step in MAKERS if record.made(step.name).get(name) == record.files[name])
    return next(makers, MAKERS[-1])


def _made_by(step: Step, entry: Entry, facts: Facts) -> bool:
    kit_hash, tool = step.kit_hash(facts), entry["tool"]
    return kit_hash is None or step.tool_hash(tool.get("outside"), kit_hash) == tool["hash"]


def _why_tool_differs(step: Step, entry: Entry, facts: Facts) -> Stale | None:
    if not _made_by(step, entry, facts):
        return Stale("another revision of the step made it")
    outside, tools = entry["tool"].get("outside"), facts.snapshot.tools
    for name, version in step.versions(facts, tools).items() if outside and tools else ():
        if outside and outside.get(name) != version:
            return Stale(f"{name} changed from {outside.get(name)} to {version}")
    return None


def _why_followed_is_stale(step: Step, facts: Facts) -> Stale | None:
    name = step.follows and applies(step, facts) and step.needs(facts.model)
    if not name or facts.stands_alone:
        return None
    other = facts.snapshot.other(name)
    for maker in MAKERS[:-1]:
        entry = other.record.steps.get(maker.number)
        declared = _as_recorded(maker, entry, other) if entry else maker
        if stale := _why_entry_differs(declared, entry, other) if entry else _NOT_DONE:
            reason = f"its {step.follows} {name} is stale: {stale.reason}"
            return Stale(reason, has_fix=stale.has_fix)
    return None


def _input_change(step: Step, facts: Facts, old: dict[str, str], new: dict[str, str]) -> Stale:
    name = _first_difference(old, new)
    if name not in old or name not in new:
        return Stale(f"{name} is {'a new' if name in new else 'no longer an'} input")
    is_source = step.reads_origin and facts.model.source is not None
    fault = checkout_fault(facts.snapshot.files, name, old[name]) if is_source else None
    return fault or Stale(f"{name} has changed")


def _first_difference(old: Mapping[str, Any], new: Mapping[str, Any]) -> str:
    absent = object()
    return next(key for key in (*new, *old) if old.get(key, absent) != new.get(key, absent))


def _policy_change(old: Json, new: Json) -> str:
    key = _first_difference(old, new)
    before, after = (json.dumps(side.get(key), ensure_ascii=False) for side in (old, new))
    if len(before) + len(after) > 80:
        return f"{key} has changed in the policy"
    return f"{key} changed from {before} to {after}"
