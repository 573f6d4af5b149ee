"""`stepseal sheets`."""

from contextlib import closing

import click

from stepseal.cli.output import models_argument
from stepseal.cli.vouching import vouch
from stepseal.gate.facts import Facts
from stepseal.project.load import load_project, select_models
from stepseal.records.pictures import picture_path
from stepseal.steps.local import LocalExecutor
from stepseal.steps.pictures import has_picture, pictured_steps, redraw


@click.command()
@models_argument
def command(names: tuple[str, ...]) -> int:
    """Print where each built model's pictures are, drawing any that were deleted."""
    project = load_project()
    with closing(LocalExecutor(project, 1)) as executor:

        def act(facts: Facts) -> str:
            steps = pictured_steps(facts)
            for number in steps:
                if not has_picture(facts, number):
                    redraw(facts, number, executor)
            return " ".join(picture_path(facts.record, number) for number in steps)

        return vouch(project, select_models(project, names), 13, act, as_json=False)
