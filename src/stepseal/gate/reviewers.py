"""Whose review counts, by the `reviews` section of pipeline.yaml."""

import os
from collections.abc import Mapping
from typing import Any

from stepseal.errors import StepsealError
from stepseal.pipeline import STEPS
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.pipeline.step import DoneBy, Step
from stepseal.records.entry import Entry
from stepseal.storage.text import decode_text

# An allowed_signers line can hold a key to some of these: namespaces="stepseal-agent".
PERSON, AGENT, OWNER = "stepseal-person", "stepseal-agent", "stepseal-owner"

_SIGNED_KEYS = ("number", "status", "subject", "inputs", "by", "agent", "note", "words", "lifts")
_MAX_BYTES = 4 << 20


def signers_of(snapshot: Snapshot) -> str:
    """The text of the allowed_signers file; empty if there is none."""
    if snapshot.signers is None:
        path = snapshot.project.reviews.signers_path
        present = os.path.lexists(snapshot.project.root / path)
        snapshot.signers = signers_text(
            snapshot.files.read(path, _MAX_BYTES) if present else b"", path
        )
    return snapshot.signers


def signers_text(data: bytes, filename: str) -> str:
    try:
        return decode_text(data)
    except ValueError as error:
        raise StepsealError(f"{filename}: {error}") from None


def statement_of(model: str, entry: Mapping[str, Any]) -> dict[str, Any]:
    """What a signature covers. The manifest's digest is among the inputs."""
    return {"model": model} | {key: entry[key] for key in _SIGNED_KEYS if key in entry}


def namespace_of(entry: Entry) -> str:
    if STEPS[entry["number"]].done_by is DoneBy.OWNER:
        return OWNER
    return PERSON if entry.get("agent") is False else AGENT


def is_signed(entry: Entry, facts: Facts) -> bool:
    """Whether it bears the signature of whom it names. A bad signature counts as none."""
    if "signature" not in entry:
        return False
    from stepseal.gate.signatures import is_signed_by

    statement, signers = statement_of(facts.model.name, entry), signers_of(facts.snapshot)
    who = str(entry.get("by"))
    return is_signed_by(who, statement, namespace_of(entry), entry["signature"], signers)


def why_review_falls_short(step: Step, entry: Entry, facts: Facts) -> str | None:
    who, is_approval = entry.get("by"), step.done_by is DoneBy.OWNER
    if not (is_approval or step.needs_reader(facts)):
        return None
    rules = facts.project.reviews
    if (is_approval or step.number in rules.by_person) and entry.get("agent") is not False:
        return f"{who} is an agent, and this step needs a person; ask one to look"
    if is_approval and not rules.is_owner(str(who)):
        return f"{who} is not an owner; ask {' or '.join(rules.owners)}"
    if step.number in rules.signed and not is_signed(entry, facts):
        return why_unsigned(entry, facts)
    return None


def why_unsigned(entry: Entry, facts: Facts) -> str:
    who, path = entry.get("by"), facts.project.reviews.signers_path
    if "signature" not in entry:
        return f"the review by {who} is unsigned, and this step needs a signature; sign with --key"
    return (
        f"the signature is not by a key that {path} gives {who} for {namespace_of(entry)}; "
        "sign with a listed name and key"
    )
