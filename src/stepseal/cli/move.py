"""`stepseal move`."""

import os
from pathlib import Path

import click

from stepseal.build.plan import Plan
from stepseal.cli.output import emit_json, json_option, say
from stepseal.cli.progress import BuildDisplay
from stepseal.errors import StepsealError, UsageError
from stepseal.install.installer import install
from stepseal.pipeline.game.mentions import lines_that_load
from stepseal.policy.load import load_project, select_models
from stepseal.policy.project import Project
from stepseal.starter.move import Move
from stepseal.storage.paths import inside
from stepseal.storage.text import one_line


@click.command()
@click.argument("name", metavar="MODEL")
@click.argument("folder", metavar="FOLDER", type=Path)
@json_option
def command(name: str, folder: Path, as_json: bool) -> None:
    """Move an installed model to another folder of the game. It keeps its reviews and its UID."""
    project = load_project()
    (model,) = select_models(project, [name])
    if (place := inside(project.root, os.path.abspath(folder))) is None:
        raise UsageError(f"{folder} is outside the project; name a folder of the game")
    move = Move(project, model, place)
    try:
        _build_and_install(move.begin(), name)
    except BaseException:
        move.undo()
        raise
    lines = lines_that_load(project, move.old_path) if move.old_path != move.new_path else []
    if as_json:
        emit_json({"model": name, "from": move.old_path, "path": move.new_path, "to_edit": lines})
        return
    say(one_line(f"moved {name}: {move.old_path} -> {move.new_path}"), "green")
    for line in lines:
        say(one_line(f"to edit: {line} loads it by its old path"), "yellow")
    if move.old_path != move.new_path:
        say("next: open Godot's editor, or run `godot --import`; scenes then find it by its UID")


def _build_and_install(project: Project, name: str) -> None:
    from stepseal.graph.executors import project_executor
    from stepseal.graph.models import build

    models = [project.models[name]]
    plan = Plan(project, models)
    plan.decide()
    build(plan, project_executor(project, 1, None), BuildDisplay(1, quiet=True), 1)
    if refusals := install(project, models).verdicts[0].lines():
        raise StepsealError(f"it was put back, since it wouldn't pass there: {refusals[0]}")
