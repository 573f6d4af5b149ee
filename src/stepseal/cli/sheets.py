"""`stepseal sheets`."""

from contextlib import closing

import click

from stepseal.build.executor import LocalExecutor
from stepseal.build.pictures import has_picture, pictured_steps, redraw
from stepseal.cli.captures import names_captures, print_captures
from stepseal.cli.output import models_argument
from stepseal.cli.per_model import for_each_model
from stepseal.pipeline.facts import Facts
from stepseal.pipeline.reviews import SHEETS
from stepseal.policy.load import load_project, select_models


@click.command()
@models_argument
def command(names: tuple[str, ...]) -> int:
    """Print where a model's pictures or a workload's captures are, making any that were deleted."""
    project = load_project()
    if names_captures(project, names):
        print_captures(project, names)
        return 0
    with closing(LocalExecutor(project, 1)) as executor:

        def act(facts: Facts) -> str:
            steps = pictured_steps(facts)
            for step in steps:
                if not has_picture(facts, step):
                    redraw(facts, step, executor)
            return " ".join(step.picture_path(facts.record) for step in steps)

        return for_each_model(project, select_models(project, names), SHEETS, act, as_json=False)
