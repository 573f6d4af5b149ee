"""Changes the game file by file, where no folder can be swapped, and undoes that if it stops.

Windows renames no folder that has an open file, and the project's root can't be swapped anywhere.
The journal is a hidden folder in the game with a copy of each old file, so deleting the cache
loses nothing. While it is there the audit fails, and the next install puts the old files back.
"""

import contextlib
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

import msgspec

from stepseal.errors import StepsealError
from stepseal.pipeline.game.installed import JOURNAL_FOLDER
from stepseal.policy.project import Project
from stepseal.storage.atomic import patiently, replace, write_bytes
from stepseal.storage.digests import digest_bytes, digest_file
from stepseal.storage.files import remove_tree
from stepseal.storage.paths import folded, inside, is_plain_relative

_PLAN = "plan.json"


class _Change(msgspec.Struct):
    """Digests, or None for no file. The nth change keeps its old bytes in the file named n."""

    path: str  # from the project's root
    old: str | None
    new: str | None


def change_files(project: Project, folder: str, wanted: Mapping[str, Path | None]) -> None:
    """Give each path the bytes of a staged file, or remove it. All change, or none does."""
    journal = project.root / folder / JOURNAL_FOLDER
    try:
        changes = _prepare(project, journal, wanted)
        for number, change in enumerate(changes):
            _put(project, change.path, journal / f"{number}.new" if change.new else None)
        patiently((journal / _PLAN).unlink)  # from here on, the new files stay
    except BaseException:
        undo(project, journal)
        raise
    with contextlib.suppress(OSError):
        _close(project, journal)


def undo(project: Project, journal: Path) -> None:
    for number, change in reversed(list(enumerate(_read_plan(project, journal)))):
        file, kept = project.root / change.path, journal / str(number)
        # Any other bytes were saved by somebody since, or were never replaced.
        is_ours = (digest_file(file) if file.is_file() else None) == change.new
        if is_ours and (change.old is None or kept.exists()):
            _put(project, change.path, kept if change.old else None)
    (journal / _PLAN).unlink(missing_ok=True)
    _close(project, journal)


def remove_file(project: Project, path: str) -> None:
    file = project.root / path
    patiently(lambda: file.unlink(missing_ok=True))
    _remove_empty_folders(project, file)


def _prepare(project: Project, journal: Path, wanted: Mapping[str, Path | None]) -> list[_Change]:
    changes: list[_Change] = []
    removed = set()
    # Removals go first, since a new name may differ from an old one only in letter case.
    for path, staged in sorted(wanted.items(), key=lambda item: item[1] is not None):
        file, kept = project.root / path, journal / str(len(changes))
        change = _Change(path, None, None)
        if file.is_file() and folded(path) not in removed:
            change.old = _copy(file, kept)
            shutil.copystat(file, kept)
        if staged:
            change.new = _copy(staged, kept.with_suffix(".new"))
        else:
            removed.add(folded(path))
        changes.append(change)
    write_bytes(journal / _PLAN, msgspec.json.encode(changes))
    return changes


def _copy(source: Path, copy: Path) -> str:
    data = patiently(source.read_bytes)
    write_bytes(copy, data)
    return digest_bytes(data)


def _put(project: Project, path: str, source: Path | None) -> None:
    if source is None:
        remove_file(project, path)
    else:
        (project.root / path).parent.mkdir(parents=True, exist_ok=True)
        replace(source, project.root / path)


def _read_plan(project: Project, journal: Path) -> list[_Change]:
    """With no plan, either nothing had changed yet or everything had."""
    try:
        changes = msgspec.json.decode((journal / _PLAN).read_bytes(), type=list[_Change])
        if all(is_plain_relative(c.path) and inside(project.root, c.path) for c in changes):
            return changes
    except FileNotFoundError:
        return []
    except msgspec.DecodeError:
        pass
    raise StepsealError(
        f"{os.path.relpath(journal / _PLAN, project.root)} is damaged, so an interrupted install "
        "can't be undone; move its folder out of the game, and install again"
    )


def _close(project: Project, journal: Path) -> None:
    patiently(lambda: remove_tree(journal))
    _remove_empty_folders(project, journal)


def _remove_empty_folders(project: Project, gone: Path) -> None:
    with contextlib.suppress(OSError):
        for folder in gone.parents:
            if folder == project.root / project.install_to:
                break
            folder.rmdir()
