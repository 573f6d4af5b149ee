"""The guard: proof that a run changed nothing in the player's own folders."""

import contextlib
import os
import stat
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from stepseal.storage.digests import digest_file

# Windows gives a file's creation time as its ctime, so there the guard reads the files.
_HAS_CTIME = sys.platform != "win32"
_MOST_READ = 64 << 20  # bytes of one file; a larger one goes by its size and time


class _Entry(NamedTuple):
    is_folder: bool
    size: int
    modified: int
    changed: int  # ctime, which shows a write whose mtime was put back
    content: str  # a digest, where there is no ctime


class Guard:
    """Records names, sizes and times now. A folder need not exist yet."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = folders
        self._before, self._unreadable = _survey(folders)

    def changes(self) -> list[str]:
        """A line for each entry that was added, changed or removed, or that can't be read."""
        before, (after, unreadable) = self._before, _survey(self._folders)
        differing = {path for path in before | after if before.get(path) != after.get(path)}
        explained = {os.path.dirname(path) for path in differing}
        lines = [f"can't be read: {path}" for path in sorted(self._unreadable | unreadable)]
        for path in sorted(differing):
            if path not in before:
                lines.append(f"added: {path}")
            elif path not in after:
                lines.append(f"removed: {path}")
            elif not (after[path].is_folder and path in explained):
                lines.append(f"changed: {path}")
        return lines


def self_test(scratch: Path) -> list[str]:
    """Damage a stand-in folder under `scratch`. Gives what the guard got wrong, if anything."""
    with tempfile.TemporaryDirectory(prefix="stand-in-", dir=scratch) as name:
        saves, absent = Path(name, "user", "saves"), Path(name, "absent")
        saves.mkdir(parents=True)
        for file in ("kept", "grown", "retimed", "deleted"):
            (saves / file).write_bytes(b"save")
        guard = Guard([saves.parent, absent])
        wrong = [f"saw what did not happen, {line}" for line in guard.changes()]
        (saves / "grown").write_bytes(b"a longer save")
        os.utime(saves / "retimed", (10**9, 10**9))
        (saves / "deleted").unlink()
        (saves / "new").write_bytes(b"")
        absent.mkdir()
        expected = {
            f"changed: {saves / 'grown'}",
            f"changed: {saves / 'retimed'}",
            f"removed: {saves / 'deleted'}",
            f"added: {saves / 'new'}",
            f"added: {absent}",
        }
        seen = set(guard.changes())
    wrong += [f"saw what did not happen, {line}" for line in sorted(seen - expected)]
    return wrong + [f"missed {line}" for line in sorted(expected - seen)]


def _entry(path: str, status: os.stat_result) -> _Entry:
    content = ""
    if not _HAS_CTIME and stat.S_ISREG(status.st_mode) and status.st_size <= _MOST_READ:
        with contextlib.suppress(PermissionError):  # another program has it locked
            content = digest_file(path)
    changed = status.st_ctime_ns if _HAS_CTIME else 0
    is_folder = stat.S_ISDIR(status.st_mode)
    return _Entry(is_folder, status.st_size, status.st_mtime_ns, changed, content)


def _survey(folders: Sequence[Path]) -> tuple[dict[str, _Entry], set[str]]:
    """Links are followed, since saves are often linked into a synced folder."""
    entries: dict[str, _Entry] = {}
    unreadable, entered = set(), set()
    waiting = [os.fspath(folder) for folder in folders]
    while waiting:
        path = waiting.pop()
        try:
            status = os.stat(path) if os.path.exists(path) else os.lstat(path)
            entries[path] = _entry(path, status)
            if entries[path].is_folder and (real := os.path.realpath(path)) not in entered:
                entered.add(real)
                waiting += [os.path.join(path, name) for name in sorted(os.listdir(path))]
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            unreadable.add(path)
    return entries, unreadable
