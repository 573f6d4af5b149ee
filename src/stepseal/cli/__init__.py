"""The `stepseal` command. Each subcommand is a module, loaded only when it is called."""

import atexit
import gc
import sys
from importlib import import_module

import click

from stepseal.errors import StepsealError, describe_os_error
from stepseal.storage.text import one_line, print_any_text

# In the order that a user meets them. A command is `command` in the module of its name, unless
# it is listed under `_ELSEWHERE`.
_GROUPS = {
    "Start": ("init", "adopt", "add"),
    "Build and install": ("build", "status", "gate", "install", "move", "inspect", "repair"),
    "Review": ("sheets", "read", "compare", "reject", "mark", "approve", "workbench", "report"),
    "Test": ("run", "exec", "verify"),
    "Ship": ("audit", "release", "allow"),
    "Workloads": ("qualify", "reproduce"),
    "Kits": ("ranges", "family"),
    "Seldom needed": ("twice", "godot", "cache", "export", "schemas"),
}
_ELSEWHERE = {
    **dict.fromkeys(("read", "compare", "reject", "approve"), "review"),
    **dict.fromkeys(("twice", "godot"), "build"),
    **dict.fromkeys(("ranges", "family"), "kits"),
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in _GROUPS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in self.list_commands(ctx) else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.list_commands(ctx)))
        for title, names in _GROUPS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(name.ljust(width), _load(name).get_short_help_str(120)) for name in names]
                )


def _load(name: str) -> click.Command:
    module = import_module(f"stepseal.cli.{_ELSEWHERE.get(name, name)}")
    return getattr(module, name if name in _ELSEWHERE else "command")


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
