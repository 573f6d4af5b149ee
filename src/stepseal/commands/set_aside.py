"""Moves a command's old outputs out of its way, so that it can't pass on them."""

import json
import os
import shutil
from collections.abc import Collection, Sequence
from pathlib import Path

from stepseal.errors import StepsealError
from stepseal.storage.atomic import write_bytes
from stepseal.storage.digests import digest_bytes
from stepseal.storage.files import remove_tree
from stepseal.storage.paths import CACHE_FOLDER
from stepseal.storage.patterns import matching_files

_LIST = "paths.json"  # there only while the files are due to be put back


class SetAside:
    """The files stay in .stepseal/set-aside/ until the same command runs again."""

    def __init__(self, root: Path, patterns: Sequence[str], owner: object) -> None:
        self._root, self._patterns = root, patterns
        name = digest_bytes(ascii([patterns, owner]).encode())[:16]
        self._folder = root / CACHE_FOLDER / "set-aside" / name

    def take(self, *, but: Collection[str] = ()) -> None:
        if not self._patterns:
            return
        self.put_back()  # from a run that was killed
        remove_tree(self._folder)
        found = {path for each in self._patterns for path in matching_files(self._root, each)}
        if paths := sorted(found.difference(but)):
            write_bytes(self._folder / _LIST, json.dumps(paths).encode(), durable=False)
        for number, path in enumerate(paths):
            try:
                shutil.move(self._root / path, self._place(number, path))
            except OSError as error:
                raise StepsealError(
                    f"its old output {path} can't be set aside ({error.strerror}); "
                    "close any program that has it open"
                ) from None

    def put_back(self, *, over_new: bool = True) -> None:
        if not (self._patterns and (self._folder / _LIST).exists()):
            return
        for number, path in enumerate(json.loads((self._folder / _LIST).read_bytes())):
            old, target = self._place(number, path), self._root / path
            if os.path.lexists(old) and (over_new or not target.exists()) and not target.is_dir():
                target.parent.mkdir(parents=True, exist_ok=True)
                target.unlink(missing_ok=True)
                shutil.move(old, target)
        self.give_up()

    def give_up(self) -> None:
        """The new files stand."""
        if self._patterns:
            (self._folder / _LIST).unlink(missing_ok=True)

    def _place(self, number: int, path: str) -> Path:
        return self._folder / f"{number}-{os.path.basename(path)[-60:]}"
