"""Turns a step's result into its entry, and adds entries to a sealed record."""

from typing import Any

from stepseal.build.request import Result
from stepseal.errors import StepsealError
from stepseal.gate.facts import Facts
from stepseal.gate.inputs import applies, policy_of
from stepseal.gate.table import Step, tool_of
from stepseal.records.editing import locked_record, save_record
from stepseal.records.entry import DOES_NOT_APPLY, FAILED, PASSED, Entry, stamped
from stepseal.storage.text import one_line

_MOST_REASONS = 5


def entry_for(
    step: Step, facts: Facts, inputs: dict[str, str], result: Result, **more: Any
) -> Entry:
    kit_hash, policy = "", {}
    try:
        policy = policy_of(step, facts)
        kit_hash = facts.recipe.kit_hash if step.number == 2 and facts.model.spec else ""
    except StepsealError:
        if not result.failures:
            raise
    entry = {
        "number": step.number,
        "name": step.name,
        "status": PASSED if applies(step, facts) else DOES_NOT_APPLY,
        "subject": facts.record.subject,
        "tool": tool_of(step, result.outside, kit_hash),
        "inputs": inputs,
        "policy": policy,
        "numbers": result.numbers,
        **more,
    }
    if result.failures:
        entry |= {"status": FAILED, "reason": _one_reason(result.failures)}
    if result.warnings:
        entry["warnings"] = [one_line(warning) for warning in result.warnings]
    if result.made:
        entry |= {"entry": result.made.entry, "made": result.made.files}
    return stamped(entry)


def plain_result(numbers: dict[str, Any] | None = None) -> Result:
    return Result(numbers or {}, [], [], None, {}, {})


def add_entry(facts: Facts, entry: Entry, *, drawn: bool = False) -> None:
    """Add one of steps 12 to 19, unless the model has been sealed anew since `facts` was read."""
    number, seen = entry["number"], facts.record
    with locked_record(facts.project, facts.model.name) as record:
        if (record.subject, record.manifest) != (seen.subject, seen.manifest):
            raise StepsealError(f"{seen.model} was rebuilt meanwhile; run the command again")
        entries = record.drawn if drawn else record.steps
        entries[number] = stamped(entry, entries.get(number))
        if drawn and "by" not in record.steps.get(number, {"by": None}):
            del record.steps[number]  # the machine's earlier failure to draw
        save_record(facts.project, record)
    facts.record = record


def _one_reason(failures: list[str]) -> str:
    left_out = len(failures) - _MOST_REASONS
    shown = failures[:_MOST_REASONS] + [f"and {left_out} more"] * (left_out > 0)
    return one_line(" | ".join(shown))
