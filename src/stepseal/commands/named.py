"""The inputs that people forget: files that a command names, and hidden files in input folders."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from stepseal.engines.godot.command_line import game_of
from stepseal.storage.paths import as_posix, inside, leads_outside

_SOURCE_SUFFIXES = (
    *(".py", ".gd", ".sh", ".js", ".mjs", ".cjs", ".ts", ".lua", ".rb", ".pl"),
    *(".ps1", ".bat", ".cmd", ".c", ".cpp", ".cs", ".rs"),
)
_SHELL = re.compile(r"(ba|da|z)?sh|cmd|powershell|pwsh")
_SHELL_WORD = re.compile(r"""(>\s*)?(?:"([^"]*)"|'([^']*)'|([^\s"';&|<>()]+))""")
# As in --config=FILE, @FILE, -fFILE, FILE::test and FILE:12.
_AROUND_A_PATH = re.compile(r"[=,;@]|::|:(?![\\/])|^-\w")
_WHOLE_FOLDER = re.compile(r"(^|/)\*\*(/\*)?$")
_LONGEST_PATH = 1024
# What tools keep for themselves. Such files change all the time, and decide no result.
_TOOL_FILES = re.compile(
    r"\.(git|hg|svn|stepseal|godot|import|mono|venv|tox|nox|gradle|hypothesis|idea|vs|vscode)"
    r"|\..*cache|\.DS_Store|\._.*|\.#.*|\..*\.sw[a-p]|\.coverage(\..*)?|\.doit\.db.*"
    r"|__pycache__|node_modules"
)


def named_files(root: Path, argv: Sequence[str]) -> list[str]:
    """The project's files that a command names, whether it reads or writes them."""
    words = [*argv, *_shell_words(argv)]
    names = {name for word in words for name in _possible_paths(word)}
    for option, value in pairwise(words):
        if option == "--path":  # Godot finds a script from there
            names |= {f"{value}/{name}" for name in names}
        elif option == "-m":
            module = value.replace(".", "/")
            names |= {f"{module}.py", f"{module}/__main__.py"}
    found = (_in_project(root, name) for name in names if os.path.isfile(os.path.join(root, name)))
    return sorted(set(filter(None, found)))


def is_source(path: str, argv: Sequence[str]) -> bool:
    """Whether a named file is surely read: source code, the program, or the script after it."""
    is_first = path in map(as_posix, argv[:2])
    return path.lower().endswith(_SOURCE_SUFFIXES) or (is_first and "." not in Path(path).name)


def settings_of_game(root: Path, godot_arguments: Sequence[str]) -> list[str]:
    """Godot reads these without being told to."""
    game = game_of(godot_arguments, root)
    paths = [f"{game}/project.godot", f"{game}/override.cfg"] if game else []
    return list(filter(None, (_in_project(root, p) for p in paths if (root / p).is_file())))


def hidden_files(root: Path, patterns: Iterable[str]) -> Iterator[str]:
    """What wildcards pass over, in each folder that a pattern takes as a whole."""
    for pattern in patterns:
        top = _WHOLE_FOLDER.sub("", as_posix(pattern)) or "."
        for path in files_under(root, top):
            if "/." in f"/{path.removeprefix(f'{top}/')}":
                yield path


def files_under(root: Path, top: str = ".") -> Iterator[str]:
    """Every file below a folder, hidden or not, apart from tools' own."""
    start = os.path.join(root, top)
    for folder, subfolders, names in os.walk(start):
        is_a_tools = "pyvenv.cfg" in names and folder != start
        subfolders[:] = [n for n in subfolders if not (is_a_tools or _TOOL_FILES.fullmatch(n))]
        for name in () if is_a_tools else names:
            if not _TOOL_FILES.fullmatch(name) and os.path.isfile(os.path.join(folder, name)):
                yield as_posix(f"{top}/{folder[len(start) :]}/{name}")


def _shell_words(argv: Sequence[str]) -> Iterator[str]:
    """The words of `sh -c TEXT` and the like, less the files that output is sent to."""
    if argv and _SHELL.fullmatch(Path(argv[0]).stem.lower()):
        for option, text in pairwise(argv):
            if re.fullmatch(r"-\w*c|/c|-command", option, re.IGNORECASE):
                yield from ("".join(word) for sent, *word in _SHELL_WORD.findall(text) if not sent)


def _possible_paths(word: str) -> set[str]:
    if len(word) > _LONGEST_PATH or "\n" in word:
        return set()
    word = word.replace("res://", "").replace("\\", "/")
    return {word, word.partition("=")[2], word.partition("::")[0], *_AROUND_A_PATH.split(word)}


def _in_project(root: Path, name: str) -> str | None:
    """None also for a link that leads out, as a virtual environment's Python does."""
    real, path = inside(root, name), as_posix(name)
    if real is None or real.startswith((".stepseal/", ".git/", ".venv/")):
        return None
    return real if leads_outside(path) else path
