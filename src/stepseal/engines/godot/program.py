"""Finding the configured Godot, and its adapter."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from stepseal import process
from stepseal.engines.godot import godot3, godot4
from stepseal.engines.godot.adapter import Adapter
from stepseal.errors import StepsealError
from stepseal.policy.sections.engine import Engine
from stepseal.storage.paths import CACHE_FOLDER, PIPELINE_FILE

_ADAPTERS = {3: godot3.ADAPTER, 4: godot4.ADAPTER}
_VERSION = re.compile(r"^(?:Godot Engine v)?((\d+(?:\.\d+){1,3})\.[a-z][\w.+-]*)", re.MULTILINE)
_COMMAND = f"engine.command in {PIPELINE_FILE}"


@dataclass(frozen=True)
class Godot:
    engine: Engine
    root: Path
    version: str
    adapter: Adapter

    @property
    def folder(self) -> Path:
        return _folder(self.root)

    def run(self, arguments: Sequence[str]) -> process.Finished:
        return _run(self.engine, self.root, arguments, self.engine.timeout)


def find_godot(engine: Engine, root: Path) -> Godot:
    name = engine.command[0]
    # Godot 3 exits with 255 here, so only the words count.
    finished = _run(engine, root, ["--version"], min(engine.timeout, 60))
    found = None if finished.timed_out else _VERSION.search(finished.output)
    if not found:
        what = "timed out" if finished.timed_out else f"said {finished.output.strip()[:120]!r}"
        raise StepsealError(f"`{name} --version` {what}; set {_COMMAND} to Godot's editor")
    version, numbers = found[1], tuple(map(int, found[2].split(".")))
    if engine.version and not f"{version}.".startswith(f"{engine.version.rstrip('.')}."):
        raise StepsealError(
            f"{name} is Godot {version}, and {PIPELINE_FILE} asks for {engine.version}; "
            "change engine.command or engine.version"
        )
    adapter = _ADAPTERS.get(numbers[0])
    if adapter is None or numbers < adapter.oldest:
        known = " or ".join(
            f"{major} (from {'.'.join(map(str, each.oldest))})" for major, each in _ADAPTERS.items()
        )
        raise StepsealError(
            f"{name} is Godot {version}, which stepseal can't drive; "
            f"use Godot {known}, or engine: {{kind: builtin}}"
        )
    return Godot(engine, root, version, adapter)


def _folder(root: Path) -> Path:
    return Path(os.path.abspath(root)) / CACHE_FOLDER / "godot"


def _run(engine: Engine, root: Path, arguments: Sequence[str], timeout: float) -> process.Finished:
    argv = [*engine.command, *arguments]
    try:
        return process.run(argv, cwd=root, timeout=timeout, home=_folder(root) / "home")
    except process.MissingProgram as missing:
        raise process.MissingProgram(
            f"{missing} as {_COMMAND}. Godot is at https://godotengine.org/download; "
            "engine: {kind: builtin} needs none"
        ) from None
