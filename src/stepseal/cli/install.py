"""`stepseal install`."""

import click

from stepseal.cli.advice import note_outcomes
from stepseal.cli.gate import print_verdicts
from stepseal.cli.output import emit_json, json_option, models_argument, say
from stepseal.errors import why_no_current_folder
from stepseal.gate.advice import INSTALL
from stepseal.install.installer import InstallSummary, install
from stepseal.pipeline.compare import COMPARE
from stepseal.policy.load import load_project, select_models


@click.command()
@models_argument
@json_option
def command(names: tuple[str, ...], as_json: bool) -> int:
    """Gate models, and install those that pass. Builds nothing."""
    project = load_project()
    summary = install(project, select_models(project, names))
    note_outcomes(project, INSTALL, {each.model: each.first_reason for each in summary.verdicts})
    if reason := why_no_current_folder():
        summary.notes.append(reason)
    if as_json:
        models = [
            verdict.as_json() | {"path": summary.places.get(verdict.model)}
            for verdict in summary.verdicts
        ]
        emit_json({"models": models, "notes": summary.notes, "warnings": summary.warnings})
    else:
        print_install_summary(summary)
    return 0 if all(verdict.passed for verdict in summary.verdicts) else 1


def print_install_summary(summary: InstallSummary) -> None:
    for name in sorted(summary.changed):
        say(f"installed {name}: {summary.places[name]}", "green")
    for name, warning in summary.warnings.items():
        say(f"warning {name}: {COMPARE.label}: {warning}", "yellow")
    for note in summary.notes:
        say(f"note: {note}", "yellow")
    print_verdicts(summary.verdicts, "in the game")
