"""File patterns that match alike on every system.

`*`, `?`, `[abc]` and `{a,b}` match within one name, whatever its letter case, and `**` matches any
number of folders. Wildcards pass over hidden names and `__pycache__`. A folder named outright
stands for every file in it.
"""

import fnmatch
import os
import re
from collections.abc import Iterator
from pathlib import Path

from stepseal.storage.paths import as_posix

_WILD = re.compile(r"[*?\[{]")
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")


def matching_files(root: Path, pattern: str) -> list[str]:
    found: set[str] = set()
    for choice in _choices(as_posix(pattern)):
        base = fixed_folder(root, choice)
        prefix = "" if base == "." else base.rstrip("/") + "/"
        rest = [] if choice == base else choice[len(prefix) :].split("/")
        found.update(_walk(os.path.join(root, base), prefix, rest or ["**"], ()))
    return sorted(found)


def fixed_folder(root: Path, pattern: str) -> str:
    """The folder that a normalised pattern starts from."""
    parts = pattern.split("/")
    fixed = 0
    for count, part in enumerate(parts, 1):
        may_be_no_folder = _WILD.search(part) or count == len(parts)
        if may_be_no_folder and not os.path.isdir(os.path.join(root, "/".join(parts[:count]))):
            break
        fixed = count
    return "/".join(parts[:fixed]) or "."


def _choices(pattern: str) -> Iterator[str]:
    braces = _BRACES.search(pattern)
    if braces is None:
        yield pattern
        return
    for option in braces.group(1).split(","):
        yield from _choices(pattern[: braces.start()] + option + pattern[braces.end() :])


def _walk(folder: str, prefix: str, parts: list[str], links: tuple[str, ...]) -> Iterator[str]:
    part, rest = parts[0], parts[1:]
    if part == "**":
        yield from _walk(folder, prefix, rest or ["*"], links)
    for entry in _entries(folder, part):
        if part != "**" and not rest:
            if not entry.is_dir():
                yield prefix + entry.name
        elif entry.is_dir():
            target = (os.path.realpath(entry.path),) if entry.is_symlink() else ()
            if target and (target[0] in links or _is_above(target[0], folder)):
                continue
            below = parts if part == "**" else rest
            yield from _walk(entry.path, f"{prefix}{entry.name}/", below, links + target)


def _is_above(target: str, folder: str) -> bool:
    return Path(os.path.realpath(folder)).is_relative_to(target)


def _entries(folder: str, part: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as listing:
            entries = list(listing)
    except (FileNotFoundError, NotADirectoryError):
        return []
    if not _WILD.search(part):
        return [entry for entry in entries if entry.name == part]
    matches = re.compile(fnmatch.translate(part), re.IGNORECASE).match
    return [
        entry
        for entry in entries
        if (matches(entry.name) or entry.name == part)
        and (entry.name[0] != "." or part[0] == ".")
        and entry.name != "__pycache__"
    ]
