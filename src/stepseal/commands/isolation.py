"""Runs a command with only its declared files in reach, to find the inputs that it forgot."""

import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from stepseal.commands.command import Command, CommandResult
from stepseal.commands.named import files_under
from stepseal.commands.runner import run_command
from stepseal.storage.files import remove_tree
from stepseal.storage.paths import as_posix, leads_outside
from stepseal.storage.patterns import fixed_folder
from stepseal.wording import listing

_ABOUT_A_MISSING_FILE = re.compile(
    r"^.*(no such file|not found|no module|not exist|n't exist|can(not|'t| not) (open|find|load)"
    r"|could(n't| not) |not declared|failed (to )?(load|open)|missing|ENOENT).*",
    re.IGNORECASE | re.MULTILINE,
)
_NAME = re.compile(r"""['"`]([^'"`\n]+)['"`]|([\w./\\-]+\.\w+|[\w.-]+(?=: No such))""")
_BEFORE_A_PATH = r"""(?:^|(?<=[\s=:;,@'"])|(?<=^-\w))"""
_AFTER_THE_ROOT = r"(?![\w.-])(?![\\/]\.(stepseal|venv)\b)"


@contextmanager
def only_these(root: Path, files: Collection[str]) -> Iterator[Path]:
    """A copy of the project that holds `files` and nothing else.

    It is outside the project, since tools look in the folders above them for their settings.
    """
    folder = Path(tempfile.mkdtemp(prefix="stepseal-")).resolve()
    copy = folder / root.name
    try:
        copy.mkdir()
        for path in files:
            # An input beside the project goes beside the copy.
            target = Path(os.path.normpath(copy / path))
            if target.is_relative_to(folder) and (root / path).is_file():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(root / path, target)
        yield copy
    finally:
        remove_tree(folder, ignore_errors=True)


def run_isolated(command: Command) -> CommandResult:
    """Run it on a copy of `command.reads`. What it writes there is thrown away."""
    root = Path(command.cwd)
    with only_these(root, command.reads) as copy:
        for pattern in (*command.outputs, *filter(None, [command.junit])):
            folder = fixed_folder(root, as_posix(pattern))
            if not leads_outside(folder) and (root / folder).is_dir():
                (copy / folder).mkdir(parents=True, exist_ok=True)
        result = run_command(moved_to(copy, command))
    if not result.failure:
        return result
    advice = missing_input_advice(root, command.reads, f"{result.output}\n{result.failure}")
    return replace(result, failure=f"with only its declared files: {result.failure}; {advice}")


def moved_to(copy: Path, command: Command) -> Command:
    """Paths into the project then lead into the copy, unless they are an installed program's."""
    root = re.compile(_BEFORE_A_PATH + re.escape(command.cwd) + _AFTER_THE_ROOT)

    def moved(text: str) -> str:
        return root.sub(lambda _: str(copy), text)

    argv = [moved(word) for word in command.argv]
    program = os.path.join(command.cwd, command.argv[0])
    if os.path.dirname(argv[0]) and os.path.exists(program) and not (copy / argv[0]).exists():
        argv[0] = program
    inherited = {name: os.environ[name] for name in ["PYTHONPATH"] if name in os.environ}
    env = inherited | command.env
    env = {name: value if name == "PATH" else moved(value) for name, value in env.items()}
    return replace(command, argv=tuple(argv), cwd=str(copy), env=env)


def missing_input_advice(root: Path, declared: Collection[str], output: str) -> str:
    """Names the undeclared files that the output's complaints seem to be about."""
    lines = "\n".join(line[:1000] for line in output[-200_000:].splitlines())
    names = {
        as_posix((quoted or bare).removeprefix("res://")).lstrip("./")
        for complaint in _ABOUT_A_MISSING_FILE.finditer(lines)
        for quoted, bare in _NAME.findall(complaint[0])
    }
    modules = {_as_module(name) for name in names}
    left_out = sorted(set(files_under(root)).difference(declared))
    found = [path for path in left_out if any(_same_end(path, name) for name in names)] or [
        path for path in left_out if not modules.isdisjoint(_module_names(path))
    ]
    return f"add {listing(found, 3) if found else 'the files that it reads'} to `inputs`"


def _same_end(path: str, name: str) -> bool:
    path = path.lstrip(".")
    return f"/{path}".endswith(f"/{name}") or name.endswith(f"/{path}")


def _module_names(path: str) -> list[str]:
    """What code may call a script: a Python module's name, or a GDScript class's."""
    if not path.endswith((".py", ".gd")):
        return []
    parts = path[:-3].removesuffix("/__init__").split("/")
    return [_as_module(".".join(parts[start:])) for start in range(len(parts))]


def _as_module(name: str) -> str:
    return name.replace("_", "").lower()
