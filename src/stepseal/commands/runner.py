"""Runs a command and decides whether it passed."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from stepseal import process
from stepseal.commands.command import (
    FINISHED_VARIABLE,
    GODOT_SCRIPTS,
    HOME,
    MAX_CAPTURES,
    MAX_RESULTS,
    Command,
    CommandResult,
    Harness,
)
from stepseal.commands.junit import read_reports, tests_fault
from stepseal.commands.set_aside import SetAside
from stepseal.engines.godot import command_line
from stepseal.engines.godot.command_line import SCRIPT_ERROR, game_of, opens_editor
from stepseal.engines.godot.importing import import_if_needed
from stepseal.engines.godot.user_folders import prepare_home
from stepseal.errors import StepsealError
from stepseal.process.running import describe_exit
from stepseal.storage.files import remove_tree
from stepseal.storage.patterns import matching_files

_LEAST_IMPORT_SECONDS = 600  # a command's own limit is not meant for a first import


def run_command(command: Command) -> CommandResult:
    try:
        import_game(command)
        return _run_harness(command, command.harness) if command.harness else _run_check(command)
    except process.MissingProgram as error:
        return CommandResult(str(error), code=127, missing_program=True)
    except StepsealError as error:
        return CommandResult(str(error))


def import_game(command: Command) -> None:
    """If the command starts Godot in a project that it does not import by itself."""
    godot, arguments = command.argv[: command.godot], command.argv[command.godot :]
    root, timeout = Path(command.cwd), max(command.timeout, _LEAST_IMPORT_SECONDS)
    if godot and not opens_editor(arguments) and (game := game_of(arguments, root)):
        import_if_needed(godot, root, game, command.env, timeout)


def _run_check(command: Command) -> CommandResult:
    root = reports_root = Path(command.cwd)
    pattern = command.junit or ""
    if pattern.startswith(HOME):
        reports_root, pattern = Path(command.home), pattern.removeprefix(f"{HOME}/")
        scripts = str(Path(command_line.__file__).parent)
        argv = (w.replace(HOME, command.home) for w in command.argv)
        command = replace(command, argv=tuple(w.replace(GODOT_SCRIPTS, scripts) for w in argv))
    owner = command.argv, command.env
    old_reports = SetAside(reports_root, [pattern] if pattern else [], ["reports", owner])
    old_outputs = SetAside(root, command.outputs, owner)
    passed = False
    try:
        old_reports.take(but=command.kept)
        old_outputs.take(but=command.kept)
        result = _run(command)
        if pattern:
            result = _with_tests(command, result, reports_root, pattern)
        unwritten = (each for each in command.outputs if not matching_files(root, each))
        if not result.failure and (output := next(unwritten, None)):
            fault = f"its outputs pattern '{output}' matches no file that this run wrote"
            result = replace(result, failure=f"{fault}; correct it, or make the file")
        passed = not result.failure
        return result
    finally:
        if passed:
            old_outputs.give_up()
            old_reports.give_up()
        else:
            old_outputs.put_back()
            old_reports.put_back(over_new=False)  # the new one says what failed


def _with_tests(command: Command, result: CommandResult, root: Path, pattern: str) -> CommandResult:
    paths = set(matching_files(root, pattern)).difference(command.kept)
    reports = {path: root / path for path in sorted(paths) if (root / path).is_file()}
    fault: str | None
    if reports:
        try:
            result = replace(result, cases=tuple(read_reports(reports)))
            fault = tests_fault(result.cases or ())
        except StepsealError as error:
            fault = str(error)
    elif str(root) == command.cwd:
        fault = f"it wrote no test report at {pattern}; make `junit` the file that it writes"
    else:
        fault = "no test was reported" if result.failure else "no test ran"
    return replace(result, failure="; ".join(filter(None, (fault, result.failure))) or None)


def _run(command: Command) -> CommandResult:
    cwd, home = Path(command.cwd), Path(command.home)
    # A control is planted only by the command itself, never by the user's shell.
    env: dict[str, str | None] = {"STEPSEAL_CONTROL": None} if command.harness else {}
    env |= command.env
    if command.must_finish:
        env[FINISHED_VARIABLE] = str(_finished_file(command))
    script_error = SCRIPT_ERROR if command.godot else None
    prepare_home(command.argv, cwd, command.env, home)
    attempt = partial(
        process.run,
        command.argv,
        cwd=cwd,
        env=env,
        timeout=command.timeout,
        home=home,
        look_for=[*filter(None, (command.expect, command.forbid, script_error)), *command.look_for],
    )
    finished = attempt(log=Path(command.log) if command.log else None)
    # The editor compiles autoloads before it imports what they preload, so ask it once more.
    too_early = "preload" in finished.found.get(SCRIPT_ERROR, "").lower() and not finished.code
    if too_early and opens_editor(command.argv):
        again = attempt()
        if not again.code and SCRIPT_ERROR not in again.found:
            del finished.found[SCRIPT_ERROR]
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
    elif command.godot and not command.allow_script_errors and SCRIPT_ERROR in finished.found:
        place = re.search(rf"{SCRIPT_ERROR}.*\n\s*at: .*\((.+:\d+)\)", finished.output)
        where = f" ({place[1]})" if place else ""
        fix = "fix the script, or set `allow_script_errors`"
        faults.append(f"Godot printed {finished.found[SCRIPT_ERROR]}{where}; {fix}")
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
