"""stepseal qualify"""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from stepseal.cli.output import cluster_option, emit_json, json_option, note, say
from stepseal.errors import StepsealError, UsageError
from stepseal.policy.load import load_project
from stepseal.policy.project import Project
from stepseal.storage.paths import PIPELINE_FILE
from stepseal.storage.text import one_line

if TYPE_CHECKING:
    from stepseal.receipts.campaign import Options


@click.command("qualify")
@click.argument("names", metavar="[WORKLOAD]...", nargs=-1)
@click.option(
    "--case",
    "variables",
    metavar="NAME=VALUE",
    multiple=True,
    help="Run this one case under every setting, and write no evidence.",
)
@click.option(
    "--against",
    metavar="GIT_REF",
    help="Also record cost pairs against this ref; `main...` is the merge base.",
)
@cluster_option
@json_option
def command(
    names: tuple[str, ...],
    variables: tuple[str, ...],
    against: str | None,
    cluster: str | None,
    as_json: bool,
) -> int:
    """Run workloads and write their receipts and traces. With no name, all of them."""
    from stepseal.process import end_all_on_signals
    from stepseal.receipts import plan

    project = load_project()
    chosen = list(dict.fromkeys(names)) or list(project.workloads)
    if not chosen:
        raise UsageError(f"{PIPELINE_FILE} has no workloads; add one under `workloads`")
    if variables and (against or len(chosen) > 1):
        raise UsageError("--case takes one workload, and no --against")
    if bare := [word for word in variables if "=" not in word]:
        raise UsageError(f"--case {bare[0]} has no value; write it as NAME=VALUE")
    for name in chosen:
        plan.workload_named(project, name)
    end_all_on_signals()
    case = dict(word.split("=", 1) for word in variables)
    entries = []
    with run_options(project, cluster) as options:
        for name in chosen:
            entry, lines = _attempt(project, name, case, against, options)
            entries.append({"workload": name, **entry})
            if not as_json:
                show(lines, entry["passed"])
    if as_json:
        emit_json({"workloads": entries})
    return 0 if all(entry["passed"] for entry in entries) else 1


def show(lines: list[str], passed: bool) -> None:
    for line in map(one_line, lines):
        say(line, None if line.startswith(" ") else "green" if passed else "red")


@contextmanager
def run_options(project: Project, address: str | None) -> Iterator["Options"]:
    from stepseal.graph.cluster import opened
    from stepseal.graph.executors import cell_spread
    from stepseal.receipts.campaign import Options

    with opened(address) as cluster:
        yield Options(progress=_show_progress, spread=cell_spread(project, cluster))


def _show_progress(label: str) -> None:
    if sys.stderr.isatty():
        note(f"  running {one_line(label)}")


def _attempt(
    project: Project, name: str, case: dict[str, str], against: str | None, options: "Options"
) -> tuple[dict[str, Any], list[str]]:
    import msgspec

    from stepseal.receipts import plan
    from stepseal.receipts.qualify import failure_lines, qualify, try_case

    try:
        if case:
            whole, results = try_case(project, name, case, options)
            shown = json.dumps(results, ensure_ascii=False)[:2000]
            lines = [f"PASSED {name}: {plan.case_label(whole)}; no evidence written", f"  {shown}"]
            return {"passed": True, "problems": [], "case": whole, "results": results}, lines
        done = qualify(project, name, options, against=against)
    except UsageError:
        raise
    except StepsealError as error:
        problems, logs = getattr(error, "problems", [str(error)]), getattr(error, "kept_in", None)
        entry = {"passed": False, "problems": problems, "logs": logs, "changed": []}
        return entry, failure_lines(name, problems, logs)
    entry = {"passed": True, "problems": [], "written": done.written, "warnings": done.warnings}
    entry["changed"] = [change._asdict() for change in done.changed or ()]
    return entry | {"speed": msgspec.to_builtins(done.receipt.measurements.speed)}, done.lines()
