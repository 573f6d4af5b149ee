"""Runs a command and decides whether it passed."""

import re
from dataclasses import replace
from pathlib import Path

from stepseal import process
from stepseal.commands.command import (
    FINISHED_VARIABLE,
    MAX_CAPTURES,
    MAX_RESULTS,
    Command,
    CommandResult,
    Harness,
)
from stepseal.engines.godot.user_folders import prepare_home
from stepseal.process.running import describe_exit
from stepseal.storage.files import remove_tree


def run_command(command: Command) -> CommandResult:
    return _run_harness(command, command.harness) if command.harness else _run(command)


def _run(command: Command) -> CommandResult:
    cwd, home = Path(command.cwd), Path(command.home)
    # A control is planted only by the command itself, never by the user's shell.
    env: dict[str, str | None] = {"STEPSEAL_CONTROL": None} if command.harness else {}
    env |= command.env
    if command.must_finish:
        env[FINISHED_VARIABLE] = str(_finished_file(command))
    try:
        prepare_home(command.argv, cwd, command.env, home)
        finished = process.run(
            command.argv,
            cwd=cwd,
            env=env,
            timeout=command.timeout,
            home=home,
            log=Path(command.log) if command.log else None,
            look_for=list(filter(None, (command.expect, command.forbid, *command.look_for))),
        )
    except process.MissingProgram as error:
        return CommandResult(str(error), code=127, missing_program=True)
    return CommandResult(
        _failure(command, finished),
        finished.output,
        finished.code,
        finished.timed_out,
        seconds=finished.seconds,
        found=tuple(finished.found),
    )


def _failure(command: Command, finished: process.Finished) -> str | None:
    faults = []
    if finished.timed_out:
        faults.append(f"timed out after {command.timeout:g} s, and was ended")
    elif finished.code != 0:
        faults.append(describe_exit(finished.code))
    elif command.must_finish and not _finished_file(command).exists():
        faults.append("ended before its actions had finished")
    elif command.expect and command.expect not in finished.found:
        faults.append(f"the output lacks the expected '{command.expect}'")
    if command.forbid in finished.found:
        line = finished.found[command.forbid]
        faults.append(f"the output holds the forbidden '{command.forbid}': {line}")
    return "; ".join(faults) or None


def _finished_file(command: Command) -> Path:
    return Path(command.home, "actions-finished")


def _run_harness(command: Command, harness: Harness) -> CommandResult:
    folder, limit = Path(harness.folder), harness.capture_limit
    results, measurements = folder / "results.json", folder / "measurements.json"
    captures, scratch = folder / "captures", folder / "scratch"
    env = command.env | {
        "STEPSEAL_RESULTS": str(results),
        "STEPSEAL_MEASUREMENTS": str(measurements),
        "STEPSEAL_CAPTURES": str(captures),
        "STEPSEAL_CAPTURING": str(int(limit is not None)),
        "STEPSEAL_SCRATCH": str(scratch),
    }
    argv = tuple(_expanded(word, env) for word in command.argv)
    remove_tree(folder, ignore_errors=True)
    folder.mkdir(parents=True)  # fails unless it is new, so no file is left from an earlier run
    try:
        captures.mkdir()
        scratch.mkdir()
        return replace(
            _run(replace(command, argv=argv, env=env)),
            results=_read(results, MAX_RESULTS),
            measurements=_read(measurements, MAX_RESULTS),
            captures={} if limit is None else _read_captures(captures, limit),
        )
    finally:
        remove_tree(folder, ignore_errors=True)


def _expanded(word: str, env: dict[str, str]) -> str:
    return re.sub(r"\$\{(\w+)\}", lambda found: env.get(found[1], found[0]), word)


def _read(path: Path, limit: int) -> bytes | None:
    # A link could stand for an old file, and a pipe would never end.
    if path.is_symlink() or not path.is_file():
        return None
    with open(path, "rb") as file:
        return file.read(min(path.stat().st_size, limit) + 1)


def _read_captures(folder: Path, limit: int) -> dict[str, bytes]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())[: MAX_CAPTURES + 1]
    return {path.relative_to(folder).as_posix(): _read(path, limit) or b"" for path in paths}
