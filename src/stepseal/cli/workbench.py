"""`stepseal workbench`."""

import contextlib
import threading
from pathlib import Path

import click

from stepseal.cli.output import note, say
from stepseal.cli.review import key_option
from stepseal.errors import UsageError
from stepseal.policy.load import load_project


@click.command("workbench")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="0 for any free port. By default 8719, if that is free.",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--watch", "watching", is_flag=True, help="Also build whenever a file is saved.")
@key_option
def command(port: int | None, no_browser: bool, watching: bool, key: Path | None) -> None:
    """Serve the kits' sliders and the review desk to this machine's browser."""
    import webbrowser

    from stepseal.process import end_all_on_signals
    from stepseal.workbench.server import Workbench

    project = load_project()
    if key and not key.expanduser().is_file():
        raise UsageError(f"{key}: there is no such key; give an SSH key's file")
    end_all_on_signals()
    # A signal is the usual way to stop, and no failure.
    with (
        contextlib.suppress(KeyboardInterrupt, SystemExit),
        Workbench(project.root, port, key) as workbench,
    ):
        say(workbench.url)
        note("The workbench is at that address. Press Ctrl-C to stop it.")
        workbench.warm()
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=(workbench.url,), daemon=True).start()
        if watching:
            from stepseal.cli.watch import watch

            watch(project, ())
        else:
            workbench.wait()
