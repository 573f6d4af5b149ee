"""Whose word counts at steps 13, 14 and 19, by the `reviews` section of pipeline.yaml."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from stepseal.errors import StepsealError
from stepseal.gate.facts import Facts, Snapshot
from stepseal.records.entry import Entry
from stepseal.storage.paths import as_posix
from stepseal.storage.text import decode_text

# An allowed_signers line can hold a key to some of these: namespaces="stepseal-agent".
PERSON, AGENT, OWNER = "stepseal-person", "stepseal-agent", "stepseal-owner"

_SIGNED_KEYS = ("number", "status", "subject", "inputs", "by", "agent", "note", "words")
_MAX_BYTES = 4 << 20


class ReviewRules(NamedTuple):
    signed: list[int]
    by_person: list[int]
    owners: list[str]
    allowed_signers: str

    def is_owner(self, who: str) -> bool:
        return not self.owners or who in self.owners


def review_rules(settings: Mapping[str, Any]) -> ReviewRules:
    typed = settings.get("reviews", {})
    return ReviewRules(
        signed=typed.get("signed", []),
        by_person=[*typed.get("by_person", []), 19],
        owners=typed.get("owners", []),
        allowed_signers=as_posix(typed.get("allowed_signers", "allowed_signers").strip()),
    )


def signers_of(snapshot: Snapshot) -> str:
    """The text of the allowed_signers file; empty if there is none."""
    if snapshot.signers is None:
        path = review_rules(snapshot.project.settings).allowed_signers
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


def statement_of(model: str, entry: Entry) -> dict[str, Any]:
    """What a signature covers. The manifest's digest is among the inputs."""
    return {"model": model} | {key: entry[key] for key in _SIGNED_KEYS if key in entry}


def namespace_of(entry: Entry) -> str:
    if entry["number"] == 19:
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


def why_word_falls_short(entry: Entry, facts: Facts) -> str | None:
    number, who = entry["number"], entry.get("by")
    if number == 14 and "nothing" in facts.model.replaces:
        return None  # it needs nobody's word
    rules = review_rules(facts.project.settings)
    if number in rules.by_person and entry.get("agent") is not False:
        return f"{who} is an agent, and this step needs a person; ask one to look"
    if number == 19 and not rules.is_owner(str(who)):
        return f"{who} is not an owner; ask {' or '.join(rules.owners)}"
    if number in rules.signed and not is_signed(entry, facts):
        return why_unsigned(entry, facts)
    return None


def why_unsigned(entry: Entry, facts: Facts) -> str:
    who, path = entry.get("by"), review_rules(facts.project.settings).allowed_signers
    if "signature" not in entry:
        return f"the word of {who} is unsigned, and this step needs a signature; give it with --key"
    return (
        f"the signature is not by a key that {path} gives {who} for {namespace_of(entry)}; "
        "sign with a listed name and key"
    )
