"""Turns what a kit raised into one line: where, what, and the likely fix."""

import inspect
import re
import traceback
from collections.abc import Collection
from typing import Any

from stepseal import kit as api
from stepseal.errors import StepsealError
from stepseal.generate.values import MissingValue, fix_for

LIST_IT = "a kit sees only the files in its FILES = [...], so list it there"


def explain(error: BaseException, kit_path: str, files: Collection[str]) -> str:
    where = kit_path
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename in files:
            where = f"{frame.f_code.co_filename}:{line}"
    if isinstance(error, StepsealError | MissingValue):
        return f"{where}: {error.args[0]}"
    if isinstance(error, SystemExit):
        return f"{where}: the kit called sys.exit({error.code!r}); return from build instead"
    if isinstance(error, SyntaxError) and error.filename in files:
        return f"{error.filename}:{error.lineno}: SyntaxError: {error.msg}"
    message = str(error)
    if isinstance(error, ImportError) and error.path:
        message = message.replace(f" ({error.path})", "")  # records hold no absolute path
    text = f"{where}: {type(error).__name__}: {message}".removesuffix(": ")
    return "; ".join(filter(None, [text, _fix(error, message)]))


def _fix(error: BaseException, message: str) -> str | None:
    if isinstance(error, FileNotFoundError) or "No such file" in message:
        return LIST_IT
    if isinstance(error, ModuleNotFoundError):
        return "install it, or list it in FILES = [...] if it is this project's"
    if wanted := re.match(r"cannot import name '(\w+)' from 'stepseal(\.kit)?'", message):
        return _import_fix(wanted[1])
    if isinstance(error, NameError) and error.name in api.__all__:
        return _import_fix(str(error.name))
    if isinstance(error, AttributeError) and error.name:
        if error.obj is api:
            return fix_for(error.name, api.__all__)
        if type(error.obj).__module__.startswith(api.__name__):
            return fix_for(error.name, [name for name in dir(error.obj) if name[0] != "_"])
    if isinstance(error, TypeError) and (called := re.match(r"([\w.]+)\(\) ", message)):
        return _usage(called[1])
    return None


def _import_fix(name: str) -> str:
    if name in api.__all__:
        return f"write `from stepseal.kit import {name}`"
    return fix_for(name, api.__all__)


def _usage(name: str) -> str | None:
    """How a function of the kit API is called, without its types."""
    name = name.removesuffix(".__init__")
    if name == "build":
        return "a kit's build takes one argument: build(values)"
    target: Any = api
    for part in name.split("."):
        target = getattr(target, part, None)
    if not callable(target):
        return None
    parameters = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(target).parameters.values()
        if each.name != "self"
    ]
    return f"it is {name}{inspect.Signature(parameters)}"
