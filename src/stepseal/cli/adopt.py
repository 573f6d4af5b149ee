"""`stepseal adopt`."""

import click

from stepseal.audit.adopt import adopt
from stepseal.cli.output import emit_json, json_option, say
from stepseal.policy.load import load_project
from stepseal.storage.paths import LEGACY_FILE
from stepseal.storage.text import one_line
from stepseal.wording import counted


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
    if adoption.baked:
        say(f"the baked meshes of {counted(len(adoption.baked), 'file')} are listed as legacy")
    change = f"{len(adoption.added)} added, {len(adoption.removed)} removed"
    say(f"{LEGACY_FILE}: {counted(adoption.total, 'legacy model')} ({change})", "bold")
    if adoption.added:
        say(f"next: commit {LEGACY_FILE}, and put `stepseal audit` in CI")
