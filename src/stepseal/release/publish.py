"""Puts a release and its record in place, or leaves the last ones as they were.

A release is several files in a folder that may hold others, so no one rename can swap it. Every
new byte is written beside its place first, with a link to each old file and a journal. Only renames
follow, and the record's is the last. Until then, `recover` puts the old files back.
"""

import contextlib
import json
import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from stepseal.errors import StepsealError
from stepseal.storage.atomic import PARTIAL_SUFFIX, write_bytes, write_json
from stepseal.storage.digests import digest_bytes, digest_file
from stepseal.storage.files import remove_tree
from stepseal.storage.paths import is_plain_relative

_SWAP = f".release{PARTIAL_SUFFIX}"
_JOURNAL = "journal.json"


def publish(
    source: Path,
    files: Mapping[str, str],
    folder: Path,
    outdated: Iterable[str],
    record: Path,
    data: bytes,
) -> None:
    """`files` has SHA-256 by path. `outdated` are the last release's files that must go."""
    made = [each for each in (folder, *folder.parents) if not each.exists()]
    swap = folder / _SWAP
    waiting = record.with_name(f".{record.name}{PARTIAL_SUFFIX}")
    changed = [name for name in files if not has_digest(folder / name, files[name])]
    try:
        swap.mkdir(parents=True)
        for name in changed:
            _copy(source / name, swap / "new" / name)
            if not has_digest(swap / "new" / name, files[name]):
                raise StepsealError(f"{name} changed after it was checked; release again")
        touched = [*changed, *outdated]
        old = [name for name in touched if os.path.lexists(folder / name)]
        for name in old:
            _keep(folder / name, swap / "old" / name)
        write_bytes(waiting, data)
        added = [name for name in changed if name not in old]
        journal = {"record": str(record), "digest": digest_bytes(data), "old": old, "added": added}
        write_json(swap / _JOURNAL, journal)
        for name in touched:
            if name in files:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                os.replace(swap / "new" / name, folder / name)
            else:
                (folder / name).unlink()
        os.replace(waiting, record)
    finally:
        recover(folder)
        with contextlib.suppress(OSError):
            waiting.unlink(missing_ok=True)
            for each in made:
                each.rmdir()  # only if it is empty


def recover(folder: Path) -> None:
    """Undoes a swap that didn't reach its record, and tidies up after any."""
    swap = folder / _SWAP
    if (swap / _JOURNAL).is_file():
        journal = json.loads((swap / _JOURNAL).read_bytes())
        if not has_digest(Path(journal["record"]), journal["digest"]):
            for name in filter(is_plain_relative, journal["added"]):
                (folder / name).unlink(missing_ok=True)
            for name in filter(is_plain_relative, journal["old"]):
                # Windows refuses to replace a running game, which then needs no putting back.
                kept, place = swap / "old" / name, folder / name
                if kept.exists() and not has_digest(place, digest_file(kept)):
                    os.replace(kept, place)
        (swap / _JOURNAL).unlink()
    remove_tree(swap, ignore_errors=True)


def has_digest(file: Path, digest: str) -> bool:
    return file.is_file() and digest_file(file) == digest


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)
    with target.open("rb+") as file:
        os.fsync(file.fileno())


def _keep(file: Path, spare: Path) -> None:
    spare.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(file, spare)
    except OSError:  # FAT and some network disks have no links
        _copy(file, spare)
