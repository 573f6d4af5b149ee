"""Reads the `classes` section."""

from pathlib import Path
from typing import Any

from stepseal.policy.keys import attributes_from
from stepseal.policy.project import ModelClass
from stepseal.policy.sections.classes import ClassRules, plain_level
from stepseal.policy.typed_paths import project_path
from stepseal.policy.typed_yaml import Keys, TypedFile
from stepseal.records.names import FOR_WORN_ONLY, OPEN_TO_CHECKS, STEP_NUMBERS
from stepseal.rules.catalogue import RULES
from stepseal.wording import suggestion

WORN_KINDS = ("held", "worn")


def read_class(file: TypedFile, root: Path, name: str, entry: dict[str, Any]) -> ModelClass:
    keys = ("classes", name)
    if "clips" in entry and entry["kind"] not in WORN_KINDS:
        raise file.fault((*keys, "clips"), "only held and worn classes are clip-checked; remove it")
    rules = attributes_from(ClassRules, entry)
    rules["sockets"] = {
        socket: {"aliases": [], "or_origin": False, **typed}
        for socket, typed in rules.get("sockets", {}).items()
    }
    rules["rules"] = _levels(file, (*keys, "rules"), rules.get("rules", {}))
    return ModelClass(name=name, checks=_checks(file, root, (*keys, "checks"), entry), **rules)


def _levels(file: TypedFile, keys: Keys, typed: dict[str, str]) -> dict[str, str]:
    for rule, level in typed.items():
        if rule not in RULES:
            raise file.fault((*keys, rule), f"there is no such rule; {suggestion(rule, RULES)}")
        if level == "fail" and RULES[rule].step is None:
            raise file.fault((*keys, rule), "this rule fails no step; choose warn or off")
    return {rule: plain_level(level) for rule, level in typed.items()}


def _checks(file: TypedFile, root: Path, keys: Keys, entry: dict[str, Any]) -> dict[int, list[str]]:
    open_steps = {
        name: STEP_NUMBERS[name]
        for name in OPEN_TO_CHECKS
        if name not in FOR_WORN_ONLY or entry["kind"] in WORN_KINDS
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
