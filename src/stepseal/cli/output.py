"""What commands print: colour in a terminal, plain lines elsewhere, and only JSON under --json."""

import json
import os
import sys
from functools import cache
from typing import Any

import click

from stepseal.storage.text import one_line

_OBEY_CODES = 0x4  # ENABLE_VIRTUAL_TERMINAL_PROCESSING

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
models_argument = click.argument("names", metavar="[MODEL]...", nargs=-1)
jobs_option = click.option(
    "-j", "--jobs", type=click.IntRange(min=1), help="How many to run at once; every core if unset."
)
cluster_option = click.option(
    "--cluster", metavar="ADDRESS|local", help="Give the work to this Dask scheduler's workers."
)


def emit_json(value: Any) -> None:
    sys.stdout.write(json.dumps(value, allow_nan=False) + "\n")


def say(text: str, style: str | None = None) -> None:
    """`style` is any of bold, dim and a colour's name."""
    if style and sys.stdout.isatty() and not os.environ.get("NO_COLOR") and _shows_colour():
        words = style.split()
        colour = next((word for word in words if word not in ("bold", "dim")), None)
        bold, dim = ("bold" in words or None), ("dim" in words or None)
        click.echo(click.style(_safe(text), fg=colour, bold=bold, dim=dim))
    else:
        print(_safe(text), flush=True)


@cache
def _shows_colour() -> bool:
    """Windows' classic console prints colour codes raw until it is asked to obey them."""
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        kernel, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        console = ctypes.c_void_p(msvcrt.get_osfhandle(sys.stdout.fileno()))
        is_console = kernel.GetConsoleMode(console, ctypes.byref(mode))
        return bool(is_console and kernel.SetConsoleMode(console, mode.value | _OBEY_CODES))
    return True


def note(text: str) -> None:
    print(_safe(text), file=sys.stderr, flush=True)


def _safe(text: str) -> str:
    return "\n".join(one_line(line) for line in text.split("\n"))
