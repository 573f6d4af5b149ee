"""`stepseal read`, `compare`, `reject` and `approve`."""

from pathlib import Path
from typing import Any

import click

from stepseal.build.reviews import Review, review
from stepseal.cli.per_model import chosen, named_models, vouch
from stepseal.gate.facts import Facts
from stepseal.policy.load import load_project

_by = click.option("--by", required=True, metavar="WHO", help="Who looked.")
_agent = click.option("--agent", is_flag=True, help="WHO is an agent, not a person.")
key_option = click.option(
    "--key",
    type=click.Path(path_type=Path),
    envvar="STEPSEAL_KEY",
    help="An SSH key to sign with; $STEPSEAL_KEY by default.",
)
_note = click.option("--note", default="", metavar="TEXT", help="What was seen.")


@click.command()
@named_models
@_by
@key_option
@_agent
@_note
def read(names: tuple[str, ...], every: bool, as_json: bool, **word: Any) -> int:
    """Step 13: say that you have looked at the sheets."""
    return _record(names, every, as_json, 13, Review(**word), "read")


@click.command()
@named_models
@_by
@key_option
@_agent
@_note
def compare(names: tuple[str, ...], every: bool, as_json: bool, **word: Any) -> int:
    """Step 14: say that you have compared it with what it replaces."""
    return _record(names, every, as_json, 14, Review(**word), "compared")


@click.command()
@named_models
@_by
@key_option
@_agent
@click.option("--note", required=True, metavar="TEXT", help="What is wrong.")
@click.option("--step", type=click.Choice(["13", "14"]), default="13", help="13 unless given.")
def reject(names: tuple[str, ...], every: bool, as_json: bool, step: str, **word: Any) -> int:
    """Fail step 13 or 14 until it is read again."""
    return _record(names, every, as_json, int(step), Review(rejected=True, **word), "rejected")


@click.command()
@named_models
@_by
@key_option
@click.option("--words", "note", required=True, metavar="TEXT", help="The owner's own words.")
@click.option("--agent", is_flag=True, hidden=True)
def approve(names: tuple[str, ...], every: bool, as_json: bool, **word: Any) -> int:
    """Step 19: the owner's approval. Never an agent's."""
    return _record(names, every, as_json, 19, Review(**word), "approved")


def _record(
    names: tuple[str, ...], every: bool, as_json: bool, step: int, word: Review, done: str
) -> int:
    def act(facts: Facts) -> str:
        review(facts, step, word)
        standing = "an agent, " * word.agent + ("signed" if word.key else "unsigned")
        return f"{done} by {word.by} ({standing})"

    project = load_project()
    return vouch(project, chosen(project, names, every), step, act, as_json)
