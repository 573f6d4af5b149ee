"""stepseal reproduce"""

import os
from pathlib import Path

import click

from stepseal.cli.output import cluster_option, emit_json, json_option
from stepseal.cli.qualify import run_options, show
from stepseal.policy.load import load_project
from stepseal.policy.project import Project
from stepseal.storage.paths import PIPELINE_FILE


@click.command("reproduce")
@click.argument("receipt")
@click.option(
    "--from-trace",
    is_flag=True,
    help="Run the command and inputs that the evidence holds, not today's.",
)
@cluster_option
@json_option
def command(receipt: str, from_trace: bool, cluster: str | None, as_json: bool) -> int:
    """Run a receipt's workload again and compare. RECEIPT is a path or a workload's name."""
    import msgspec

    from stepseal.process import end_all_on_signals
    from stepseal.receipts import reproduce

    project = _project_of(Path(receipt), from_trace)
    end_all_on_signals()
    evidence = reproduce.find_evidence(project, receipt)
    with run_options(project, cluster) as options:
        found = reproduce.reproduce(project, evidence, options, from_trace=from_trace)
    passed = found.outcome == reproduce.REPRODUCED
    if as_json:
        facts = msgspec.to_builtins(found)
        emit_json({"cure" if k == "fix" else k: fact for k, fact in facts.items() if k != "drawn"})
    else:
        show(found.lines(), passed)
    return 0 if passed else 1


def _project_of(receipt: Path, from_trace: bool) -> Project:
    """The project whose evidence it is, or else the one that we are in."""
    from stepseal.receipts.store import FOLDER

    folder, here = Path(os.path.abspath(receipt)).parent, Path.cwd()
    is_evidence = os.path.isfile(receipt) and folder.name == FOLDER
    if is_evidence and (folder.parent / PIPELINE_FILE).is_file():
        return load_project(folder.parent)
    in_project = any((each / PIPELINE_FILE).exists() for each in (here, *here.parents))
    # A receipt and its trace are enough to run from, wherever they were copied.
    return Project(here, {}) if from_trace and not in_project else load_project()
