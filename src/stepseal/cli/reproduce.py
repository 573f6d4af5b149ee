"""stepseal reproduce"""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from stepseal.cli.output import cluster_option, emit_json, json_option
from stepseal.cli.qualify import run_options, show
from stepseal.errors import StepsealError, UsageError
from stepseal.policy.load import load_project
from stepseal.policy.project import Project
from stepseal.storage.paths import PIPELINE_FILE

if TYPE_CHECKING:
    from stepseal.receipts.reproduce import Reproduction


@click.command("reproduce")
@click.argument("receipt")
@click.option(
    "--from-trace",
    is_flag=True,
    help="Run the command and inputs that the evidence holds, not today's.",
)
@click.option(
    "--current",
    is_flag=True,
    help="Run today's inputs against the recorded results. For `git bisect run`: "
    "exit 0 if equal, 1 if different, 125 if it can't tell.",
)
@cluster_option
@json_option
def command(
    receipt: str, from_trace: bool, current: bool, cluster: str | None, as_json: bool
) -> int:
    """Run a receipt's workload again and compare. RECEIPT is a path or a workload's name."""
    from stepseal.process import end_all_on_signals
    from stepseal.receipts import reproduce

    if current and (from_trace or cluster):
        raise UsageError("--current runs today's inputs here; leave out --from-trace and --cluster")
    end_all_on_signals()
    if current:
        return _reproduce_current(receipt, as_json)
    project = _project_of(Path(receipt), from_trace)
    evidence = reproduce.find_evidence(project, receipt)
    with run_options(project, cluster) as options:
        found = reproduce.reproduce(project, evidence, options, from_trace=from_trace)
    passed = found.outcome == reproduce.REPRODUCED
    _print(found, passed, as_json)
    return 0 if passed else 1


def _reproduce_current(receipt: str, as_json: bool) -> int:
    """Exit 1 or 2 would make git blame a commit, so every fault is "can't tell"."""
    from stepseal.receipts.bisect import EXIT_CODES, reproduce_current
    from stepseal.receipts.reproduce import NOT_COMPARABLE, Reproduction, find_evidence

    try:
        project = load_project()  # the one that git moves, wherever the receipt is kept
        with run_options(project, None) as options:
            found = reproduce_current(project, find_evidence(project, receipt), options)
    except (StepsealError, OSError) as error:
        found = Reproduction(receipt, NOT_COMPARABLE, [str(error)])
    _print(found, EXIT_CODES[found.outcome] == 0, as_json)
    return EXIT_CODES[found.outcome]


def _print(found: "Reproduction", passed: bool, as_json: bool) -> None:
    import msgspec

    if as_json:
        facts = msgspec.to_builtins(found)
        emit_json({"cure" if k == "fix" else k: fact for k, fact in facts.items() if k != "drawn"})
    else:
        show(found.lines(), passed)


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
