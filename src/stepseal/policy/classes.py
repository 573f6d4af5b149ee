"""Reads the `classes` section."""

from pathlib import Path
from typing import Any

from stepseal.pipeline.names import STEP_NAMES
from stepseal.policy.project import ModelClass
from stepseal.policy.typed_paths import project_path
from stepseal.policy.typed_yaml import Keys, TypedFile
from stepseal.wording import suggestion

WORN_KINDS = ("held", "worn")
_CHECKABLE_STEPS = range(3, 12)
_TAKEN_AS_TYPED = ("geometry", "gaps", "clips", "carve", "limits", "snap", "size", "origin")


def read_class(file: TypedFile, root: Path, name: str, entry: dict[str, Any]) -> ModelClass:
    keys = ("classes", name)
    target, cap = entry["triangles"]["target"], entry["triangles"]["cap"]
    if "clips" in entry and entry["kind"] not in WORN_KINDS:
        raise file.fault((*keys, "clips"), "only held and worn classes are clip-checked; remove it")
    optional = {key: entry[key] for key in (*_TAKEN_AS_TYPED, "fields", "lods") if key in entry}
    return ModelClass(
        name=name,
        kind=entry["kind"],
        target=min(target, cap),
        cap=cap,
        sockets=_sockets(entry.get("sockets", [])),
        checks=_checks(file, root, (*keys, "checks"), entry),
        **optional,
    )


def _sockets(typed: list[str] | dict[str, Any]) -> dict[str, dict[str, Any]]:
    rules = typed if isinstance(typed, dict) else {name: {} for name in typed}
    return {name: {"aliases": [], "or_origin": False, **rule} for name, rule in rules.items()}


def _checks(file: TypedFile, root: Path, keys: Keys, entry: dict[str, Any]) -> dict[int, list[str]]:
    open_steps = {
        STEP_NAMES[number - 1]: number
        for number in _CHECKABLE_STEPS
        if STEP_NAMES[number - 1] != "clips" or entry["kind"] in WORN_KINDS
    }
    checks: dict[int, list[str]] = {}
    for index, check in enumerate(entry.get("checks", [])):
        step = check["step"]
        number = open_steps.get(step, step)
        if number not in open_steps.values():
            fix = suggestion(str(step), open_steps)
            raise file.fault((*keys, index, "step"), f"a check can't join step {step}; {fix}")
        path = project_path(file, root, (*keys, index, "file"), check["file"])
        checks.setdefault(number, []).append(path)
    return checks
