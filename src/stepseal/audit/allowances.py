"""Signed approvals of policy loosenings, kept in evidence/allowances/."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypedDict

from stepseal.audit.loosenings import loosenings, signers_at
from stepseal.audit.versions import Commit, WorkingTree
from stepseal.errors import StepsealError, UsageError
from stepseal.gate.reviewers import OWNER
from stepseal.gate.signatures import is_signed_by, sign
from stepseal.policy.json_schema import misfit
from stepseal.policy.looser import Loosening
from stepseal.records.record import parse_stored_json
from stepseal.storage.atomic import write_json
from stepseal.storage.digests import digest_json
from stepseal.storage.patterns import matching_files

FOLDER = "evidence/allowances"


class Allowance(TypedDict):
    """What an owner signs. The file holds it with a `signature`, and is named after its digest."""

    format: Literal[1]
    against: str  # the commit
    by: str
    words: str
    allows: list[dict[str, Any]]  # each a Loosening


class Judged(NamedTuple):
    loosening: Loosening
    allowed_by: str | None

    def as_json(self) -> dict[str, Any]:
        return self.loosening._asdict() | {"allowed_by": self.allowed_by}


def judge_loosenings(then: Commit, now: WorkingTree) -> list[Judged]:
    found = loosenings(then, now)
    allowed = dict(_allowed(then, now)) if found else {}
    return [Judged(each, allowed.get(_fingerprint(each._asdict()))) for each in found]


def allow(
    then: Commit, now: WorkingTree, by: str, words: str, key: Path
) -> tuple[str, list[Loosening]]:
    """Sign for every loosening that nobody has allowed yet. Gives the file, and what it allows."""
    waiting = [each.loosening for each in judge_loosenings(then, now) if not each.allowed_by]
    if not waiting:
        raise StepsealError(f"nothing since {then.ref} waits to be allowed")
    if not words.strip():
        raise UsageError("--words is empty; say why it is allowed")
    allows = [each._asdict() for each in waiting]
    statement = dict(Allowance(format=1, against=then.id, by=by, words=words, allows=allows))
    if _fingerprint(statement) is None:
        raise UsageError("the name, the words or a changed value is not plain text or a number")
    signature = sign(statement, OWNER, key)
    if reason := _why_invalid(statement, signature, then):
        raise StepsealError(reason)
    path = _path_of(statement)
    write_json(now.root / path, statement | {"signature": signature})
    return path, waiting


def _allowed(then: Commit, now: WorkingTree) -> Iterator[tuple[str | None, str]]:
    for path in matching_files(now.root, f"{FOLDER}/*.json"):
        # One that was already in the ref's history has been used, and can't be used again.
        if path in then.paths or then.has_ever_held(path):
            continue
        statement = {}
        with contextlib.suppress(StepsealError):
            statement = parse_stored_json(now.read(path) or b"", path)
        signature = statement.pop("signature", None)
        if misfit(statement, Allowance) or path != _path_of(statement):
            continue
        if _why_invalid(statement, signature, then):
            continue
        if not then.hides_history_since(statement["against"]):
            yield from ((_fingerprint(each), statement["by"]) for each in statement["allows"])


def _why_invalid(statement: dict[str, Any], signature: object, then: Commit) -> str | None:
    rules, who = then.reviews, statement["by"]
    if not rules.is_owner(who):
        return f"{who} is not an owner at {then.ref}; ask {' or '.join(rules.owners)}"
    if not is_signed_by(who, statement, OWNER, signature, signers_at(then)):
        return (
            f"{rules.signers_path} at {then.ref} doesn't give {who} that key for {OWNER}; "
            "sign with a name and key that were listed there"
        )
    return None


def _path_of(statement: dict[str, Any]) -> str:
    return f"{FOLDER}/{str(_fingerprint(statement))[:16]}.json"


def _fingerprint(value: Any) -> str | None:
    """None for a value that has no canonical form, and so can't have been signed."""
    try:
        return digest_json(value)
    except (ValueError, RecursionError):
        return None
