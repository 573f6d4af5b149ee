"""A campaign is all the runs of one workload, under the guard and on inputs that hold still.

It builds each run's command, reads what the harness wrote, and collects what the trace will hold.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stepseal.commands.command import MAX_RESULTS, Command, CommandResult, Harness, Runner
from stepseal.commands.inputs import Inputs
from stepseal.commands.runner import run_command
from stepseal.commands.watches import start_watches, touched_user_folders
from stepseal.engines.godot.command_line import godot_words
from stepseal.engines.godot.importing import is_sidecar
from stepseal.errors import StepsealError
from stepseal.policy.project import Project
from stepseal.policy.sections.workloads import Tool
from stepseal.process.output import plain
from stepseal.process.running import describe_exit
from stepseal.receipts import values
from stepseal.receipts.plan import Workload
from stepseal.receipts.scrub import Scrubber
from stepseal.receipts.workspace import Checkout, Workspace
from stepseal.wording import shortened

_MOST_INLINE, _ALL_INLINE = 8_000, 500_000  # bytes of values that a receipt shows: each, and all
_MOST_LOGGED, _ALL_LOGGED = 64_000, 8_000_000  # characters of logs that a trace keeps
_VERSION = re.compile(r"(?<![\d.])\d+(?:\.\d+)+")
# As in "gcc (Debian 12.2.0-14) 12.2.0", where the packager's number comes first.
_ASIDE = re.compile(r"\([^()\n]*\)")
# A compiler's or linker's error. Its last line is only a caret, or a count.
_COMPILER_ERROR = re.compile(
    r"^.{0,300}?(\berror(\[E\d+\]| [A-Z]+\d+)?: |undefined reference|SCRIPT ERROR: ).*",
    re.MULTILINE,
)


class WorkloadFailed(StepsealError):
    def __init__(self, *problems: str) -> None:
        super().__init__(problems[0])
        self.problems = list(problems)
        self.kept_in: str | None = None


class NotComparable(WorkloadFailed):
    """This machine lacks what the workload needs, so the run says nothing about the workload."""


class InputsChanged(WorkloadFailed):
    """An input changed during the run."""


@dataclass(frozen=True)
class Remote:
    """Other machines, on which each run has a copy of the project to itself."""

    runner: Runner
    slots: int


# Connects a campaign to other machines. It is given the versions of the workload's tools.
Spread = Callable[["Campaign", dict[str, str]], Remote]


@dataclass(frozen=True)
class Options:
    """How to run, as opposed to what."""

    runner: Runner = run_command
    progress: Callable[[str], None] = lambda label: None
    guarded: bool = True  # a tier watches the user's folders itself
    spread: Spread | None = None
    check_inputs: bool = True  # `qualify` runs one case again, with only its inputs in reach


@dataclass(frozen=True)
class Run:
    label: str
    command: Command
    is_cell: bool = False  # only a determinism cell may run on another machine


@dataclass(frozen=True)
class PassedRun:
    label: str
    results: dict[str, Any]
    digest: str
    measurements: dict[str, Any] | None
    raw: CommandResult


class Campaign:
    """`inputs.root` is where it runs: the project, or a copy from a trace."""

    def __init__(
        self,
        project: Project,
        workload: Workload,
        workspace: Workspace,
        inputs: Inputs,
        options: Options,
    ) -> None:
        self.project, self.workload, self.workspace = project, workload, workspace
        self.inputs, self._options = inputs, options
        self.checkout = workspace.checkout_of(inputs)
        self.scrubber = Scrubber(
            {project.root: "<project>", workspace.folder: "<workspace>", inputs.root: "<project>"}
        )
        self.remote: Remote | None = None
        self.objects: dict[str, bytes] = {}  # results and measurements, by digest
        self._commits: dict[str, Checkout] = {}
        self._logs: dict[str, str] = {}
        self._planned = self._bytes_shown = 0

    @contextmanager
    def watched(self, may_change: Collection[str] = ()) -> Iterator["Campaign"]:
        """Fails if an input or a guarded folder changes meanwhile. A failure's logs are kept."""
        guarded = self._options.guarded
        watches = start_watches(self.project, self.workspace.folder, []) if guarded else []
        failure = None
        try:
            yield self
        except WorkloadFailed as error:
            failure = error
        # A changed input explains any other failure, so it comes first.
        if changed := self._changed_inputs(may_change):
            failure = InputsChanged(*changed)
        if touched := touched_user_folders(watches):
            failure = WorkloadFailed(*touched, *(failure.problems if failure else ()))
        if failure:
            failure.kept_in = self.workspace.keep_as_failed("failed", failure.problems)
            raise failure

    def get_ready(self) -> dict[str, str]:
        """Check the tools' pins and run `prepare`. Returns the tools' versions."""
        declared = sorted(self.workload.entry.tools.items())
        tools = {name: self._tool_version(name, tool) for name, tool in declared}
        self.prepare()
        if self._options.spread and (self.workload.cases or self.workload.entry.draw):
            self.remote = self._options.spread(self, tools)
        return tools

    def prepare(self) -> None:
        self._prepare(self.checkout, "prepare")

    def checkout_at(self, commit: str) -> Checkout:
        """The project as it was at `commit`, prepared."""
        if commit not in self._commits:
            try:
                self._commits[commit] = self.workspace.checkout_at(commit)
            except StepsealError as error:
                raise NotComparable(str(error)) from None
            self._prepare(self._commits[commit], f"prepare at {commit[:12]}")
        return self._commits[commit]

    def plan(
        self,
        label: str,
        variables: Mapping[str, str],
        *,
        argv: Sequence[str] | None = None,
        checkout: Checkout | None = None,
        exit_only: bool = False,  # `expect` and `forbid` are about the harness, and no other tool
        capturing: bool = False,
        is_cell: bool = False,
        is_control: bool = False,
    ) -> Run:
        entry, checkout = self.workload.entry, checkout or self.checkout
        self._planned += 1
        folder = self.workspace.folder / str(self._planned)
        words = re.sub(r"[^A-Za-z0-9=.]+", "-", label)[:60].strip("-.")
        # Controls are compared with the run that captures, so both look for their reasons.
        reasons = [each.expect for each in entry.controls.values() if capturing or is_control]
        command = Command(
            argv=tuple(argv or entry.run),
            cwd=str(checkout.root),
            env={**checkout.env, **entry.env, **variables},
            home=str(folder / "home"),
            timeout=entry.timeout,
            expect=None if exit_only else entry.expect,
            forbid=None if exit_only else entry.forbid,
            look_for=tuple(reasons),
            log=str(self.workspace.kept / "logs" / f"{self._planned:03}-{words}.log"),
            godot=godot_words(argv or entry.run, self.project.engine.command),
            allow_script_errors=entry.allow_script_errors,
            harness=Harness(str(folder), entry.capture_limit if capturing else None),
        )
        return Run(label, command, is_cell)

    def attempt(self, run: Run) -> CommandResult:
        """Run it, whatever comes of it, as long as its program is there."""
        self._options.progress(run.label)
        runner = self.remote.runner if run.is_cell and self.remote else self._options.runner
        result = runner(run.command)
        if result.missing_program:
            raise NotComparable(f"{run.label}: {result.failure}")
        output = _clipped(result.output, 2 * _MOST_LOGGED).replace("\r\n", "\n")
        text = f"# {run.label}\n{output}\n# {describe_exit(result.code)}\n"
        self._logs[Path(run.command.log or "").name] = self.scrubber.log(text)
        return result

    def perform(self, run: Run) -> PassedRun:
        """Raises WorkloadFailed unless the harness passes and writes its results."""
        result = self._succeed(run)
        if result.results is None:
            raise WorkloadFailed(
                f"{run.label}: the harness wrote no results; "
                "have it write one JSON object to the file named by $STEPSEAL_RESULTS"
            )
        results = self._object(run, "RESULTS", result.results)
        measurements = None
        if result.measurements is not None:
            measurements = self._object(run, "MEASUREMENTS", result.measurements)
        return PassedRun(run.label, results, values.exact_digest(results), measurements, result)

    def record(self, value: dict[str, Any]) -> tuple[str, dict[str, Any] | None]:
        """Put an object in the trace. Returns its digest, and the object too if it is small."""
        data, digest = values.exact_bytes(value), values.exact_digest(value)
        self.objects[digest] = data
        if len(data) > min(_MOST_INLINE, _ALL_INLINE - self._bytes_shown):
            return digest, None
        self._bytes_shown += len(data)
        return digest, values.portable(value)

    def mismatch(
        self, what: str, one: PassedRun, other: PassedRun, sides: Sequence[str]
    ) -> str | None:
        """Names the first field in which two runs' results differ, and keeps both."""
        if one.digest == other.digest:
            return None
        for passed in (one, other):
            words = re.sub(r"[^A-Za-z0-9=.]+", "-", passed.label)[:80]
            name = f"results/{words}-{passed.digest[:8]}.json"
            self.workspace.keep(name, passed.raw.results or b"")
        name, first, second = next(values.differences(one.results, other.results))
        return f"{what}: {name} is {first} {sides[0]} but {second} {sides[1]}"

    def logs(self) -> dict[str, bytes]:
        share = min(_MOST_LOGGED, _ALL_LOGGED // max(1, len(self._logs)))
        return {
            name: _clipped(text, share).encode(errors="backslashreplace")
            for name, text in sorted(self._logs.items())
        }

    def _prepare(self, checkout: Checkout, label: str) -> None:
        if argv := self.workload.entry.prepare:
            run = self.plan(label, {}, argv=argv, checkout=checkout, exit_only=True)
            if (result := self.attempt(run)).failure:
                causes = self.workload.unset_in_prepare(result.output)
                raise WorkloadFailed("; ".join([_problem(run, result), *causes[:1]]))

    def _succeed(self, run: Run) -> CommandResult:
        result = self.attempt(run)
        if result.failure:
            raise WorkloadFailed(_problem(run, result))
        return result

    def _object(self, run: Run, variable: str, data: bytes) -> dict[str, Any]:
        try:
            if len(data) > MAX_RESULTS:
                raise ValueError(f"is over {MAX_RESULTS >> 20} MB; write digests, not the data")
            return values.storable(values.parse_object(data), self.scrubber.result)
        except ValueError as error:
            number = Path(run.command.home).parent.name
            self.workspace.keep(f"results/{number}-refused.json", data)
            raise WorkloadFailed(f"{run.label}: the $STEPSEAL_{variable} file {error}") from None

    def _tool_version(self, name: str, tool: Tool) -> str:
        run = self.plan(f"tool {name}", {}, argv=tool.run, exit_only=True)
        result = self.attempt(run)
        version = version_in(result.output)
        # Some programs, Godot 3 among them, print their version and then exit with an error.
        if result.failure and (result.code != 255 or not version):
            raise NotComparable(_problem(run, result))
        version = version or self.scrubber.log(result.output.strip().partition("\n")[0])[:80]
        if (pin := tool.version) and not within_pin(version, pin):
            raise NotComparable(
                f"tool {name} is {version or 'of no known version'}, outside its pin of "
                f"{pin}; install that version, or change the pin"
            )
        return version

    def _changed_inputs(self, may_change: Collection[str]) -> list[str]:
        try:
            changes = self.inputs.changes(new_files=True)
        except StepsealError as error:
            return [str(error)]
        fix = "run it again, and keep what the harness writes out of `inputs`"
        lines = (
            f"{path} {how} during the run; {fix}"
            for path, how in changes.items()
            if path not in may_change and not (how == "was added" and is_sidecar(path))
        )
        return shortened(lines, 10)


def version_in(output: str) -> str | None:
    found = _VERSION.search(_ASIDE.sub("", output)) or _VERSION.search(output)
    return found[0] if found else None


def within_pin(version: str, pin: str) -> bool:
    return version == pin or version.startswith(f"{pin}.")


def last_line(result: CommandResult) -> str:
    """The line that is likeliest to say what went wrong, as an aside."""
    output = plain(result.output).rstrip()
    # A Python traceback ends with its error, and quotes source that may look like one.
    if "Traceback (most recent call last)" not in output and (
        error := _COMPILER_ERROR.search(output)
    ):
        return f" (first error: {error[0].strip()[:300]})"
    last = output.rpartition("\n")[2].strip()
    return f" (last line: {last[:300]})" if last else ""


def _problem(run: Run, result: CommandResult) -> str:
    if result.timed_out:
        return f"{run.label}: {result.failure}; fix it, or raise `timeout`"
    program = f"{run.command.argv[0]} " if result.code else ""
    return f"{run.label}: {program}{result.failure}{last_line(result)}"


def _clipped(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    # Whole lines, so that no half of a path gets past the scrubber.
    start, end = text[: limit // 2].rpartition("\n")[0], text[-(limit // 2) :].partition("\n")[2]
    return f"{start}\n# the middle of this log was left out\n{end}"
