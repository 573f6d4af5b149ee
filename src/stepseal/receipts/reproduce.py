"""Runs a receipt's workload again and compares. Never writes to the evidence."""

import contextlib
import itertools
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from stepseal.commands.command import Runner
from stepseal.commands.runner import run_command
from stepseal.errors import UsageError
from stepseal.policy.project import Project
from stepseal.receipts import cases, plan, timings, values, verify, workspace
from stepseal.receipts.campaign import (
    Campaign,
    InputsChanged,
    NotComparable,
    Options,
    Spread,
    WorkloadFailed,
)
from stepseal.receipts.inputs import workload_inputs
from stepseal.receipts.qualify import run_everything
from stepseal.receipts.receipt import (
    ArmResults,
    CaseResults,
    Context,
    DamagedEvidence,
    Receipt,
    Results,
    Timing,
)
from stepseal.receipts.store import Evidence
from stepseal.receipts.trace import read_trace, restore_inputs
from stepseal.storage.paths import PIPELINE_FILE
from stepseal.storage.text import one_line

REPRODUCED, DIVERGED, STALE, NOT_COMPARABLE = "reproduced", "diverged", "stale", "not comparable"
_FIELDS_NAMED = 5


@dataclass(frozen=True)
class Reproduction:
    workload: str
    outcome: str
    differences: list[str] = field(default_factory=list)
    context: list[str] = field(default_factory=list)  # what differs and is not judged
    speed: list[Timing] = field(default_factory=list)
    drawn: list[plan.Variables] = field(default_factory=list)
    fix: str | None = None
    kept_in: str | None = None

    def lines(self) -> list[str]:
        details = [*self.differences, *map(timings.with_caveat, self.speed)]
        details += [f"not judged: {line}" for line in self.context]
        details += [f"logs: {self.kept_in}"] if self.kept_in else []
        details += [self.fix] if self.fix else []
        return [f"{self.workload}: {self.outcome}", *(f"  {line}" for line in details)]


def find_evidence(project: Project, typed: str) -> Evidence:
    """`typed` is a workload's name, or a receipt's path from here or from the project's root."""
    named = Evidence.of(project.root, typed)
    if typed in project.workloads:
        return named
    for path in (Path(typed), project.root / typed.replace("\\", "/"), named.receipt_path):
        if os.path.isfile(path):
            return Evidence(Path(os.path.abspath(path)))
    if (name := Evidence(Path(typed)).name) in project.workloads:
        expected = Evidence.of(project.root, name)
        if Path(os.path.abspath(typed)) == expected.receipt_path:
            return expected
    raise UsageError(f"{typed} is neither a receipt's file nor a workload in {PIPELINE_FILE}")


def reproduce(
    project: Project,
    evidence: Evidence,
    options: Options | None = None,
    *,
    from_trace: bool = False,
    draw: bool = False,
) -> Reproduction:
    """`draw` also runs new cases from the workload's ranges."""
    name, options = evidence.name, options or Options()
    try:
        receipt = evidence.receipt()
        if evidence == Evidence.of(project.root, name) and receipt.workload != name:
            raise DamagedEvidence(f"is the receipt of {receipt.workload}")
    except DamagedEvidence as error:
        outcome = NOT_COMPARABLE if evidence.receipt_path.exists() else STALE
        fix = _requalify(name) if name in project.workloads else None
        return Reproduction(name, outcome, [f"{evidence.receipt_path.name} {error}"], fix=fix)
    attempt = _Attempt(project, evidence, receipt, options, draw)
    return attempt.from_trace() if from_trace else attempt.in_project()


def full_tier_problems(
    project: Project,
    workload: str,
    *,
    log: Callable[[str], None] = lambda line: None,
    note: Callable[[str], None] = lambda line: None,
    runner: Runner = run_command,
    spread: Spread | None = None,
) -> list[str]:
    """Reproduce it, claims included, and run newly drawn cases. Writes nothing that is tracked.

    `log` is told what was measured and drawn, and `note` how to replay the first drawn case.
    """
    plan.workload_named(project, workload)
    options = Options(runner, guarded=False, spread=spread)
    found = reproduce(project, Evidence.of(project.root, workload), options, draw=True)
    replays = (cases.replay_command(workload, case) for case in found.drawn)
    drawn = [one_line(f"drew a new case; replay it with `{replay}`") for replay in replays]
    for line in (*found.context, *map(timings.with_caveat, found.speed), *drawn):
        log(one_line(line))
    if drawn:
        note(drawn[0])
    problems = [f"{found.outcome.upper()} {workload}: {line}" for line in found.differences]
    if found.fix:
        problems[-1] += f"; run `{plan.qualify_command(workload)}`"
    if found.kept_in:
        problems[0] += f" (logs: {found.kept_in})"
    return [one_line(problem) for problem in problems]


