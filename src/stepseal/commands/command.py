"""A command to run, and what came of it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from stepseal.commands.junit import Case

# Holds the project's root inside a check, so that a check can't start a tier of its own project.
RUNNING_VARIABLE = "STEPSEAL_TIER_ROOT"
# Names the file that a command with `must_finish` makes last of all, which no early exit does.
FINISHED_VARIABLE = "STEPSEAL_FINISHED"
# In a ready check's command, these stand for folders whose paths differ between machines.
HOME = "${STEPSEAL_HOME}"
GODOT_SCRIPTS = "${STEPSEAL_GODOT_SCRIPTS}"

MAX_RESULTS = 4 << 20  # bytes
MAX_CAPTURES = 32


@dataclass(frozen=True)
class Harness:
    """Marks a workload's command, which reports through $STEPSEAL_RESULTS and the like."""

    folder: str  # for those files; made new for the run, and removed afterwards
    capture_limit: int | None = None  # bytes for each capture; None when none are wanted


@dataclass(frozen=True)
class Command:
    argv: tuple[str, ...]
    cwd: str
    env: dict[str, str]
    home: str  # the folder that stands in for the user's home
    timeout: float
    expect: str | None = None  # a regular expression that the output must hold
    forbid: str | None = None  # one that it must not
    look_for: tuple[str, ...] = ()  # others to search for, which decide nothing here
    must_finish: bool = False  # see FINISHED_VARIABLE
    log: str | None = None  # where to follow the output while it runs
    reads: tuple[str, ...] = ()  # every file that it declares; empty when that is not known
    outputs: tuple[str, ...] = ()  # patterns; what they match is set aside before the run
    kept: tuple[str, ...] = ()  # files that are never set aside, since it reads them
    junit: str | None = None  # a pattern for the test reports that it writes
    godot: int = 0  # how many of the first words start Godot
    allow_script_errors: bool = False
    harness: Harness | None = None


@dataclass(frozen=True)
class CommandResult:
    failure: str | None = None  # why it did not pass
    output: str = ""
    code: int = 0
    timed_out: bool = False
    missing_program: bool = False
    seconds: float = 0
    found: tuple[str, ...] = ()  # the expressions that the output holds
    cases: tuple[Case, ...] | None = None  # from its test reports
    # A harness's files. One that is over its limit comes back one byte longer than the limit.
    results: bytes | None = None
    measurements: bytes | None = None
    captures: dict[str, bytes] = field(default_factory=dict)


# `run_command`, or something that calls it on another machine.
Runner = Callable[[Command], CommandResult]
