"""What `read`, `compare`, `reject`, `mark` and `approve` share: named models, one line each."""

from collections.abc import Callable, Mapping
from typing import Any

import click

from stepseal.cli.advice import note_outcomes
from stepseal.cli.output import emit_json, json_option, say
from stepseal.errors import StepsealError, UsageError
from stepseal.gate.verdict import Refusal, Verdict
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.pipeline.step import DoneBy, Step
from stepseal.policy.load import select_models
from stepseal.policy.project import Model, Project


def named_models(function: Callable[..., int]) -> Any:
    for decorate in (
        json_option,
        click.option("--all", "every", is_flag=True, help="Every model."),
        click.argument("names", metavar="MODEL...", nargs=-1),
    ):
        function = decorate(function)
    return function


def chosen(project: Project, names: tuple[str, ...], every: bool) -> list[Model]:
    if bool(names) == every:
        raise UsageError("name the models, or pass --all, but not both")
    return select_models(project, names)


def for_each_model(
    project: Project,
    models: list[Model],
    step: Step,
    act: Callable[[Facts], str],
    as_json: bool,
    notes: Mapping[str, list[str]] | None = None,
) -> int:
    """`act` records the step and says what it did. It may fill `notes`, by model, for the JSON."""
    snapshot, verdicts = Snapshot(project), []
    for model in models:
        verdict = Verdict(model.name, [])
        try:
            lines = [f"{model.name}: {act(Facts(snapshot, model))}"]
        except UsageError:
            raise
        except StepsealError as error:
            verdict.refusals.append(Refusal(step.number, str(error)))
            lines = verdict.lines()
        if not as_json:
            say(lines[0], "green" if verdict.passed else "red")
        verdicts.append(verdict)
    if step.done_by is DoneBy.MARK:
        note_outcomes(project, step.next_command, {v.model: v.first_reason for v in verdicts})
    if as_json:
        rows = [verdict.as_json() for verdict in verdicts]
        for row in rows if notes is not None else ():
            row["notes"] = (notes or {}).get(str(row["model"]), [])
        emit_json({"models": rows})
    return 0 if all(verdict.passed for verdict in verdicts) else 1
