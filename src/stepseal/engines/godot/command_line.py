"""What a user's own command asks of Godot."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile
from pathlib import Path, PureWindowsPath

from stepseal.storage.paths import as_posix

# Godot prints this for a script that doesn't parse or that fails, and still exits 0.
SCRIPT_ERROR = r"\bSCRIPT ERROR: "

_WRAPPERS = {"xvfb-run", "flatpak", "env", "timeout", "nice", "wine", "wine64"}
# As in godot4, godot3-server and Godot_v4.6-stable_win64.exe; not as in godot-lint.
_PROGRAM = re.compile(
    r"(org\.godotengine\.)?godot(sharp|[-_ ]?(v?\d.*|mono|net|editor|headless|server|console))?"
    r"(\.(exe|x86_64|arm64|appimage|bat|cmd|(linuxbsd|windows|macos|x11)\..*))?",
    re.IGNORECASE,
)
_NO_PROJECT = {"--version", "--help", "-h", "--main-pack", "--project-manager", "-p"}


def godot_words(argv: Sequence[str], engine: Sequence[str] = ()) -> int:
    """How many of the first words start Godot; 0 for another program.

    `engine` is the project's own command for Godot, which may have any name.
    """
    if engine and list(argv[: len(engine)]) == list(engine):
        return len(engine)
    names = [word.replace("\\", "/").rpartition("/")[2] for word in argv]
    candidates = names if names and names[0] in _WRAPPERS else names[:1]
    return next((count for count, name in enumerate(candidates, 1) if _PROGRAM.fullmatch(name)), 0)


def opens_editor(arguments: Sequence[str]) -> bool:
    return any(
        word in ("-e", "--editor", "--import") or word.startswith("--export")
        for word in _for_the_engine(arguments)
    )


def game_of(arguments: Sequence[str], cwd: Path) -> str | None:
    """The folder of the project that Godot will open, from `cwd`."""
    words = _for_the_engine(arguments)
    if _NO_PROJECT.intersection(words):
        return None
    named = (as_posix(word) for word in words if PureWindowsPath(word).name == "project.godot")
    folder = as_posix(dict(pairwise(words)).get("--path") or f"{next(named, 'x')}/..")
    return folder if (cwd / folder / "project.godot").is_file() else None


def _for_the_engine(arguments: Sequence[str]) -> list[str]:
    return list(takewhile(lambda word: word not in ("--", "++"), arguments))
