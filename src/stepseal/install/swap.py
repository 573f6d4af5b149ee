"""Replaces a folder whole, so that a crash leaves the old one or the new one.

Linux and macOS exchange two folders in one call. Where a file system can't, it takes two renames,
and the next install recovers from the old folder, which is set aside under a telling name.
"""

import contextlib
import ctypes
import os
import shutil
import sys
from collections.abc import Collection, Iterator
from pathlib import Path

from stepseal.install.journal import undo
from stepseal.pipeline.game.installed import SWAP_SUFFIXES, game_entries
from stepseal.policy.project import Project
from stepseal.storage.files import remove_tree

_OLD, _NEW, _JOURNAL = SWAP_SUFFIXES
_AT_FDCWD, _EXCHANGE = -100, 2
# Windows refuses while a file is open. Even our links to that file couldn't be deleted then.
SWAPS_FOLDERS = sys.platform != "win32"


class FolderBusy(Exception):
    """The system won't rename the folder, and nothing has changed."""


class StagedFolder:
    """A copy of `target`, less the files in `left_out`, to be added to and then swapped in."""

    def __init__(self, project: Project, target: Path, left_out: Collection[str]) -> None:
        self.target = target
        self.path = _staging_folder(project, target)
        self._left_out = left_out
        self._seen: dict[str, int] = {}

    def __enter__(self) -> "StagedFolder":
        remove_tree(self.path)
        self.path.mkdir(parents=True)
        try:
            self._mirror()
        except BaseException:
            remove_tree(self.path)
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        with contextlib.suppress(OSError):
            remove_tree(self.path)

    def swap_in(self) -> None:
        if not self.target.exists():
            self.target.parent.mkdir(parents=True, exist_ok=True)
            _rename(self.path, self.target)
            return
        shutil.copymode(self.target, self.path)
        old = self.path
        if not exchange(self.path, self.target):
            old = _beside(self.target, _OLD)
            _rename(self.target, old)
            try:
                _rename(self.path, self.target)
            except BaseException:
                os.rename(old, self.target)
                raise
        self._carry_over_late_files(old)
        with contextlib.suppress(OSError):
            remove_tree(old)
            self.target.rmdir()  # succeeds only when a model has moved out and left it empty

    def _mirror(self) -> None:
        for name, entry in _tree(self.target):
            copy = self.path / name
            self._seen[name] = entry.inode()
            if name in self._left_out:
                continue
            copy.parent.mkdir(parents=True, exist_ok=True)
            if entry.is_symlink():
                os.symlink(os.readlink(entry), copy, target_is_directory=entry.is_dir())
            elif entry.is_dir():
                copy.mkdir()
            else:
                try:
                    os.link(entry, copy)
                except OSError:
                    shutil.copy2(entry, copy)

    def _carry_over_late_files(self, old: Path) -> None:
        """An open editor may have saved a file while the copy was being checked."""
        for name, entry in list(_tree(old)):
            if self._seen.get(name) != entry.inode() and name not in self._left_out:
                with contextlib.suppress(OSError):
                    (self.target / name).parent.mkdir(parents=True, exist_ok=True)
                    os.replace(entry, self.target / name)


def _rename(folder: Path, name: Path) -> None:
    try:
        os.rename(folder, name)
    except PermissionError:
        raise FolderBusy from None


def exchange(first: Path, second: Path) -> bool:
    """False where the system or the file system can't."""
    if sys.platform not in ("linux", "darwin"):
        return False
    library, one, other = ctypes.CDLL(None), os.fsencode(first), os.fsencode(second)
    if hasattr(library, "renameat2"):
        return bool(library.renameat2(_AT_FDCWD, one, _AT_FDCWD, other, _EXCHANGE) == 0)
    return hasattr(library, "renamex_np") and library.renamex_np(one, other, _EXCHANGE) == 0


def recover(project: Project) -> None:
    """Finish or undo what an interrupted install left."""
    top = project.root / project.install_to
    _recover_folder(_beside(top, _OLD))
    remove_tree(_beside(top, _NEW))
    for path in list(game_entries(project)):
        if path.endswith(f"{_OLD}/"):
            _recover_folder(project.root / path)
        elif path.endswith(f"{_NEW}/"):
            remove_tree(project.root / path)
        elif path.endswith(f"{_JOURNAL}/"):
            undo(project, project.root / path)


def _recover_folder(old: Path) -> None:
    target = old.with_name(old.name[1 : -len(_OLD)])
    if old.is_dir() and not target.exists():
        os.rename(old, target)
    remove_tree(old)


def _beside(folder: Path, suffix: str) -> Path:
    return folder.with_name(f".{folder.name}{suffix}")


def _staging_folder(project: Project, target: Path) -> Path:
    """Out of the game's sight if it can be, but a rename works only within one file system."""
    nearest = next(folder for folder in target.parents if folder.exists())
    if nearest.stat().st_dev == project.cache_dir.stat().st_dev:
        return project.cache_dir / "staging"
    return _beside(target, _NEW)


def _tree(folder: Path | str, prefix: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Files, links and empty folders."""
    try:
        with os.scandir(folder) as listing:
            entries = list(listing)
    except FileNotFoundError:
        return
    for entry in entries:
        name = prefix + entry.name
        if entry.is_dir(follow_symlinks=False):
            yield from list(_tree(entry.path, f"{name}/")) or [(name, entry)]
        else:
            yield name, entry
