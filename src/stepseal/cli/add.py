"""`stepseal add`."""

from pathlib import Path

import click

from stepseal.cli.output import emit_json, json_option, say
from stepseal.cli.paths import expand_stars
from stepseal.errors import UsageError
from stepseal.policy.load import load_project
from stepseal.starter.add import Credit, add_models
from stepseal.storage.paths import PIPELINE_FILE
from stepseal.storage.text import one_line
from stepseal.wording import counted


@click.command()
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=Path, callback=expand_stars
)
@click.option("--author", required=True, metavar="WHO", help="Who made the models.")
@click.option("--licence", "--license", required=True, metavar="L", help="Such as CC0-1.0.")
@click.option("--class", "model_class", metavar="C", help="By default, a class that fits each.")
@click.option("--brief", metavar="TEXT", help="What they are for. By default, their names.")
@json_option
def command(
    paths: tuple[Path, ...],
    author: str,
    licence: str,
    model_class: str | None,
    brief: str | None,
    as_json: bool,
) -> None:
    """List model files, or every model under a folder, in pipeline.yaml."""
    for flag, value in (("--author", author), ("--licence", licence)):
        if not value.strip():
            raise UsageError(f"{flag} is empty; fill it in")
    added = add_models(load_project(), list(paths), Credit(author, licence, model_class, brief))
    models = [added.project.models[name] for name in added.models]
    if as_json:
        rows = [{"model": m.name, "source": m.source, "class": m.model_class.name} for m in models]
        emit_json({"models": rows, "classes": added.classes, "notes": added.notes})
        return
    for name in added.classes:
        made = added.project.classes[name]
        say(one_line(f"new class {name}: target {made.target}, cap {made.cap} triangles"))
    for model in models:
        say(one_line(f"added {model.name} ({model.model_class.name}): {model.source}"), "green")
    for note in added.notes:
        say(one_line(f"note: {note}"), "yellow")
    then = "; next: run `stepseal build`" if models else ""
    say(f"{counted(len(models), 'model')} added to {PIPELINE_FILE}{then}", "bold")