@dataclass(frozen=True)
class _Attempt:
    project: Project
    evidence: Evidence
    receipt: Receipt
    options: Options
    draw: bool

    @property
    def name(self) -> str:
        return self.receipt.workload

    def in_project(self) -> Reproduction:
        if self.name not in self.project.workloads:
            gone = f"{PIPELINE_FILE} has no workload called {self.name}"
            return Reproduction(
                self.name, STALE, [gone], fix="add --from-trace to run it as it was"
            )
        workload = plan.workload_named(self.project, self.name)
        with workspace.opened(self.project.root, self.name) as space:
            if reasons := verify.staleness(self.project.root, workload, self.receipt):
                fix = f"{_requalify(self.name)}, or add --from-trace to run it as it was"
                return Reproduction(self.name, STALE, reasons, fix=fix)
            return self._run(workload, space, self.project.root)

    def from_trace(self) -> Reproduction:
        files = self.receipt.inputs.files
        with workspace.opened(self.project.root, self.name) as space:
            root = space.folder / "snapshot"
            root.mkdir()
            try:
                entries = read_trace(self.evidence, self.receipt)
                lacking = restore_inputs(entries, files, self.project.root, root)
            except DamagedEvidence as error:
                fault = f"{self.evidence.trace_path.name} {error}"
                return Reproduction(self.name, NOT_COMPARABLE, [fault])
            if lacking:
                why = "is not in the trace, and the project's copy is not the recorded one"
                return Reproduction(self.name, STALE, [f"{path} {why}" for path in lacking])
            return self._run(self.receipt.recorded_workload(), space, root)

    def _run(self, workload: plan.Workload, space: workspace.Workspace, root: Path) -> Reproduction:
        inputs = workload_inputs(root, workload, self.receipt.inputs.files)
        drawn = cases.drawn_cases(workload) if self.draw else []
        seen = Reproduction(self.name, REPRODUCED, drawn=drawn)
        try:
            with Campaign(
                self.project, workload, space, inputs, self.options
            ).watched() as campaign:
                findings = run_everything(campaign)
                unjudged = [*self._drift(findings.context), *self._trace_faults()]
                seen = replace(seen, context=unjudged, speed=findings.measurements.speed)
                if differences := list(self._differences(campaign, findings.results)):
                    raise WorkloadFailed(*differences)
                list(cases.run_cases(campaign, drawn))
        except WorkloadFailed as failure:
            outcome = {NotComparable: NOT_COMPARABLE, InputsChanged: STALE}.get(
                type(failure), DIVERGED
            )
            return replace(
                seen, outcome=outcome, differences=failure.problems, kept_in=failure.kept_in
            )
        return seen

    def _drift(self, now: Context) -> list[str]:
        both = self.receipt.context, now
        sides = (msgspec.to_builtins({"host": side.host, "tools": side.tools}) for side in both)
        changed = values.differences(next(sides), next(sides))
        return [f"{name} was {before} and is now {after}" for name, before, after in changed]

    def _trace_faults(self) -> list[str]:
        """The receipt alone is enough to compare with, but `verify` will want the trace."""
        try:
            self.evidence.check_trace(self.receipt)
        except DamagedEvidence as error:
            return [f"{self.evidence.trace_path.name} {error}"]
        return []

    def _differences(self, campaign: Campaign, results: Results) -> Iterator[str]:
        recorded, fresh = self.receipt.results.by_label(), results.by_label()
        for label in sorted(recorded.keys() ^ fresh.keys()):
            yield f"{label}: only one of the receipt and this run has it"
        for label, entry in fresh.items():
            if label in recorded and recorded[label].digest != entry.digest:
                data = campaign.objects[entry.digest]
                campaign.workspace.keep(f"results/{entry.digest}.json", data)
                yield f"{label}: {self._fields(recorded[label], values.parse_object(data))}"

    def _fields(self, recorded: CaseResults | ArmResults, now: dict[str, Any]) -> str:
        then = recorded.values
        if then is None:
            with contextlib.suppress(DamagedEvidence, KeyError, ValueError):
                entries = read_trace(self.evidence, self.receipt)
                stored = entries[f"results/{recorded.digest}.json"].data
                then = values.portable(values.parse_object(stored[: 8 << 20]))
        changed = values.differences(then, values.portable(now)) if then is not None else iter(())
        named = [
            f"{name} was {before} and is now {after}"
            for name, before, after in itertools.islice(changed, _FIELDS_NAMED)
        ]
        return "; ".join(named) or "the results have another digest"


def _requalify(name: str) -> str:
    return f"run `{plan.qualify_command(name)}`"
