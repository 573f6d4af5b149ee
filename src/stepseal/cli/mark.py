"""`stepseal mark test`, `film` and `credits`."""

from contextlib import closing
from functools import cache, partial
from pathlib import Path

import click

from stepseal.build.executor import LocalExecutor
from stepseal.build.marks import mark_credits, mark_film, mark_test, turntables_in_one_batch
from stepseal.cli.per_model import chosen, for_each_model, named_models
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.pipeline.marks import CREDITS, FILM, TEST
from stepseal.policy.load import load_project


@click.group()
def command() -> None:
    """Steps 16 to 18: a test, a film and the credits."""


@command.command()
@named_models
@click.option("--check", required=True, metavar="NAME", help="A check of a tier.")
def test(names: tuple[str, ...], every: bool, as_json: bool, check: str) -> int:
    """Step 16: name a check that passed with these bytes among its inputs."""
    from stepseal.tiers.passes import last_pass
    from stepseal.tiers.plan import all_checks, find_check
    from stepseal.tiers.recorder import basis_today

    project = load_project()
    models = chosen(project, names, every)
    basis = cache(partial(basis_today, project, check))
    full_name = cache(lambda: find_check(all_checks(project), check).name)  # as records have it
    passed_on = cache(partial(last_pass, project, check))

    def act(facts: Facts) -> str:
        return mark_test(facts, full_name(), passed_on(), basis())

    return for_each_model(project, models, TEST, act, as_json)


@command.command()
@named_models
@click.option(
    "--file", type=click.Path(path_type=Path), help="Your film; else a turntable is made."
)
def film(names: tuple[str, ...], every: bool, as_json: bool, file: Path | None) -> int:
    """Step 17: a film of these bytes."""
    project = load_project()
    models = chosen(project, names, every)
    with closing(LocalExecutor(project, 1)) as executor:
        filmed = [] if file else [Facts(Snapshot(project), model) for model in models]
        drawn = turntables_in_one_batch(filmed, executor)

        def act(facts: Facts) -> str:
            return mark_film(facts, file, executor, drawn.get(facts.model.name))

        return for_each_model(project, models, FILM, act, as_json)


@command.command()
@named_models
@click.option("--write", is_flag=True, help="Add the entry to the credits file first.")
def credits(names: tuple[str, ...], every: bool, as_json: bool, write: bool) -> int:
    """Step 18: the credits file names the author and the licence."""
    project = load_project()
    models = chosen(project, names, every)
    return for_each_model(
        project, models, CREDITS, lambda facts: mark_credits(facts, write), as_json
    )
