"""`stepseal sheets`."""

from contextlib import closing

import click

from stepseal.build.local import LocalExecutor
from stepseal.build.pictures import has_picture, pictured_steps, redraw
from stepseal.cli.output import models_argument
from stepseal.cli.per_model import vouch
from stepseal.gate.facts import Facts
from stepseal.policy.load import load_project, select_models
from stepseal.records.pictures import picture_path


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
