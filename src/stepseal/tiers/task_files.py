"""Reads the doit-style tasks in a project's tasks/ folder. Those that name a tier are checks."""

import ast
import contextlib
import functools
import inspect
import os
import re
import sys
import traceback
import types
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from stepseal.errors import UsageError
from stepseal.policy.sections.tiers import TIERS
from stepseal.tiers.check import DEFAULT_TIMEOUT, Check

TASKS_FOLDER = "tasks"
_LIST = (list, tuple)
_CHECK_FIELDS: dict[str, tuple[type, ...]] = {
    "tier": (str,),
    "inputs": _LIST,
    "outputs": _LIST,
    "needs": _LIST,
    "expect": (str,),
    "forbid": (str,),
    "hint": (str,),
    "junit": (str,),
    "timeout": (int, float),
    "env": (dict,),
    "alone": (bool,),
}
_DOIT_FIELDS: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(["actions", "teardown", "file_dep", "targets", "task_dep", "setup"], _LIST),
    **dict.fromkeys(["uptodate", "params", "watch"], _LIST),
    **dict.fromkeys(["doc", "title", "verbosity", "io", "clean", "meta"], (object,)),
}
_NOT_FOR_CHECKS = ("getargs", "calc_dep", "pos_arg")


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


def task_checks(root: Path, tasks: list[ProjectTask]) -> list[Check]:
    """A task with no tier joins the lowest tier that depends on it."""
    for task in tasks:
        if task.tier is not None and task.tier not in TIERS:
            raise _fault(task, f"names the tier {task.tier!r}; use fast, medium or full")
        if task.tier is None:
            _refuse_stray_fields(task)
    checks: dict[str, Check] = {}
    for tier in TIERS:
        waiting = [task for task in tasks if task.tier == tier]
        while waiting:
            task = waiting.pop(0)
            if task.name not in checks:
                check = checks[task.name] = _as_check(root, task, tier, tasks)
                waiting += [
                    each for each in tasks if each.tier is None and each.name in check.needs
                ]
    return list(checks.values())


def _refuse_stray_fields(task: ProjectTask) -> None:
    """It may be a check whose tier is missing or misspelt, and that would never run."""
    if stray := sorted(task.fields.keys() - {*_DOIT_FIELDS, *_NOT_FOR_CHECKS}):
        raise _fault(task, f'has {stray[0]!r} but no tier; add "tier": "fast", or remove that key')


def _as_check(root: Path, task: ProjectTask, tier: str, tasks: list[ProjectTask]) -> Check:
    fields = _checked_fields(task)
    inputs = _paths(root, fields, "inputs", "file_dep")
    return Check(
        name=task.name,
        tier=tier,
        origin=task.file,
        run=("python", "-P", "-m", "stepseal.graph.task_child", task.file, task.name),
        # Only doit could ask an `uptodate`, so such a task always runs.
        inputs=() if fields.get("uptodate") else inputs,
        outputs=_paths(root, fields, "outputs", "targets"),
        expect=fields.get("expect"),
        forbid=fields.get("forbid"),
        timeout=fields.get("timeout", DEFAULT_TIMEOUT),
        env={str(name): str(value) for name, value in fields.get("env", {}).items()},
        needs=tuple(dict.fromkeys(_needs(root, task, fields, tasks))),
        alone=fields.get("alone", False),
        hint=fields.get("hint"),
        junit=fields.get("junit"),
        actions=tuple(map(_as_text, fields["actions"])),
    )


def _checked_fields(task: ProjectTask) -> dict[str, Any]:
    fields = {key: value for key, value in task.fields.items() if value is not None}
    if isinstance(meta := fields.get("meta"), dict):
        fields = {key: meta[key] for key in _CHECK_FIELDS if key in meta} | fields
    for key, value in fields.items():
        kinds = _CHECK_FIELDS.get(key) or _DOIT_FIELDS.get(key)
        if kinds is None:
            known = ", ".join(["actions", *_CHECK_FIELDS])
            raise _fault(task, f"has {key!r}, which a check can't use; a check takes {known}")
        if not isinstance(value, kinds):
            raise _fault(task, f"has {key}={value!r}; make it a {kinds[0].__name__}")
    if not fields.get("actions"):
        raise _fault(task, "has no actions, so it would check nothing; give it some")
    return fields


def _paths(root: Path, fields: dict[str, Any], *keys: str) -> tuple[str, ...]:
    paths = [Path(str(each)) for key in keys for each in fields.get(key, ())]
    return tuple(
        (path.relative_to(root) if path.is_relative_to(root) else path).as_posix() for path in paths
    )


def _needs(
    root: Path, task: ProjectTask, fields: dict[str, Any], tasks: list[ProjectTask]
) -> Iterator[str]:
    """As in doit: by name, by group, by pattern, or by reading another task's target."""
    others = [each for each in tasks if each is not task]
    named = [str(each) for key in ("needs", "task_dep", "setup") for each in fields.get(key, ())]
    for name in named:
        yield from [
            each.name
            for each in others
            if name in (each.name, each.basename) or ("*" in name and fnmatchcase(each.name, name))
        ] or [name]
    reads = set(_paths(root, fields, "file_dep"))
    for other in others if reads else ():
        has_targets = isinstance(other.fields.get("targets"), _LIST)
        if has_targets and reads.intersection(_paths(root, other.fields, "targets")):
            yield other.name


def _as_text(action: Any) -> str:
    """An action and its arguments, which may come from outside the task's own file."""
    if isinstance(action, list | tuple):
        return repr([_as_text(part) for part in action])
    if isinstance(action, os.PathLike):
        return os.fspath(action)
    return getattr(action, "__qualname__", None) or repr(action)


def _fault(task: ProjectTask, what: str) -> UsageError:
    return UsageError(f"{task.file}: the task {task.name} {what}")
