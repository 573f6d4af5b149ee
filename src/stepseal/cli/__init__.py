"""The `stepseal` command. Each subcommand is a module, loaded only when it is called."""

import atexit
import gc
import sys
from importlib import import_module

import click

from stepseal.errors import StepsealError, describe_os_error
from stepseal.storage.text import one_line, print_any_text

_COMMANDS = {
    "init": "init",
    "add": "add",
    "inspect": "inspect",
    "repair": "repair",
    "build": "build",
    "status": "status",
    "sheets": "sheets",
    "read": "review:read",
    "compare": "review:compare",
    "reject": "review:reject",
    "gate": "gate",
    "install": "install",
    "move": "move",
    "twice": "build:twice",
    "godot": "build:godot",
    "mark": "mark",
    "approve": "review:approve",
    "audit": "audit",
    "adopt": "adopt",
    "allow": "allow",
    "ranges": "kits:ranges",
    "family": "kits:family",
    "run": "run",
    "exec": "exec",
    "qualify": "qualify",
    "verify": "verify",
    "reproduce": "reproduce",
    "release": "release",
    "export": "export",
    "report": "report",
    "workbench": "workbench",
    "cache": "cache",
    "schemas": "schemas",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, _, attribute = _COMMANDS[cmd_name].partition(":")
        return getattr(import_module(f"stepseal.cli.{module}"), attribute or "command")


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="stepseal")
def stepseal() -> None:
    """Nothing enters the game without proof that it was checked, on those exact bytes."""


def main(arguments: list[str] | None = None) -> None:
    print_any_text()
    # Commands make many small objects and few cycles, so collect seldom.
    gc.set_threshold(100_000)
    # Python would take every class apart on its way out: a tenth of a short command's time.
    atexit.register(gc.freeze)
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        code = stepseal.main(arguments, "stepseal", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        code = error.exit_code
    except click.ClickException as error:
        code = _fail(f"{error.format_message()} See --help.", error.exit_code, arguments)
    except click.Abort:
        code = _fail("interrupted", 130, arguments)
    except StepsealError as error:
        code = _fail(str(error), error.exit_code, arguments)
    except OSError as error:
        code = _fail(describe_os_error(error), 1, arguments)
    sys.exit(code if isinstance(code, int) else 0)


def _fail(message: str, code: int, arguments: list[str]) -> int:
    print(f"stepseal: {one_line(message)}", file=sys.stderr)
    if "--json" in arguments:
        from stepseal.cli.output import emit_json

        emit_json({"error": message})
    return code
