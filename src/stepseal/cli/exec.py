"""`stepseal exec -- COMMAND`."""

import click

from stepseal import process
from stepseal.commands.exec import run_guarded
from stepseal.policy.load import load_project
from stepseal.storage.text import one_line


@click.command("exec", context_settings={"allow_interspersed_args": False})
@click.argument("argv", metavar="-- COMMAND...", nargs=-1, required=True, type=click.UNPROCESSED)
def command(argv: tuple[str, ...]) -> int:
    """Run any command with a new home folder, under the guard. Exits with the command's code."""

    def tell(line: str) -> None:
        click.echo(f"stepseal: {one_line(line)}", err=True)

    process.end_all_on_signals()
    try:
        return run_guarded(load_project(), argv, tell)
    except process.MissingProgram as error:
        tell(str(error))
        return 127  # as shells do
