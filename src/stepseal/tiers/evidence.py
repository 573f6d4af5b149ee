"""Tier records in evidence/: putting one there, and signing it with a reviewer's key."""

import contextlib
import dataclasses
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from stepseal.errors import UsageError
from stepseal.gate.reviewers import AGENT, PERSON, signers_of
from stepseal.gate.signatures import is_signed_by, names_of_key, sign
from stepseal.pipeline.facts import Snapshot
from stepseal.policy.project import Project
from stepseal.policy.sections.tiers import TIERS
from stepseal.records.tier import (
    PASS,
    DamagedRecord,
    TierRecord,
    evidence_path,
    read_record,
    record_bytes,
    sealed,
)
from stepseal.storage.atomic import write_bytes
from stepseal.tiers.results import CheckResult, TierResult
from stepseal.wording import listing

RECORD_HELP = "Also write evidence/<tier>.tier.json. Every check runs."
# A fresh check may read a file that it didn't declare, and the record speaks for every file.
RECORD_REUSES_NOTHING = "a record reuses no earlier pass"

_NAMESPACES = (PERSON, AGENT)


class Signer(NamedTuple):
    by: str
    key: Path
    namespace: str

    def sign(self, kind: str, digest: str) -> str:
        """`kind`, such as "tier record", keeps the signature from standing for anything else."""
        return sign({"kind": kind, "digest": digest}, self.namespace, self.key)


def find_signer(project: Project, key: Path | None, by: str | None) -> Signer | None:
    """Tries the key now, so that a long run doesn't end in a signature that nobody accepts."""
    if key is None:
        if by:
            raise UsageError("--by names who signs the record; give --key too")
        return None
    signers = signers_of(Snapshot(project))
    trial = {"kind": "a trial of the key"}
    for namespace in _NAMESPACES:
        signature = sign(trial, namespace, key)
        for who in [by] if by else names_of_key(signature, signers):
            if is_signed_by(who, trial, namespace, signature, signers):
                return Signer(who, key, namespace)
    raise UsageError(
        f"{project.reviews.signers_path} does not give {by or 'anybody'} the key {key}; "
        "list it there, or record with no --key and no STEPSEAL_KEY"
    )


def has_signature(project: Project, kind: str, digest: str, by: str, signature: str) -> bool:
    """Whether `Signer.sign` made it, with a key that allowed_signers gives `by`."""
    statement, signers = {"kind": kind, "digest": digest}, signers_of(Snapshot(project))
    return any(is_signed_by(by, statement, each, signature, signers) for each in _NAMESPACES)


def read_evidence(project: Project, tier: str) -> TierRecord | None:
    """Raises DamagedRecord, also for a signature that doesn't verify."""
    path = evidence_path(tier)
    record = read_record(project.root, path)
    is_signed = record and (record.by or record.signature)
    if record and is_signed and not _signature_holds(project, record):
        raise DamagedRecord(
            f"{path} is not signed by a key that {project.reviews.signers_path} gives "
            f"{record.by or 'its signer'}"
        )
    return record


def publish_run(
    project: Project, result: TierResult, record: TierRecord, signer: Signer | None
) -> TierResult:
    """Gives the result with a note of the record. It fails if the record could never verify."""
    path = evidence_path(record.tier)
    note = f"wrote {path}" if publish(project, record, signer) else f"{path} already says so"
    result = dataclasses.replace(result, notes=[*result.notes, note])
    if record.result != PASS or (record.files and not record.changed_during_run):
        return result
    changed = listing(record.changed_during_run, 3)
    reason = f"{changed} changed during the run" if changed else "there is no source stamp"
    failed = CheckResult("record", record.tier, "failed", reason=f"{reason}, so {path} is void")
    return dataclasses.replace(result, checks=[*result.checks, failed])


def publish(project: Project, record: TierRecord, signer: Signer | None) -> bool:
    """False if the record that is there already says the same, and stays."""
    stored = {}
    for tier in TIERS:
        with contextlib.suppress(DamagedRecord):
            if found := read_evidence(project, tier):
                stored[tier] = found
    old = stored.pop(record.tier, None)
    if old and _findings(old) == _findings(record) and (not signer or signer.by == old.by):
        # Unless another tier's record has said otherwise since.
        later = (each for each in stored.values() if each.started > old.started)
        if not any(each.stamp == old.stamp and each.result != PASS for each in later):
            return False
    record = sealed(replace(record, by=signer.by if signer else ""))
    if signer:
        record = replace(record, signature=signer.sign("tier record", record.digest))
    write_bytes(project.root / evidence_path(record.tier), record_bytes(record))
    return True


def _signature_holds(project: Project, record: TierRecord) -> bool:
    return has_signature(project, "tier record", record.digest, record.by, record.signature)


def _findings(record: TierRecord) -> list[object]:
    checks = [(each.name, each.status, each.tests, each.basis) for each in record.checks]
    tree = record.stamp, record.outside, record.not_fetched, record.changed_during_run
    return [tree, record.result, record.only, checks]
