"""Turns a step's result into its entry, and changes a stored record under its lock."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from msgspec.structs import replace

from stepseal.build.executor import Result
from stepseal.errors import StepsealError
from stepseal.gate.freshness import applies, policy_of
from stepseal.pipeline.facts import Facts
from stepseal.pipeline.step import Step
from stepseal.policy.project import Project
from stepseal.records.entry import DOES_NOT_APPLY, FAILED, PASSED, Entry, Json, stamped
from stepseal.records.history import FOLDER as REVIEWS_FOLDER
from stepseal.records.history import file_name, history_folder, read_history, reviews_in
from stepseal.records.record import MAX_BYTES, DamagedRecord, Record, parse_record
from stepseal.records.writing import write_record
from stepseal.storage.atomic import PARTIAL_SUFFIX, write_if_changed, write_json
from stepseal.storage.backups import keep_a_copy
from stepseal.storage.files import Files
from stepseal.storage.locks import locked
from stepseal.storage.text import one_line
from stepseal.wording import shortened

_MOST_REASONS = 5


def entry_for(
    step: Step, facts: Facts, inputs: dict[str, str], result: Result, **more: Any
) -> Entry:
    kit_hash, policy = "", {}
    try:
        policy = policy_of(step, facts)
        kit_hash = step.kit_hash(facts) or ""
    except StepsealError:
        if not result.failures:
            raise
    entry = {
        "number": step.number,
        "name": step.name,
        "status": PASSED if applies(step, facts) else DOES_NOT_APPLY,
        "subject": facts.record.subject,
        "tool": step.tool(result.outside, kit_hash),
        "inputs": inputs,
        "policy": policy,
        **found_in(result),
        **more,
    }
    if result.failures:
        reason = one_line(" | ".join(shortened(result.failures, _MOST_REASONS)))
        entry |= {"status": FAILED, "reason": reason}
    return stamped(entry)


def found_in(result: Result) -> Json:
    found: Json = {"numbers": result.numbers}
    if result.warnings:
        found["warnings"] = [one_line(message) for _, message in result.warnings]
        found["warning_rules"] = [rule for rule, _ in result.warnings]
    if result.made:
        found |= {"entry": result.made.entry, "made": result.made.files}
    return found


def add_entry(facts: Facts, entry: Entry) -> None:
    add_entries(facts, [(entry, False)])


def add_entries(facts: Facts, entries: Sequence[tuple[Entry, bool]]) -> None:
    """Add entries that follow the seal, unless the model was sealed anew meanwhile.

    With each goes whether it is a picture that waits for a reader.
    """
    seen = facts.record
    with locked_record(facts.project, facts.model.name) as record:
        if (record.subject, record.manifest) != (seen.subject, seen.manifest):
            raise StepsealError(f"{seen.model} was rebuilt meanwhile; run the command again")
        for entry, drawn in entries:
            record = with_entry(record, entry, drawn)
        save_record(facts.project, record)
    facts.record = record


def with_entry(old: Record, entry: Entry, drawn: bool) -> Record:
    record, number = replace(old, steps=dict(old.steps), drawn=dict(old.drawn)), entry["number"]
    entries = record.drawn if drawn else record.steps
    entries[number] = stamped(entry, entries[number]) if number in entries else entry
    if drawn and number in record.steps and "by" not in record.steps[number]:
        del record.steps[number]  # the machine's earlier failure to draw
    return record


@contextmanager
def locked_record(project: Project, name: str) -> Iterator[Record]:
    """The stored record or an empty one, with every review. Nobody else writes it meanwhile."""
    with locked(project.cache_dir, f"model {name}"):
        record = _stored_record(project, name)
        record.reviews = read_history(record, Files(project.root)).reviews
        yield record


def save_record(project: Project, record: Record) -> None:
    """Under its lock, so any half-written file beside it was left by a killed process."""
    for partial in project.model_dir(record.model).glob(f".*{PARTIAL_SUFFIX}"):
        partial.unlink()
    _save_reviews(project, record)
    write_record(project.record_path(record.model), record)


def _save_reviews(project: Project, record: Record) -> None:
    for review in record.reviews:
        # An older record's review needs no file until it is replaced, so an upgrade adds none.
        if "turn" in review or review != record.steps.get(review["number"]):
            write_json(project.root / history_folder(record.model) / file_name(review), review)
            write_if_changed(project.root / REVIEWS_FOLDER / ".gdignore", b"", durable=False)


def _stored_record(project: Project, name: str) -> Record:
    path = project.record_path(name)
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES)
    except FileNotFoundError:
        return Record(name)
    try:
        record = parse_record(data, path.relative_to(project.root).as_posix())
    except DamagedRecord:
        keep_a_copy(project.root, path.name, data)
        return Record(name, reviews=reviews_in(data))
    if record.model != name or record.edited:
        keep_a_copy(project.root, path.name, data)
    return record if record.model == name else Record(name)
