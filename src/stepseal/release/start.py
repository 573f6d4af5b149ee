"""Runs the exported game headless, for its first frames.

A release build skips most of GDScript's checks, so the pack is also run by the editor's program,
which makes them.
"""

import platform
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from stepseal import process
from stepseal.engines.godot.game import RES, Game, join
from stepseal.engines.godot.program import Godot
from stepseal.process.running import describe_exit
from stepseal.release.export import LOGS, editor_command, errors_in, plain
from stepseal.release.presets import LINUX, MACOS, WINDOWS, Preset
from stepseal.release.refusal import Refusal
from stepseal.release.stage import Stage

FRAMES = 120
_ARGUMENTS = ("--headless", "--fixed-fps", "60", "--quit-after", str(FRAMES))
_PLATFORMS = {"linux": LINUX, "win32": WINDOWS, "darwin": MACOS}
_ARCHITECTURES = {"amd64": "x86_64", "aarch64": "arm64"}
_LIBRARIES = (".so", ".dll", ".dylib")
_SCRIPT_ERROR = "SCRIPT ERROR"
_FAILED_LOAD = (
    r"ERROR: (?:Failed (?:loading|to load|to instantiate)|Cannot open file|Resource file not found"
    r"|No loader found|Can't open (?:dynamic library|GDExtension)|Error loading (?:GDE|e)xtension)"
)
_PLACE = re.compile(rf"{_SCRIPT_ERROR}.*\n\s*at: .*?\({RES}([^:\n]+)(?:::\w+)?:(\d+)\)")


class Start(NamedTuple):
    argv: list[str]
    cwd: Path
    log: str
    forbidden: tuple[str, ...] = (_SCRIPT_ERROR, _FAILED_LOAD)


def why_not_started(game: Game, preset: Preset, program: Path | None) -> str | None:
    """`program` is None for a pack by itself."""
    if program is None:
        has_scene = any(k.startswith("run/main_") for k in game.settings.get("application", {}))
        return None if has_scene else "the pack has no main scene"
    machine = platform.machine().lower()
    is_for_this_cpu = preset.architecture in ("universal", _ARCHITECTURES.get(machine, machine))
    if preset.platform != _PLATFORMS.get(sys.platform):
        return f"this machine can't run a game for {preset.platform}"
    if preset.platform != MACOS and not is_for_this_cpu:
        return f"this machine can't run a game for {preset.architecture}"
    return None


def starts(
    godot: Godot, stage: Stage, pack: Path, program: Path | None, debug: bool
) -> list[Start]:
    found = [Start([str(program)], program.parent, "start.log")] if program else []
    if program and debug:
        return found
    # The editor looks for a native library at its path in the project, from the current folder.
    folder = stage.folder.with_name("libraries")
    folder.mkdir()
    for path in stage.paths:
        if path.endswith(_LIBRARIES) or ".framework/" in path:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(stage.folder / path, folder / path)
    by_editor = Start(
        [*editor_command(godot), "--main-pack", str(pack)], folder, "start-checked.log"
    )
    return [*found, by_editor._replace(forbidden=(_SCRIPT_ERROR,)) if program else by_editor]


def run_game(start: Start, game: Game, home: Path, timeout: float) -> process.Finished:
    argv, log = [*start.argv, *_ARGUMENTS], game.files.root / LOGS / start.log
    return process.run(
        argv, cwd=start.cwd, home=home, timeout=timeout, log=log, look_for=start.forbidden
    )


def start_faults(
    start: Start, finished: process.Finished, game: Game, name: str
) -> Iterator[Refusal]:
    see = f"see {LOGS}/{start.log}"
    if finished.found:
        said = plain(next(iter(finished.found.values()))).strip()[:300]
        if place := _PLACE.search(plain(finished.output)):
            name, said = join(game.folder, place[1]), f"line {place[2]}: {said}"
        yield Refusal(name, f"the exported game fails as it starts: {said}; {see}")
    elif finished.timed_out:
        yield Refusal(
            name,
            f"the exported game hangs: {FRAMES} frames took over {finished.seconds:.0f} s; "
            f"{see}, or raise release.start_timeout",
        )
    elif finished.code:
        yield Refusal(
            name, f"the exported game {describe_exit(finished.code)} as it started; {see}"
        )


def start_notes(start: Start, finished: process.Finished) -> list[str]:
    """A game that is ended from outside often reports leaks, which say nothing."""
    errors = [each for each in errors_in(finished.output) if "at exit" not in each]
    return [f"the game printed an error: {each}; see {LOGS}/{start.log}" for each in errors[:1]]
