"""`stepseal read`, `compare`, `reject` and `approve`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from stepseal.build.reviews import Review, review
from stepseal.cli.captures import names_captures, review_captures
from stepseal.cli.per_model import chosen, for_each_model, named_models
from stepseal.gate.history import describe_rejection
from stepseal.pipeline import STEPS
from stepseal.pipeline.compare import COMPARE
from stepseal.pipeline.facts import Facts
from stepseal.pipeline.reviews import APPROVE, SHEETS
from stepseal.pipeline.step import Step
from stepseal.policy.load import load_project
from stepseal.records.history import saw_these_bytes
from stepseal.storage.text import one_line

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
def read(names: tuple[str, ...], every: bool, as_json: bool, **given: Any) -> int:
    """Step 13: say that you have looked at the sheets, or at a workload's captures."""
    return _record(names, every, as_json, SHEETS, Review(**given))


@click.command()
@named_models
@_by
@key_option
@_agent
@_note
@click.option("--accept-losses", is_flag=True, help="Accept what the new version loses.")
def compare(names: tuple[str, ...], every: bool, as_json: bool, **given: Any) -> int:
    """Step 14: say that you have compared it with its old version, or what it replaces."""
    return _record(names, every, as_json, COMPARE, Review(**given))


@click.command()
@named_models
@_by
@key_option
@_agent
@click.option("--note", required=True, metavar="TEXT", help="What is wrong.")
@click.option("--step", type=click.Choice(["13", "14"]), default="13", help="13 unless given.")
def reject(names: tuple[str, ...], every: bool, as_json: bool, step: str, **given: Any) -> int:
    """Fail step 13 or 14 until the model is fixed, or a reader names it and passes it."""
    return _record(names, every, as_json, STEPS[int(step)], Review(rejected=True, **given))


@click.command()
@named_models
@_by
@key_option
@click.option("--words", "note", required=True, metavar="TEXT", help="The owner's own words.")
@click.option("--agent", is_flag=True, hidden=True)
def approve(names: tuple[str, ...], every: bool, as_json: bool, **given: Any) -> int:
    """Step 19: the owner's approval. Never an agent's."""
    return _record(names, every, as_json, APPROVE, Review(**given))


def _record(names: tuple[str, ...], every: bool, as_json: bool, step: Step, given: Review) -> int:
    notes: dict[str, list[str]] = {}

    def act(facts: Facts) -> str:
        answered = review(facts, step, replace(given, named=not every))
        done = "rejected" if given.rejected else step.past_tense
        agent = facts.record.steps[step.number]["agent"]
        standing = "an agent, " * agent + ("signed" if given.key else "unsigned")
        lines = [f"{done} by {given.by} ({standing})"]
        for rejection in answered:
            same = saw_these_bytes(rejection, facts.record)
            lead = "this lifts the rejection: it was" if same else "an earlier version was"
            lines.append(f"  {lead} {describe_rejection(rejection)}")
        notes[facts.model.name] = list(map(describe_rejection, answered))
        return "\n".join(map(one_line, lines))

    project = load_project()
    if step is SHEETS and not every and names_captures(project, names):
        return review_captures(project, names, given, as_json)
    return for_each_model(project, chosen(project, names, every), step, act, as_json, notes)
