"""`stepseal release PRESET`."""

from pathlib import Path

import click

from stepseal import process
from stepseal.cli.output import emit_json, json_option, note, say
from stepseal.pipeline import LEVELS
from stepseal.policy.load import load_project


@click.command("release")
@click.argument("preset")
@click.option(
    "--to",
    type=click.Path(path_type=Path),
    help="The game's file, or a .pck for only a pack; the preset's export path if unset.",
)
@click.option("--level", type=click.Choice(list(LEVELS)), default="install", help="As for `gate`.")
@click.option("--debug", is_flag=True, help="Use the debug template. It has a record of its own.")
@click.option(
    "--key",
    type=click.Path(path_type=Path),
    envvar="STEPSEAL_KEY",
    help="Sign the record; $STEPSEAL_KEY by default.",
)
@click.option("--by", metavar="WHO", help="Who signs; the key's name in allowed_signers if unset.")
@json_option
def command(
    preset: str,
    to: Path | None,
    level: str,
    debug: bool,
    key: Path | None,
    by: str | None,
    as_json: bool,
) -> int:
    """Export the game with Godot 4, prove what the export holds, and record it."""
    from stepseal.release.run import Request, release
    from stepseal.release.summary import summary_lines

    process.end_all_on_signals()
    outcome = release(load_project(), Request(preset, to, level, debug, key, by), note)
    if as_json:
        emit_json(outcome.as_json())
    else:
        for line in summary_lines(outcome):
            say(*line)
    return 1 if outcome.refusals else 0
