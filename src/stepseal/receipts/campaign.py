"""All the runs of one workload, in order, under the guard and on inputs that hold still."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from stepseal.errors import StepsealError
from stepseal.policy.project import Project
from stepseal.receipts import context, controls, determinism, inputs, sites, speed
from stepseal.receipts.bench import (
    Bench,
    InputsMoved,
    Passed,
    Progress,
    Spread,
    WorkloadFailed,
)
from stepseal.receipts.captures import DEFAULT_LIMIT, BadCapture, describe_capture
from stepseal.receipts.cell import MAX_CAPTURES, Executor, run_cell
from stepseal.receipts.plan import Claim, Workload
from stepseal.receipts.scrub import Scrubber
from stepseal.receipts.workspace import Workspace
from stepseal.tiers.watches import start_watches, touched_user_folders


@dataclass(frozen=True)
class Options:
    """How to run, as opposed to what."""

    execute: Executor = run_cell
    progress: Progress = lambda label: None
    guarded: bool = True  # a tier watches the user's folders itself
    spread: Spread | None = None


@dataclass
class Findings:
    results: dict[str, Any]
    measurements: dict[str, Any]
    tools: dict[str, str]
    captures: dict[str, dict[str, Any]] = field(default_factory=dict)
    capture_bytes: dict[str, bytes] = field(default_factory=dict)


@contextmanager
def bench_for(
    project: Project,
    workload: Workload,
    workspace: Workspace,
    files: dict[str, str],
    options: Options,
    root: Path | None = None,
) -> Iterator[Bench]:
    """`files` are the inputs' digests now, under `root`. A failure inside is kept apart."""
    root = root or project.root
    places = {project.root: "<project>", workspace.folder: "<workspace>", root: "<project>"}
    site = sites.own_site(workspace, project.root, root, files)
    scrubber = Scrubber(places)
    bench = Bench(
        workload,
        workspace,
        site,
        files,
        scrubber,
        options.execute,
        options.progress,
        options.spread,
    )
    watches = start_watches(project, workspace.folder, []) if options.guarded else []
    failure = None
    try:
        yield bench
    except WorkloadFailed as error:
        failure = error
    # Moved inputs explain any other failure, so they come first.
    if moved := _moved_inputs(root, workload, files):
        failure = InputsMoved(*moved)
    if touched := touched_user_folders(watches):
        failure = WorkloadFailed(*touched, *(failure.problems if failure else ()))
    if failure:
        failure.kept_in = workspace.set_apart("failed", failure.problems)
        raise failure


def make_ready(bench: Bench) -> dict[str, str]:
    """Check the tools' pins and run `prepare`. Returns the tools' versions."""
    tools = context.tool_versions(bench)
    sites.prepare(bench, bench.site)
    if bench.spread and (bench.workload.cases or "draw" in bench.workload.parameters):
        bench.elsewhere = bench.spread(bench, tools)
    return tools


def run_everything(bench: Bench, project_root: Path, extra: Sequence[Claim] = ()) -> Findings:
    """`extra` are cost pairs that the workload does not declare; only their times are kept."""
    workload, tools = bench.workload, make_ready(bench)
    cases, measured, first = [], [], None
    for case, runs in determinism.run_cases(bench, workload.cases, capturing=True):
        first = first or runs[0]
        cases.append({"case": case, **bench.record(runs[0].results)})
        measured += [
            {"run": run.label, **bench.record(run.measurements)} for run in runs if run.measurements
        ]
    if first is None and (workload.controls or workload.parameters.get("captures")):
        variables, argv = workload.first_run
        first = bench.perform(bench.plan("untimed run", variables, argv=argv, capturing=True))
    captures = _checked_captures(bench, first) if first else {}
    rejected = controls.run_controls(bench, first) if first else []
    timed = speed.run_claims(bench, project_root, workload.claims)
    costs = speed.run_claims(bench, project_root, list(extra))
    return Findings(
        results={"cases": cases, "arms": timed.arms, "controls": rejected},
        measurements={"speed": timed.timings + costs.timings, "runs": measured + timed.measured},
        tools=tools,
        captures=captures,
        capture_bytes=first.result.captures if first else {},
    )


def _checked_captures(bench: Bench, run: Passed) -> dict[str, dict[str, Any]]:
    entry, found = bench.workload.parameters, run.result.captures
    if len(found) > MAX_CAPTURES:
        raise WorkloadFailed(f"there are over {MAX_CAPTURES} captures; join frames into one film")
    problems = [
        f"capture {name} is missing; have the harness save it in $STEPSEAL_CAPTURES"
        for name in entry.get("captures", ())
        if name not in found
    ]
    described = {}
    for name, data in found.items():
        try:
            if not inputs.stays_inside(name):
                raise BadCapture("has a name that does not suit every system; rename it")
            bench.workspace.keep(f"captures/{name}", data)
            described[name] = describe_capture(data, entry.get("capture_limit", DEFAULT_LIMIT))
        except BadCapture as fault:
            problems.append(f"capture {name} {fault}")
    if problems:
        raise WorkloadFailed(*problems)
    return described


def _moved_inputs(root: Path, workload: Workload, before: dict[str, str]) -> list[str]:
    try:
        changes = inputs.changes(before, inputs.input_digests(root, workload)[0])
    except StepsealError as error:
        return [str(error)]
    fix = "run it again, and keep what the harness writes out of `inputs`"
    return [f"{change} during the run; {fix}" for change in changes[:10]]
