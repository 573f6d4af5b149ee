"""Runs a workload and, if all of it passes, replaces its receipt and trace."""

import contextlib
import os
import platform
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from stepseal.commands.command import MAX_CAPTURES, Command
from stepseal.commands.inputs import Inputs, is_safe_to_write
from stepseal.commands.runner import import_game
from stepseal.engines.godot.command_line import godot_words
from stepseal.errors import StepsealError, UsageError
from stepseal.policy.project import Project
from stepseal.policy.sections.workloads import Arm, SpeedClaim
from stepseal.process.git import commit_of, uncommitted
from stepseal.process.programs import MissingProgram
from stepseal.receipts import cases, plan, speed, store, timings, trace, verify, workspace
from stepseal.receipts.campaign import Campaign, Options, WorkloadFailed
from stepseal.receipts.captures import BadCapture, describe_capture
from stepseal.receipts.changes import Change, Side, change_lines, changed_results, stored_side
from stepseal.receipts.forgotten import forgotten_inputs
from stepseal.receipts.inputs import WrittenFiles, workload_inputs
from stepseal.receipts.receipt import (
    FORMAT,
    Capture,
    CaseResults,
    Context,
    Host,
    Measurements,
    Receipt,
    RecordedInputs,
    Results,
    RunMeasurements,
    TraceFile,
    parse_receipt,
    sealed,
)
from stepseal.storage.digests import digest_bytes
from stepseal.storage.paths import CACHE_FOLDER, PIPELINE_FILE
from stepseal.wording import counted


@dataclass(frozen=True)
class Findings:
    """What a whole campaign found."""

    results: Results
    measurements: Measurements
    context: Context
    captures: dict[str, Capture]
    capture_bytes: dict[str, bytes]


@dataclass(frozen=True)
class Qualified:
    receipt: Receipt
    written: bool  # false when the evidence already said the same
    warnings: list[str]
    changed: list[Change] | None  # since the receipt that it replaces; None if there was none

    def lines(self) -> list[str]:
        workload, timed = self.receipt.recorded_workload(), self.receipt.measurements.speed
        counts = {
            "case": len(workload.cases),
            "setting": len(workload.settings) if workload.entry.vary else 0,
            "rejected control": len(workload.entry.controls),
            "capture": len(self.receipt.captures),
            "timed pair": sum(len(timing.pairs) for timing in timed),
        }
        what = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
        path = f"{store.FOLDER}/{workload.name}{store.RECEIPT_SUFFIX}"
        where = f"wrote {path}" if self.written else f"{path} already says so"
        details = (
            [] if self.changed is None else change_lines(self.changed) or ["results unchanged"]
        )
        details += [*map(timings.with_caveat, timed), *(f"warning: {w}" for w in self.warnings)]
        return [f"QUALIFIED {workload.name}: {what}; {where}", *(f"  {line}" for line in details)]


def failure_lines(workload: str, problems: list[str], kept_in: str | None) -> list[str]:
    lines = [f"FAILED {workload}: {problem}" for problem in problems]
    return lines + ([f"  logs: {kept_in}"] if kept_in else [])


def qualify(
    project: Project, name: str, options: Options | None = None, *, against: str | None = None
) -> Qualified:
    """Raises WorkloadFailed, leaving the last good receipt. `against` adds cost pairs."""
    workload, root = plan.workload_named(project, name), project.root
    costs = [_cost_pairs(workload, against)] if against else []
    with workspace.opened(root, name) as space:
        store.recover(root)
        options = options or Options()
        inputs = present_inputs(project, workload)
        outputs = WrittenFiles(root, workload)
        campaign = Campaign(project, workload, space, inputs, options)
        with campaign.watched(outputs.possible):
            found = run_everything(campaign, costs)
            written = outputs.after_run(verify.receipt_status(project, name).receipt)
            files = {path: digest for path, digest in inputs.files.items() if path not in written}
            first = next((case.digest for case in found.results.cases), None)
            warnings = forgotten_inputs(campaign, files, options, first)
        warnings += workload.unset_in_prepare()
        copies = trace.input_entries(root, files)
        if kept := _same_evidence(project, name, found, files):
            return Qualified(kept, False, warnings, [])
        old = stored_side(store.Evidence.of(root, name))
        changed = changed_results(old, Side(found.results, campaign.objects.get)) if old else None
        archive = trace.pack(copies | _trace_entries(campaign, found))
        data = sealed(
            Receipt(
                format=FORMAT,
                workload=name,
                inputs=RecordedInputs(files, workload.parameters, sorted(written)),
                results=found.results,
                measurements=found.measurements,
                captures=found.captures,
                context=found.context,
                trace=TraceFile(digest_bytes(archive), len(archive)),
                digest="",
            )
        )
        receipt = parse_receipt(data)
        store.publish(root, name, data, archive)
    return Qualified(receipt, True, warnings, changed)


def try_case(
    project: Project, name: str, case: plan.Variables, options: Options | None = None
) -> tuple[plan.Variables, dict[str, Any]]:
    """Run one case under every setting, and write no evidence. Returns it with its results."""
    workload = plan.workload_named(project, name)
    listed = plan.combinations(workload.entry.cases)[0]
    known = sorted({*listed, *workload.ranges})
    if unknown := sorted(case.keys() - known):
        has = f"its cases have {', '.join(known)}" if known else "it declares no cases"
        raise UsageError(f"workload {name} has no case variable called {unknown[0]}; {has}")
    with workspace.opened(project.root, name) as space:
        inputs = present_inputs(project, workload)
        campaign = Campaign(project, workload, space, inputs, options or Options())
        with campaign.watched(WrittenFiles(project.root, workload).possible):
            campaign.get_ready()
            ((whole, runs),) = cases.run_cases(campaign, [listed | case])
    return whole, runs[0].results


