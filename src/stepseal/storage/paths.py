"""Paths that mean the same on every system.

`inside` asks the disk whether a path is in the project, and `leads_outside` asks only its text.
`is_plain_relative` is the stricter form that a path must have in a stored file.
"""

import os
import posixpath
import re
import unicodedata
from pathlib import Path

from stepseal.errors import UsageError

PIPELINE_FILE = "pipeline.yaml"
LEGACY_FILE = "stepseal.legacy.json"
CACHE_FOLDER = ".stepseal"

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f\ud800-\udfff]')
_NOT_PLAIN = re.compile(r"(^|/)\.{0,2}(/|$)|[\\\x00\ud800-\udfff]|^[A-Za-z]:")
# Windows drops a name's last dots and spaces, and takes a colon for a drive or a stream.
_NOT_PLAIN_ON_WINDOWS = re.compile(r"(^|/)[. ]+(/|$)|:")
_LONGEST_NAME = 200  # bytes; leaves room for a suffix within the usual 255


def find_root(start: Path | None = None) -> Path:
    here = (start or Path.cwd()).resolve()
    for folder in (here, *here.parents):
        if (folder / PIPELINE_FILE).is_file():
            return folder
    raise UsageError(f"no {PIPELINE_FILE} here or in a folder above; run `stepseal init`")


def folded(name: str) -> str:
    """The form in which Windows and macOS compare names."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()


def is_plain_relative(path: str) -> bool:
    """Whether a stored path is normalised, and stays below the folder that it is relative to."""
    return not (_NOT_PLAIN.search(path) or (os.name == "nt" and _NOT_PLAIN_ON_WINDOWS.search(path)))


def leads_outside(path: str) -> bool:
    """Whether a normalised POSIX path is absolute or climbs out. Links are not followed."""
    return path == ".." or path.startswith(("../", "/")) or path[1:2] == ":"


def inside(root: Path, path: str | os.PathLike[str]) -> str | None:
    """Where `path` really is, from `root`, with links followed. None if that is outside `root`."""
    top = os.path.join(os.path.realpath(root), "")
    real = os.path.join(os.path.realpath(os.path.join(root, path)), "")
    if not os.path.normcase(real).startswith(os.path.normcase(top)):
        return None
    return real[len(top) : -1].replace(os.sep, "/") or "."


def as_posix(typed: str) -> str:
    return posixpath.normpath(typed.replace("\\", "/"))


def is_within(path: str, folder: str) -> bool:
    return folder in (".", "", path) or path.startswith(folder + "/")


def name_fault(name: str) -> str | None:
    """Why `name` can't be a folder's name on every system."""
    if found := _FORBIDDEN.search(name):
        return f"holds {found.group()!r}"
    if not name or name[0] in ". " or name[-1] in ". ":
        return "is empty, or starts or ends with a dot or a space"
    if _RESERVED.match(name):
        return "is reserved on Windows"
    if len(name.encode()) > _LONGEST_NAME:
        return f"is longer than {_LONGEST_NAME} bytes"
    return None


def case_fault(base: Path, relative: str) -> str | None:
    """The spelling on disk, when it differs from `relative` only by letter case."""
    folder, spelt, differs = os.fspath(base), [], False
    for part in relative.split("/"):
        if part not in ("", ".", ".."):
            try:
                names = os.listdir(folder)
            except (OSError, ValueError):
                return None
            if part not in names:
                match = next((name for name in sorted(names) if folded(name) == folded(part)), None)
                if match is None:
                    return None
                composed = unicodedata.normalize("NFC", match), unicodedata.normalize("NFC", part)
                differs |= composed[0] != composed[1]
                part = match
        spelt.append(part)
        folder = os.path.join(folder, part)
    return "/".join(spelt) if differs else None
