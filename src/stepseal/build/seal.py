"""The seal: verifies that steps 1 to 11 form one chain, and writes them under the final subject."""

import contextlib
import json
from collections.abc import Mapping
from pathlib import Path

from stepseal.build.entries import locked_record, save_record
from stepseal.build.executor import project_store
from stepseal.build.gather import ChangedMeanwhile
from stepseal.errors import StepsealError
from stepseal.gate.freshness import applies
from stepseal.pipeline import MAKERS, SEALED, STEPS
from stepseal.pipeline.facts import Facts
from stepseal.pipeline.marks import TEST
from stepseal.pipeline.source import BUILD
from stepseal.pipeline.step import output_name
from stepseal.policy.project import Project
from stepseal.records.entry import PASSED, Entry, stamped
from stepseal.records.manifest import compose_manifest, stored_manifest
from stepseal.records.record import Record
from stepseal.storage.atomic import PARTIAL_SUFFIX, write_bytes, write_if_changed, write_json
from stepseal.storage.backups import keep_a_copy
from stepseal.storage.digests import digest_json, digest_table, json_has_digest


def seal(draft: Facts) -> None:
    """A broken chain is recorded too, but leaves the last built files and their reviews alone."""
    project, name = draft.project, draft.model.name
    draft.snapshot.files.again().check_folder(_nearest_existing(draft), draft.folder)
    write_if_changed(project.root / project.work_dir / ".gdignore", b"", durable=False)
    with locked_record(project, name) as stored:
        on_disk = Facts(draft.snapshot.again(), draft.model)
        _check_origin(draft, on_disk)
        whole = _is_one_chain(draft)
        record = on_disk.record = _merged(draft.record, stored, whole)
        if not whole:
            save_record(project, record)
            return
        _clear_out(on_disk, stored)
        # The record goes first, so that a crash leaves no file in the folder that it doesn't name.
        save_record(project, record)
        _note_written(project, name, record.files)
        _write_files(on_disk, stored)
        _write_manifest(on_disk, stored)


def _nearest_existing(facts: Facts) -> str:
    folder = facts.folder
    while folder and not (facts.project.root / folder).exists():
        folder = folder.rpartition("/")[0]
    return folder


def _check_origin(draft: Facts, on_disk: Facts) -> None:
    built = draft.record.entry(BUILD.name)
    if built is None or built["status"] != PASSED:
        return
    try:
        before = draft.origin
    except StepsealError:
        return  # step 1 has failed for it
    after = on_disk.origin
    for path in (*before, *after):
        if before.get(path) != after.get(path):
            raise ChangedMeanwhile(path)


def _is_one_chain(facts: Facts) -> bool:
    record = facts.record
    for step in SEALED:
        entry = record.steps.get(step.number)
        if entry is None or (step.stops_build and entry["status"] != PASSED):
            return False
        if step.makes_files and "made" not in entry:
            return False
        for maker in step.reads.values() if applies(step, facts) else ():
            if entry["inputs"].get(output_name(maker)) != digest_table(record.made(maker)):
                return False
    return True


def _merged(draft: Record, stored: Record, whole: bool) -> Record:
    record = Record(draft.model, stored.files, stored.subject, stored.manifest)
    record.reviews = stored.reviews
    if whole:
        record.files = draft.made(MAKERS[-1].name)
        record.subject = digest_table(record.files)
        record.manifest = digest_json(compose_manifest(draft))

    def still_true(entries: dict[int, Entry]) -> dict[int, Entry]:
        return {
            number: entry
            for number, entry in entries.items()
            if not STEPS[number].sealed and entry["subject"] == record.subject
        }

    record.drawn = still_true(stored.drawn)
    record.steps = still_true(stored.steps) | {
        number: stamped(entry | {"subject": record.subject}, stored.steps.get(number))
        for number, entry in draft.steps.items()
        if STEPS[number].sealed
    }
    # The gate holds it against the model's bytes, and a tier's run on the new ones renews it.
    if (test := stored.steps.get(TEST.number)) and "basis" in test["numbers"]:
        record.steps[TEST.number] = stamped(test | {"subject": record.subject}, test)
    if (record.subject, record.manifest) != (stored.subject, stored.manifest):
        # The model may be back to what somebody has reviewed. The latest review stands again.
        lifted = {digest for review in record.reviews for digest in review.get("lifts", ())}
        for review in (each for each in record.reviews if each["digest"] not in lifted):
            if review["subject"] == record.subject and record.manifest in review["inputs"].values():
                record.steps[review["number"]] = review
    return record


def _clear_out(facts: Facts, stored: Record) -> None:
    """Remove what earlier builds left. Anything else in the folder is somebody's own."""
    folder, strays = facts.project.model_dir(facts.model.name), facts.stray_files()
    ours = _written_files(facts.project, facts.model.name).union(stored.files.items())
    for name in strays:
        if (name, facts.built.digest(facts.path_of(name))) not in ours:
            raise StepsealError(facts.not_part_of_model(name))
    for path in (*(folder / name for name in strays), *folder.rglob(f".*{PARTIAL_SUFFIX}")):
        path.unlink()
        with contextlib.suppress(OSError):
            if path.parent != folder:
                path.parent.rmdir()


def _write_files(facts: Facts, stored: Record) -> None:
    project, store = facts.project, project_store(facts.project)
    for name in facts.changed_files:
        path: Path = project.model_dir(facts.model.name) / name
        data = store.get(facts.record.files[name])
        if data is None:
            continue  # its step was not asked for, and stays stale
        if path.parent.exists():
            facts.built.check_folder(facts.path_of(name).rpartition("/")[0], facts.path_of(name))
        is_there = path.is_file() and not path.is_symlink()
        if is_there and facts.built.digest(facts.path_of(name)) != stored.files.get(name):
            keep_a_copy(project.root, path.name, path.read_bytes())
        write_bytes(path, data, durable=False)


def _write_manifest(facts: Facts, stored: Record) -> None:
    project = facts.project
    path = project.manifest_path(facts.model.name)
    try:
        as_sealed = json_has_digest(facts.manifest, stored.manifest)
    except StepsealError:
        as_sealed = False
    if not as_sealed and path.is_file() and not path.is_symlink():
        keep_a_copy(project.root, path.name, path.read_bytes())
    write_json(path, stored_manifest(facts.record))


def _written_files(project: Project, model: str) -> set[tuple[str, str]]:
    """What builds have put in the model's folder, with digests. Only these are ever cleared away.

    The record names the last build's files, but git can swap it while ignored files stay behind.
    """
    with contextlib.suppress(OSError, ValueError, TypeError):
        return {
            (name, digest)
            for name, digest in json.loads(_written_list(project, model).read_bytes())
        }
    return set()


def _note_written(project: Project, model: str, files: Mapping[str, str]) -> None:
    before = _written_files(project, model)
    if not before.issuperset(files.items()):
        data = json.dumps([*before.union(files.items())]).encode()
        write_bytes(_written_list(project, model), data, durable=False)


def _written_list(project: Project, model: str) -> Path:
    return project.cache_dir / "written" / f"{model}.json"
