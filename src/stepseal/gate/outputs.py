"""Whether what steps 1 to 11 made is still on disk as they made it."""

from stepseal.gate.facts import Facts
from stepseal.gate.table import MAKERS, Step
from stepseal.records.manifest import MADE_FROM_STEPS, MANIFEST_SUFFIX, compose_manifest
from stepseal.storage.digests import digest_table, json_has_digest


def why_outputs_differ(step: Step, facts: Facts) -> str | None:
    record, number = facts.record, step.number
    if number == 10 and "made" in record.steps.get(11, {}):
        return _why_manifest_differs(facts)
    if number not in MAKERS:
        return None
    if "made" not in record.steps[number]:
        return "it made no files"
    if number == 11 and record.files != record.steps[11]["made"]:
        return "the record's files are not those that were built"
    if number == 11 and record.subject != digest_table(record.files):
        return "the record's subject is not that of its files"
    for name, fault in facts.spoilt_files.items():
        if _maker_of(name, facts) == number:
            return fault
    if number == 2 and record.files and (strays := facts.stray_files()):
        return f"{facts.path_of(strays[0])} is not part of the model; move it out of {facts.folder}"
    return None


def _maker_of(name: str, facts: Facts) -> int:
    """The first step that gave the file its final bytes."""
    record = facts.record
    for maker in MAKERS:
        if record.steps.get(maker, {}).get("made", {}).get(name) == record.files[name]:
            return maker
    return MAKERS[-1]


def _why_manifest_differs(facts: Facts) -> str | None:
    record = facts.record
    whole = all(number in record.steps for number in MADE_FROM_STEPS)
    if json_has_digest(facts.manifest, record.manifest) and (
        not whole or facts.manifest == compose_manifest(record.steps)
    ):
        return None
    return (
        f"{facts.path_of(facts.model.name + MANIFEST_SUFFIX)} is not the manifest that was sealed"
    )
