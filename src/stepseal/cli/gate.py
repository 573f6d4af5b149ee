"""`stepseal gate`."""

import click

from stepseal.cli.output import emit_json, json_option, models_argument, say
from stepseal.gate.verdict import Verdict, judge_all
from stepseal.pipeline import LEVELS
from stepseal.policy.load import load_project, select_models
from stepseal.wording import counted


@click.command()
@models_argument
@click.option(
    "--level",
    type=click.Choice(list(LEVELS)),
    default="install",
    help="install needs steps 1 to 15, game 1 to 18, and approved all 19.",
)
@json_option
def command(names: tuple[str, ...], level: str, as_json: bool) -> int:
    """Judge models from their files. Changes nothing."""
    project = load_project()
    verdicts = judge_all(project, select_models(project, names), level)
    if as_json:
        emit_json({"level": level, "models": [verdict.as_json() for verdict in verdicts]})
    else:
        print_verdicts(verdicts, "passed")
    return 0 if all(verdict.passed for verdict in verdicts) else 1


def print_verdicts(verdicts: list[Verdict], success: str) -> None:
    for verdict in verdicts:
        for line in verdict.lines():
            say(line, "red")
    note_unsealed_settings(sum(verdict.lacks_settings for verdict in verdicts))
    refused = sum(not verdict.passed for verdict in verdicts)
    tally = f"{len(verdicts) - refused} {success}, {refused} refused"
    say(f"{counted(len(verdicts), 'model')}: {tally}", "bold red" if refused else "bold green")


def note_unsealed_settings(models: int) -> None:
    """For records from before step 15 sealed them."""
    if models:
        what = f"the import settings of {counted(models, 'model')}, which are not checked yet"
        say(f"note: `stepseal build` will seal {what}; then install again", "yellow")
