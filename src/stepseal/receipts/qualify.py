"""Runs a workload and, if all of it passes, replaces its receipt and trace."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stepseal.errors import StepsealError, UsageError
from stepseal.policy.project import Project
from stepseal.receipts import (
    campaign,
    context,
    determinism,
    inputs,
    plan,
    snapshot,
    store,
    trace,
    verify,
    workspace,
)
from stepseal.receipts.bench import Bench
from stepseal.receipts.campaign import Findings, Options
from stepseal.receipts.receipt import FORMAT, Receipt, parse_receipt, sealed
from stepseal.storage.digests import digest_bytes
from stepseal.storage.paths import PIPELINE_FILE, as_posix

_SOURCE_ENDINGS = (".py", ".gd", ".sh", ".js", ".mjs", ".lua", ".c", ".cpp", ".cs", ".rs", ".ps1")


@dataclass(frozen=True)
class Qualified:
    receipt: Receipt
    written: bool  # false when the evidence already said the same
    warnings: list[str]


def qualify(
    project: Project, name: str, options: Options | None = None, *, against: str | None = None
) -> Qualified:
    """Raises WorkloadFailed, leaving the last good receipt. `against` adds cost pairs."""
    workload, root = plan.workload_named(project, name), project.root
    costs = [_cost_pairs(workload, against)] if against else []
    with workspace.opened(root, name) as space:
        store.recover(root)
        files = _present_inputs(root, workload)
        copies = snapshot.take(root, files)
        with campaign.bench_for(project, workload, space, files, options or Options()) as bench:
            findings = campaign.run_everything(bench, root, costs)
        body = _body(project, workload, files, findings)
        warnings = _undeclared_sources(root, workload, files)
        if kept := _same_evidence(project, body):
            return Qualified(kept, False, warnings)
        archive = trace.pack(copies | _trace_entries(bench, findings))
        data = sealed(body | {"trace": {"digest": digest_bytes(archive), "bytes": len(archive)}})
        receipt = parse_receipt(data)
        store.publish(root, name, data, archive)
    return Qualified(receipt, True, warnings)


def try_case(
    project: Project, name: str, case: plan.Variables, options: Options | None = None
) -> tuple[plan.Variables, dict[str, Any]]:
    """Run one case under every setting, and write no evidence. Returns it with its results."""
    workload = plan.workload_named(project, name)
    listed = plan.combinations(workload.parameters.get("cases", {}))[0]
    known = sorted({*listed, *workload.parameters.get("draw", {}).get("ranges", {})})
    if unknown := sorted(case.keys() - known):
        has = f"its cases have {', '.join(known)}" if known else "it declares no cases"
        raise UsageError(f"workload {name} has no case variable called {unknown[0]}; {has}")
    with workspace.opened(project.root, name) as space:
        files = _present_inputs(project.root, workload)
        with campaign.bench_for(project, workload, space, files, options or Options()) as bench:
            campaign.make_ready(bench)
            ((whole, runs),) = determinism.run_cases(bench, [listed | case])
    return whole, runs[0].results


def _present_inputs(root: Path, workload: plan.Workload) -> dict[str, str]:
    files, unmatched = inputs.input_digests(root, workload)
    if unmatched:
        raise StepsealError(
            f"the input {unmatched[0]} matches no file; correct it in {PIPELINE_FILE}"
        )
    return files


def _cost_pairs(workload: plan.Workload, ref: str) -> plan.Claim:
    variables, argv = workload.first_run
    arm = {"env": variables} | ({"run": argv} if argv else {})
    return plan.Claim(f"against {ref}", {"baseline": arm | {"ref": ref}, "candidate": arm})


def _body(
    project: Project, workload: plan.Workload, files: dict[str, str], findings: Findings
) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "workload": workload.name,
        "inputs": {"files": files, "parameters": verify.parameters(workload)},
        "results": findings.results,
        "measurements": findings.measurements,
        "captures": findings.captures,
        "context": context.today(project.root, findings.tools),
    }


def _same_evidence(project: Project, body: dict[str, Any]) -> Receipt | None:
    """The stored receipt, if a new one would add only a date: each new trace stays in git."""
    standing = verify.standing(project, body["workload"])
    if standing.status != "current" or not (old := standing.receipt):
        return None
    same = all(old[part] == body[part] for part in ("results", "measurements", "captures"))
    alike = all(old["context"][part] == body["context"][part] for part in ("host", "tools"))
    return old if same and alike else None


def _trace_entries(bench: Bench, findings: Findings) -> dict[str, trace.Entry]:
    files = {f"logs/{name}": data for name, data in bench.logs().items()}
    files |= {f"results/{digest}.json": data for digest, data in bench.objects.items()}
    files |= {f"captures/{name}": data for name, data in findings.capture_bytes.items()}
    return {name: trace.Entry(data) for name, data in files.items()}


def _undeclared_sources(root: Path, workload: plan.Workload, files: dict[str, str]) -> list[str]:
    words = [*workload.parameters["run"], *workload.parameters.get("prepare", ())]
    sources = (as_posix(word) for word in words if word.endswith(_SOURCE_ENDINGS))
    return [
        f"{path} is in the command but not among the `inputs`, so an edit to it would go unseen"
        for path in sources
        if path not in files and inputs.stays_inside(path) and os.path.isfile(root / path)
    ]
