"""`stepseal sheets`."""

from contextlib import closing

import click

from stepseal.build.executor import LocalExecutor
from stepseal.build.pictures import has_picture, pictured_steps, redraw, redraw_in_one_batch
from stepseal.cli.captures import names_captures, print_captures
from stepseal.cli.contact import contact_sheets
from stepseal.cli.output import json_option, models_argument
from stepseal.cli.per_model import for_each_model
from stepseal.errors import UsageError
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.pipeline.reviews import SHEETS
from stepseal.policy.load import load_project, select_models


@click.command()
@models_argument
@click.option(
    "--contact",
    is_flag=True,
    help="Draw those named, or all that wait for a reader, on one picture against the game's.",
)
@json_option
def command(names: tuple[str, ...], contact: bool, as_json: bool) -> int:
    """Print where a model's pictures or a workload's captures are, making any that were deleted."""
    project = load_project()
    if contact:
        return contact_sheets(project, select_models(project, names), bool(names), as_json)
    if as_json:
        raise UsageError("--json goes with --contact; `status --json` has each model's pictures")
    if names_captures(project, names):
        print_captures(project, names)
        return 0
    with closing(LocalExecutor(project, 1)) as executor:
        if SHEETS.is_batched(project):
            every = [Facts(Snapshot(project), model) for model in select_models(project, names)]
            redraw_in_one_batch(every, SHEETS, executor)

        def act(facts: Facts) -> str:
            steps = pictured_steps(facts)
            for step in steps:
                if not has_picture(facts, step):
                    redraw(facts, step, executor)
            return " ".join(step.picture_path(facts.record) for step in steps)

        return for_each_model(project, select_models(project, names), SHEETS, act, as_json=False)
