"""Where a game's scenes and scripts mention a name. It searches their text, and runs nothing."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from weakref import WeakKeyDictionary

from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.pipeline.game.changes import Change, named
from stepseal.pipeline.game.installed import GAME_FILE, GDIGNORE
from stepseal.pipeline.game.versions import replaced_version, versions_in_game
from stepseal.policy.project import Project
from stepseal.storage.files import FileFault, Files
from stepseal.wording import listing

_SUFFIXES = (".gd", ".cs", ".tscn", ".tres")
_MAX_BYTES = 64 << 20
_MOST_PLACES = 12
# A string, or a node path after $ or %. A node's class, and a file's path, are not names.
_WORDS = re.compile(
    r"""\btype="\w*"|["'](?:res|uid|user)://[^"'\n]*["']|"([^"\n]*)"|'([^'\n]*)'|[$%]([\w/%]+)"""
)
_SEPARATORS = re.compile(r"[/:%]")
_RESOURCES = re.compile(r"""res://([^"'\n]+)""")


_READ: WeakKeyDictionary[Snapshot, "_Mentions"] = WeakKeyDictionary()


def losses_with_mentions(facts: Facts, changes: list[Change], losses: set[str]) -> Iterator[str]:
    """A line for each of the `losses`, which are worded like "the clip walk"."""
    if facts.snapshot not in _READ:
        _READ[facts.snapshot] = _Mentions(facts.project)
    game = _READ[facts.snapshot]
    paths = {old.path for old in (*versions_in_game(facts), replaced_version(facts)) if old}
    for change in changes:
        lost = [pair for pair in named(change["lost"]) if "the {} {}".format(*pair) in losses]
        found = game.of((name for _, name in lost), paths)
        old = change["old"] if change["replaced"] else "the version in the game"
        for kind, name in lost:
            line = f"it loses the {kind} {name}, which {old} has"
            if places := found.get(name):
                line += f" (mentioned in {listing(places, _MOST_PLACES)})"
            yield line
    for fault in game.unreadable:
        yield f"a file was not searched for what it loses: {fault}"


def lines_that_load(project: Project, path: str) -> list[str]:
    """`file:line` wherever a scene or script names the file by its path and no UID."""
    return _Mentions(project).by_path(posixpath.relpath(path, _game_folder(project)))


class _Mentions:
    """Reads the game once, for any number of models."""

    def __init__(self, project: Project) -> None:
        top = _game_folder(project)
        self.unreadable: list[str] = []
        self._texts: dict[str, str] = {}
        files = Files(project.root)
        for path in _scenes_and_scripts(project.root, top):
            try:
                self._texts[path] = files.read(path, _MAX_BYTES).decode(errors="replace")
            except FileFault as fault:
                self.unreadable.append(str(fault))
        self._loads = {
            path: {posixpath.normpath(f"{top}/{found}") for found in _RESOURCES.findall(text)}
            for path, text in self._texts.items()
        }

    def by_path(self, resource: str) -> list[str]:
        return [
            f"{path}:{number}"
            for path, text in sorted(self._texts.items())
            for number, line in enumerate(text.split("\n"), 1)
            if resource in _RESOURCES.findall(line) and "uid://" not in line
        ]

    def of(self, names: Iterable[str], model_paths: set[str]) -> dict[str, list[str]]:
        """`file:line` by name. Files that use the model, and their scripts, come first."""
        by_word = defaultdict(list)
        for name in dict.fromkeys(names):
            by_word[_SEPARATORS.split(name)[-1]].append(name)
        by_word.pop("", None)
        users = {path for path, loaded in self._loads.items() if loaded & model_paths}
        near = users.union(*(self._loads[path] for path in users))
        found = defaultdict(list)
        for path in sorted(self._texts, key=lambda path: (path not in near, path)):
            if not any(word in self._texts[path] for word in by_word):
                continue
            for number, line in enumerate(self._texts[path].split("\n"), 1):
                for word in _words_in(line) & by_word.keys():
                    for name in by_word[word]:
                        found[name].append(f"{path}:{number}")
        return found


def _words_in(line: str) -> set[str]:
    if line.lstrip().startswith(("#", "//", ";")):
        return set()
    return {word for found in _WORDS.findall(line) for word in _SEPARATORS.split("".join(found))}


def _game_folder(project: Project) -> str:
    """The one with project.godot, which is often above the folder that the audit covers."""
    folder = project.game
    while not (project.root / folder / GAME_FILE).is_file():
        if folder == ".":
            return posixpath.dirname(project.game) or "."
        folder = posixpath.dirname(folder) or "."
    return folder


def _scenes_and_scripts(root: Path, top: str) -> Iterator[str]:
    for folder, below, names in os.walk(root / top):
        if GDIGNORE in names:
            below.clear()
            continue
        below[:] = [name for name in below if not name.startswith(".")]
        for name in names:
            if name.endswith(_SUFFIXES):
                yield Path(folder, name).relative_to(root).as_posix()