def run_everything(campaign: Campaign, extra: Sequence[plan.Claim] = ()) -> Findings:
    """`extra` are cost pairs that the workload does not declare; only their times are kept."""
    workload, tools = campaign.workload, campaign.get_ready()
    results, measured, first = [], [], None
    for case, runs in cases.run_cases(campaign, workload.cases, capturing=True):
        first = first or runs[0]
        results.append(CaseResults(case, *campaign.record(runs[0].results)))
        measured += [
            RunMeasurements(run.label, *campaign.record(run.measurements))
            for run in runs
            if run.measurements
        ]
    if first is None and (workload.entry.controls or workload.entry.captures):
        variables, argv = workload.first_run
        first = campaign.perform(campaign.plan("untimed run", variables, argv=argv, capturing=True))
    pictures = first.raw.captures if first else {}
    captures = _checked_captures(campaign, pictures)
    rejected = cases.run_controls(campaign, first) if first else []
    timed, costs = speed.run_claims(campaign, workload.claims), speed.run_claims(campaign, extra)
    return Findings(
        Results(results, timed.arms, rejected),
        Measurements(timed.timings + costs.timings, measured + timed.measured),
        _context(campaign.project.root, tools),
        captures,
        pictures,
    )


def _checked_captures(campaign: Campaign, found: dict[str, bytes]) -> dict[str, Capture]:
    entry = campaign.workload.entry
    if len(found) > MAX_CAPTURES:
        raise WorkloadFailed(f"there are over {MAX_CAPTURES} captures; join frames into one film")
    problems = [
        f"capture {name} is missing; have the harness save it in $STEPSEAL_CAPTURES"
        for name in entry.captures
        if name not in found
    ]
    described = {}
    for name, data in found.items():
        try:
            if not is_safe_to_write(name):
                raise BadCapture("has a name that does not suit every system; rename it")
            campaign.workspace.keep(f"captures/{name}", data)
            described[name] = describe_capture(data, entry.capture_limit)
        except BadCapture as fault:
            problems.append(f"capture {name} {fault}")
    if problems:
        raise WorkloadFailed(*problems)
    return described


def _context(root: Path, tools: dict[str, str]) -> Context:
    host = Host(platform.system(), platform.machine(), _cpu(), os.cpu_count() or 0)
    date = time.strftime("%Y-%m-%d", time.gmtime())
    commit = commit_of(root, "HEAD")
    dirty = any(map(_is_source, uncommitted(root))) if commit else False
    return Context(date, host, tools, commit, dirty or None)


def _is_source(path: str) -> bool:
    parts = path.split("/")
    is_cache = not {CACHE_FOLDER, "__pycache__"}.isdisjoint(parts)
    return not (is_cache or store.is_evidence("/".join(parts[-2:])))


def _cpu() -> str:
    with contextlib.suppress(OSError):
        listing = Path("/proc/cpuinfo").read_text(encoding="utf-8", errors="replace")
        if found := re.search(r"^model name\s*:\s*(.+)", listing, re.MULTILINE):
            return found[1]
    return platform.processor()


def present_inputs(project: Project, workload: plan.Workload) -> Inputs:
    # First, since an import writes settings beside the assets, and those are inputs.
    entry = workload.entry
    command = Command(tuple(entry.run), str(project.root), entry.env, "", entry.timeout)
    with contextlib.suppress(MissingProgram):  # the first run will say so
        import_game(replace(command, godot=godot_words(entry.run, project.engine.command)))
    inputs = workload_inputs(project.root, workload)
    if inputs.unmatched:
        raise StepsealError(
            f"the input {inputs.unmatched[0]} matches no file; correct it in {PIPELINE_FILE}"
        )
    return inputs


def _cost_pairs(workload: plan.Workload, ref: str) -> plan.Claim:
    variables, argv = workload.first_run
    arms = SpeedClaim(baseline=Arm(variables, argv, ref), candidate=Arm(variables, argv))
    return plan.Claim(f"against {ref}", arms)


def _same_evidence(
    project: Project, name: str, new: Findings, files: dict[str, str]
) -> Receipt | None:
    """The stored receipt, if a new one would add only a date: each new trace stays in git."""

    def compared(side: Receipt | Findings) -> list[object]:
        where = side.context.host, side.context.tools
        return [side.results, side.measurements, side.captures, where]

    stored = verify.receipt_status(project, name)
    old = stored.receipt if stored.status in ("current", "rejected") else None
    return old if old and old.inputs.files == files and compared(old) == compared(new) else None


def _trace_entries(campaign: Campaign, found: Findings) -> dict[str, trace.TraceEntry]:
    files = {f"logs/{name}": data for name, data in campaign.logs().items()}
    files |= {f"results/{digest}.json": data for digest, data in campaign.objects.items()}
    files |= {f"captures/{name}": data for name, data in found.capture_bytes.items()}
    return {name: trace.TraceEntry(data) for name, data in files.items()}
