"""Changing a stored record: under its lock, from what is on disk now, in one write."""

from collections.abc import Iterator
from contextlib import contextmanager

from stepseal.policy.project import Project
from stepseal.records.record import MAX_BYTES, DamagedRecord, Record, parse_record
from stepseal.storage.atomic import write_bytes, write_json
from stepseal.storage.digests import digest_bytes
from stepseal.storage.locks import locked


@contextmanager
def locked_record(project: Project, name: str) -> Iterator[Record]:
    """The stored record, or an empty one. Nobody else writes it until the block ends."""
    with locked(project.cache_dir, f"model {name}"):
        yield _stored_record(project, name)


def save_record(project: Project, record: Record) -> None:
    write_json(project.record_path(record.model), record.as_json())


def keep_a_copy(project: Project, name: str, data: bytes) -> str:
    """Save bytes that are about to be overwritten and are kept nowhere else. Gives the path."""
    path = project.cache_dir / "replaced" / digest_bytes(data)[:12] / name
    write_bytes(path, data)
    return path.relative_to(project.root).as_posix()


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
        record = Record("")
    if record.model != name or record.edited:
        keep_a_copy(project, path.name, data)
    return record if record.model == name else Record(name)
