"""A copy of the game for Godot to work in.

The user's project is then left as it was, and nothing in its .godot/ can reach an export.
"""

import contextlib
import os
import shutil
import stat
import unicodedata
from collections.abc import Container, Iterator
from pathlib import Path

from stepseal.engines.godot.game import GAME_FILE, RES, Game, join
from stepseal.errors import StepsealError
from stepseal.pipeline.game.installed import NOT_THE_GAMES
from stepseal.policy.project import Project
from stepseal.release.papers import is_paper
from stepseal.release.refusal import Refusal
from stepseal.storage.atomic import PARTIAL_SUFFIX, write_bytes
from stepseal.storage.files import Files, remove_tree
from stepseal.storage.locks import locked
from stepseal.storage.paths import CACHE_FOLDER

_LEFT_OUT = {".godot", ".import", ".git", CACHE_FOLDER, *NOT_THE_GAMES}
_CREDENTIALS = ".godot/export_credentials.cfg"  # the passwords of signing keys

_State = tuple[int, int, int, int]


@contextlib.contextmanager
def workspace(project: Project) -> Iterator[Path]:
    """An empty folder, for one command at a time. What a killed one left is deleted first."""
    folder = Path(os.path.abspath(project.cache_dir)) / "release" / "work"
    with locked(project.cache_dir, "release"):
        remove_tree(folder)
        folder.mkdir(parents=True)
        try:
            yield folder
        finally:
            remove_tree(folder, ignore_errors=True)


class Stage:
    """Paths are from the game's folder. Links are followed, as Godot follows them."""

    def __init__(
        self, project: Project, game: Game, folder: Path, left_out: Container[Path] = ()
    ) -> None:
        """Copy first, then judge the project, then ask for `changes`."""
        self.folder = folder
        self._game = game
        self._source = Path(os.path.realpath(project.root / game.folder))
        self._own = {
            os.path.realpath(project.root / each)
            for each in (project.work_dir, project.reviews.signers_path)
        }
        self._left_out = left_out
        self._states = self._survey()
        for path in self._states:
            copy = folder / path
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(self._source / path, copy)
            copy.chmod(copy.stat().st_mode | stat.S_IWUSR)  # Perforce keeps files read-only
        self.paths = list(self._states)

    def changes(self) -> Iterator[Refusal]:
        """What has changed since it was copied. The verdict on it may not hold for the copy."""
        today = self._survey()
        for path in sorted(today.keys() | self._states.keys()):
            if today.get(path) != self._states.get(path):
                reason = "it changed while the game was being judged; release again"
                yield Refusal(join(self._game.folder, path), reason)

    def _survey(self) -> dict[str, _State]:
        found = dict(self._walk(self._source, "", ()))
        with contextlib.suppress(OSError):
            found[_CREDENTIALS] = _state((self._source / _CREDENTIALS).stat())
        return found

    def _walk(
        self, folder: Path, prefix: str, above: tuple[str, ...]
    ) -> Iterator[tuple[str, _State]]:
        real = os.path.realpath(folder)
        if real in above:
            raise StepsealError(
                f"{join(self._game.folder, prefix[:-1])} is a link to a folder above it; remove it"
            )
        names = sorted(os.listdir(folder))
        if prefix and (real in self._own or "pyvenv.cfg" in names):
            return
        for name in names:
            path, place = prefix + name, folder / name
            is_ours = name.endswith(PARTIAL_SUFFIX) or is_paper(path) or str(place) in self._own
            if name in _LEFT_OUT or is_ours or place in self._left_out or not place.exists():
                continue
            status = place.stat()
            if stat.S_ISDIR(status.st_mode):
                yield from self._walk(place, f"{path}/", (*above, real))
            elif stat.S_ISREG(status.st_mode):
                yield path, _state(status)


def list_extensions(folder: Path) -> None:
    """With this list Godot loads native libraries as it starts, not half-way through an import."""
    found = (path for path in Game(Files(folder), "").walk("") if path.endswith(".gdextension"))
    if (folder / GAME_FILE).exists() and (text := "".join(f"{RES}{path}\n" for path in found)):
        write_bytes(folder / ".godot/extension_list.cfg", text.encode(), durable=False)


def composed(path: str) -> str:
    """macOS may list a name with its accents apart."""
    return unicodedata.normalize("NFC", path)


def _state(status: os.stat_result) -> _State:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
