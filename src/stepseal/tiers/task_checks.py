"""Turns the project's doit-style tasks that name a tier into checks."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from stepseal.errors import UsageError
from stepseal.tiers.check import DEFAULT_TIMEOUT, TIERS, Check
from stepseal.tiers.task_files import ProjectTask

_LIST = (list, tuple)
_CHECK_FIELDS: dict[str, tuple[type, ...]] = {
    "tier": (str,),
    "inputs": _LIST,
    "outputs": _LIST,
    "needs": _LIST,
    "expect": (str,),
    "forbid": (str,),
    "hint": (str,),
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
