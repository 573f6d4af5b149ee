"""Reads the doit-style tasks in a project's tasks/ folder."""

import ast
import contextlib
import functools
import inspect
import re
import sys
import traceback
import types
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stepseal.errors import UsageError

TASKS_FOLDER = "tasks"


@dataclass(frozen=True)
class ProjectTask:
    file: str
    basename: str
    subtask: str | None
    fields: dict[str, Any]  # the task's dictionary, without its names

    @property
    def name(self) -> str:
        return self.basename if self.subtask is None else f"{self.basename}:{self.subtask}"

    @property
    def tier(self) -> Any:
        meta = self.fields.get("meta")
        return self.fields.get("tier", meta.get("tier") if isinstance(meta, dict) else None)


def load_tasks(root: Path) -> list[ProjectTask]:
    tasks: dict[str, ProjectTask] = {}
    for path in sorted((root / TASKS_FOLDER).glob("[!.]*.py")):
        for task in load_task_file(root, f"{TASKS_FOLDER}/{path.name}"):
            if task.name in tasks:
                raise UsageError(
                    f"{task.file}: the task {task.name} is also in {tasks[task.name].file}; "
                    "rename one"
                )
            tasks[task.name] = task
    return list(tasks.values())


def load_task_file(root: Path, file: str) -> list[ProjectTask]:
    return _load(root, file, (root / file).read_bytes())


@functools.cache
def _load(root: Path, file: str, source: bytes) -> list[ProjectTask]:
    """From the source text itself, since a .pyc can be stale."""
    names = _creator_names(source)
    if not names:
        return []
    # Last on the path, so that a project's tasks/random.py shadows nothing.
    sys.path += [each for each in (str(root), str(root / TASKS_FOLDER)) if each not in sys.path]
    module = types.ModuleType(f"stepseal_tasks_{Path(file).stem}")
    module.__file__ = str(root / file)
    sys.modules[module.__name__] = module
    try:
        with contextlib.chdir(root), contextlib.redirect_stdout(sys.stderr):
            exec(compile(source, module.__file__, "exec", dont_inherit=True), vars(module))
            creators = _creators(module, names)
            return [task for each in creators for task in _tasks_from(file, *each)]
    except UsageError:
        raise
    except (Exception, SystemExit) as error:
        place = f"{file}{_line_of(error, module.__file__)}"
        raise UsageError(
            f"{place}: {type(error).__name__}: {error}; fix it, since its tasks can't be loaded"
        ) from None


def _creator_names(source: bytes) -> list[str]:
    """The file's top-level task_* functions."""
    if b"task_" not in source.replace(b"\0", b""):
        return []
    try:
        body = ast.parse(source).body
    except (SyntaxError, ValueError):  # loading it will say what is wrong
        text = source.replace(b"\0", b"").decode("ascii", "ignore")
        return re.findall(r"^def +(task_\w*)", text, re.MULTILINE)
    functions = [node for node in body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    return [node.name for node in functions if node.name.startswith("task_")]


def _line_of(error: BaseException, path: str) -> str:
    if isinstance(error, SyntaxError) and error.filename == path:
        return f":{error.lineno}"
    frames = [each for each in traceback.extract_tb(error.__traceback__) if each.filename == path]
    return f":{frames[-1].lineno}" if frames else ""


def _creators(module: types.ModuleType, names: list[str]) -> list[tuple[str, Any]]:
    """The task_* functions that the file defines, and not those that it imports."""
    if twice := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"{twice[0]} is defined twice, so the first would never run")
    return [
        (name.removeprefix("task_"), value)
        for name, value in list(vars(module).items())
        if name in names or (name.startswith("task_") and _is_from(module, value))
    ]


def _is_from(module: types.ModuleType, value: object) -> bool:
    return inspect.isfunction(value) and value.__module__ == module.__name__


def _tasks_from(file: str, basename: str, creator: Any) -> Iterator[ProjectTask]:
    if hasattr(creator, "doit_create_after") or hasattr(creator, "_task_creator_params"):
        raise UsageError(
            f"{file}: task_{basename} uses create_after or task_params; move it to dodo.py"
        )
    if inspect.iscoroutinefunction(creator):
        raise UsageError(f"{file}: task_{basename} is async; make it a plain function")
    from doit.loader import flat_generator
    from doit.task import first_line

    doc = first_line(creator.__doc__) or None
    # Not doit's generate_tasks, which refuses `tier` and the other keys of a check.
    for made, _ in flat_generator([creator()]):
        if not isinstance(made, dict):
            raise UsageError(
                f"{file}: task_{basename} gave {type(made).__name__}; "
                "return or yield a dictionary with 'actions'"
            )
        fields = {"doc": doc, **made}
        if fields.get("name", "") is None:
            continue  # doit's way to document a group
        subtask = fields.pop("name", None)
        name = str(fields.pop("basename", basename))
        yield ProjectTask(file, name, None if subtask is None else str(subtask), fields)
