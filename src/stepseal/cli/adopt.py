"""`stepseal adopt`."""

import click

from stepseal.cli.output import counted, emit_json, json_option, say
from stepseal.install.adopt import adopt
from stepseal.project.load import load_project
from stepseal.project.policy import LEGACY_FILE
from stepseal.storage.text import one_line


@click.command()
@click.option("--add", is_flag=True, help="Add to a list that exists. That is a loosening.")
@json_option
def command(add: bool, as_json: bool) -> None:
    """List the models already in the game as legacy. After that, the list only shrinks."""
    adoption = adopt(load_project(), add)
    if as_json:
        emit_json(adoption._asdict())
        return
    for path in adoption.removed:
        say(one_line(f"off the list: {path}"))
    for path, why in adoption.left_out.items():
        say(one_line(f"not listed: {path}: {why}"), "yellow")
    change = f"{len(adoption.added)} added, {len(adoption.removed)} removed"
    say(f"{LEGACY_FILE}: {counted(adoption.total, 'legacy model')} ({change})", "bold")
    if adoption.added:
        say(f"next: commit {LEGACY_FILE}, and put `stepseal audit` in CI")
