"""Runs a workload's harness, judges each run, and collects what the trace will hold."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from stepseal.errors import StepsealError
from stepseal.process.running import describe_exit
from stepseal.receipts import values
from stepseal.receipts.captures import DEFAULT_LIMIT
from stepseal.receipts.cell import MAX_RESULTS, Executor, Request, Result, run_cell
from stepseal.receipts.plan import Variables, Workload
from stepseal.receipts.scrub import Scrubber
from stepseal.receipts.workspace import Workspace

Progress = Callable[[str], None]

_DEFAULT_TIMEOUT = 600
_MOST_INLINE, _ALL_INLINE = 8_000, 500_000  # bytes of values that a receipt shows: each, and all
_MOST_LOGGED, _ALL_LOGGED = 64_000, 8_000_000  # characters of logs that a trace keeps


class WorkloadFailed(StepsealError):
    def __init__(self, *problems: str) -> None:
        super().__init__(problems[0])
        self.problems = list(problems)
        self.kept_in: str | None = None


class NotComparable(WorkloadFailed):
    """This machine lacks what the workload needs, so the run says nothing about the workload."""


class InputsMoved(WorkloadFailed):
    """An input changed during the run."""


@dataclass(frozen=True)
class Site:
    """A copy of the project to run in, and the variables that go with it."""

    root: Path
    env: Variables


@dataclass(frozen=True)
class Run:
    label: str
    request: Request
    is_cell: bool = False  # only a determinism cell may run on another machine


@dataclass(frozen=True)
class Elsewhere:
    """Other machines, on which each run has a copy of the project to itself."""

    execute: Executor
    slots: int


# Given the bench once it is ready, and the versions of its tools.
Spread = Callable[["Bench", dict[str, str]], Elsewhere]


@dataclass(frozen=True)
class Passed:
    label: str
    results: dict[str, Any]
    digest: str
    measurements: dict[str, Any] | None
    result: Result


@dataclass
class Bench:
    workload: Workload
    workspace: Workspace
    site: Site
    files: dict[str, str]  # the inputs' digests
    scrubber: Scrubber
    execute: Executor = run_cell
    progress: Progress = lambda label: None
    spread: Spread | None = None
    elsewhere: Elsewhere | None = None
    objects: dict[str, bytes] = field(default_factory=dict)  # results and measurements, by digest
    _logs: dict[str, str] = field(default_factory=dict)
    _planned: int = 0
    _shown: int = 0

    def plan(
        self,
        label: str,
        variables: Mapping[str, str],
        *,
        argv: Sequence[str] | None = None,
        site: Site | None = None,
        capturing: bool = False,
        is_cell: bool = False,
    ) -> Run:
        entry, site = self.workload.parameters, site or self.site
        self._planned += 1
        words = re.sub(r"[^A-Za-z0-9=.]+", "-", label)[:60].strip("-.")
        request = Request(
            argv=list(argv or entry["run"]),
            cwd=str(site.root),
            env={**site.env, **entry.get("env", {}), **variables},
            timeout=entry.get("timeout", _DEFAULT_TIMEOUT),
            folder=str(self.workspace.folder / str(self._planned)),
            log=str(self.workspace.kept / "logs" / f"{self._planned:03}-{words}.log"),
            look_for=tuple(entry[key] for key in ("expect", "forbid") if key in entry),
            capturing=capturing,
            capture_limit=entry.get("capture_limit", DEFAULT_LIMIT),
        )
        return Run(label, request, is_cell)

    def attempt(self, run: Run) -> Result:
        """Run it, whatever comes of it, as long as its program is there."""
        self.progress(run.label)
        execute = self.elsewhere.execute if run.is_cell and self.elsewhere else self.execute
        result = execute(run.request)
        if result.missing_program:
            raise NotComparable(f"{run.label}: {result.missing_program}")
        output = _clipped(result.output, 2 * _MOST_LOGGED).replace("\r\n", "\n")
        text = f"# {run.label}\n{output}\n# {describe_exit(result.code)}\n"
        self._logs[Path(run.request.log or "").name] = self.scrubber.log(text)
        return result

    def succeed(self, run: Run) -> Result:
        """For a command that owes no results."""
        result = self.attempt(run)
        if fault := exit_fault(run, result):
            raise WorkloadFailed(f"{run.label}: {fault}")
        return result

    def perform(self, run: Run) -> Passed:
        result = self.succeed(run)
        if fault := self.output_fault(result):
            raise WorkloadFailed(f"{run.label}: {fault}")
        if result.results is None:
            raise WorkloadFailed(
                f"{run.label}: the harness wrote no results; "
                "have it write one JSON object to the file named by $STEPSEAL_RESULTS"
            )
        results = self._object(run, "RESULTS", result.results)
        measurements = None
        if result.measurements is not None:
            measurements = self._object(run, "MEASUREMENTS", result.measurements)
        return Passed(run.label, results, values.exact_digest(results), measurements, result)

    def output_fault(self, result: Result) -> str | None:
        entry = self.workload.parameters
        if (forbid := entry.get("forbid")) in result.found:
            return f"its output holds the forbidden {forbid!r}: {result.found[forbid]}"
        if "expect" in entry and entry["expect"] not in result.found:
            return f"its output lacks the expected {entry['expect']!r}{last_words(result)}"
        return None

    def record(self, value: dict[str, Any]) -> dict[str, Any]:
        """The digest of an object that goes in the trace, and the object too if it is small."""
        data, digest = values.exact_bytes(value), values.exact_digest(value)
        self.objects[digest] = data
        if len(data) > min(_MOST_INLINE, _ALL_INLINE - self._shown):
            return {"digest": digest}
        self._shown += len(data)
        return {"digest": digest, "values": values.portable(value)}

    def mismatch(self, what: str, one: Passed, other: Passed, sides: Sequence[str]) -> str | None:
        """Names the first field in which two runs' results differ, and keeps both."""
        if one.digest == other.digest:
            return None
        for passed in (one, other):
            words = re.sub(r"[^A-Za-z0-9=.]+", "-", passed.label)[:80]
            name = f"results/{words}-{passed.digest[:8]}.json"
            self.workspace.keep(name, passed.result.results or b"")
        name, first, second = next(values.differences(one.results, other.results))
        return f"{what}: {name} is {first} {sides[0]} but {second} {sides[1]}"

    def logs(self) -> dict[str, bytes]:
        share = min(_MOST_LOGGED, _ALL_LOGGED // max(1, len(self._logs)))
        return {
            name: _clipped(text, share).encode(errors="backslashreplace")
            for name, text in sorted(self._logs.items())
        }

    def _object(self, run: Run, variable: str, data: bytes) -> dict[str, Any]:
        try:
            if len(data) > MAX_RESULTS:
                raise ValueError(f"is over {MAX_RESULTS >> 20} MB; write digests, not the data")
            return values.storable(values.parse_object(data), self.scrubber.result)
        except ValueError as error:
            self.workspace.keep(f"results/{Path(run.request.folder).name}-refused.json", data)
            raise WorkloadFailed(f"{run.label}: the $STEPSEAL_{variable} file {error}") from None


def exit_fault(run: Run, result: Result) -> str | None:
    if result.timed_out:
        return f"timed out after {run.request.timeout:g} s; fix it, or raise `timeout`"
    if result.code:
        return f"{run.request.argv[0]} {describe_exit(result.code)}{last_words(result)}"
    return None


def last_words(result: Result) -> str:
    last = result.output.rstrip().rpartition("\n")[2].strip()
    return f" (last line: {last[:300]})" if last else ""


def _clipped(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    # Whole lines, so that no half of a path gets past the scrubber.
    start, end = text[: limit // 2].rpartition("\n")[0], text[-(limit // 2) :].partition("\n")[2]
    return f"{start}\n# the middle of this log was left out\n{end}"
