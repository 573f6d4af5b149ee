"""Release records in evidence/: signing, reading, comparing, and as in-toto Statements."""

from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from stepseal.policy.project import Project
from stepseal.records.in_toto import Export, statement
from stepseal.records.release import ReleaseRecord, read_release, release_path, with_digest
from stepseal.records.tier import DamagedRecord
from stepseal.storage.atomic import json_bytes
from stepseal.tiers.evidence import Signer, has_signature

_KIND = "release record"


def finished(record: ReleaseRecord, signer: Signer | None) -> ReleaseRecord:
    record = with_digest(replace(record, by=signer.by if signer else ""))
    return replace(record, signature=signer.sign(_KIND, record.digest)) if signer else record


def record_bytes(record: ReleaseRecord) -> bytes:
    return json_bytes(msgspec.to_builtins(record))


def read_evidence(project: Project, name: str) -> ReleaseRecord | None:
    """Raises DamagedRecord, also for a signature that is wrong, or is demanded and missing."""
    record, path = read_release(project.root, name), release_path(name)
    if record and (record.by or record.signature):
        if not has_signature(project, _KIND, record.digest, record.by, record.signature):
            raise DamagedRecord(
                f"{path} is not signed by a key that {project.reviews.signers_path} gives "
                f"{record.by or 'its signer'}"
            )
    elif record and project.release.signed:
        raise DamagedRecord(f"{path} is not signed, and release.signed demands that")
    return record


def export_release(project: Project, name: str) -> Export:
    """The subjects are the exported files, so it holds however the project has moved on."""
    try:
        record = read_evidence(project, name)
    except DamagedRecord as error:
        return Export("release", name, refusals=[f"{error}; restore it, or release again"])
    if record is None:
        return Export("release", name, refusals=[f"there is no {release_path(name)}"])
    return Export("release", name, statement("release", record.files, msgspec.to_builtins(record)))


def changes_between(old: ReleaseRecord, new: ReleaseRecord) -> Iterator[str]:
    before, after = ({model.path: model for model in each.models} for each in (old, new))
    for path in sorted(before.keys() | after.keys()):
        was, now = before.get(path), after.get(path)
        if not (was and now):
            yield f"{path} was {'added' if now else 'removed'}"
            continue
        parts = [
            was.status != now.status and f"{was.status} -> {now.status}",
            was.status == now.status and was.subject != now.subject and "other files",
            was.status == now.status and was.settings != now.settings and "other import settings",
            was.triangles != now.triangles and f"{was.triangles} -> {now.triangles} triangles",
        ]
        if said := ", ".join(each for each in parts if each):
            yield f"{path}: {said}"
    for path in sorted(old.baked_meshes.keys() | new.baked_meshes.keys()):
        first, second = old.baked_meshes.get(path, 0), new.baked_meshes.get(path, 0)
        if first != second:
            yield f"{path}: {first} -> {second} baked triangles"
    for key in ("engine", "level", "tier"):
        if getattr(old, key) != getattr(new, key):
            yield f"{key}: {getattr(old, key) or 'none'} -> {getattr(new, key) or 'none'}"
