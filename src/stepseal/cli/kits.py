"""Commands for a kit's author.

`stepseal ranges` builds every knob at its least and its most. `stepseal family` prints the FAMILY
table that covers a model as it is built today.
"""

import json
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from difflib import get_close_matches
from typing import Any

import click

from stepseal.cli.output import emit_json, json_option, note, say
from stepseal.errors import StepsealError, UsageError
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.container import parse
from stepseal.pipeline.family import Parts, member_key, naming_faults
from stepseal.pipeline.mesh import gap_limits
from stepseal.policy.load import load_project
from stepseal.policy.project import Project
from stepseal.sources.kits import Recipe, find_kit, list_kits, read_recipe
from stepseal.sources.specs import read_spec

Json = dict[str, Any]

_MOST_AT_ONCE = 4  # each may be a Blender
Table = Mapping[str, Any]


@click.command("ranges")
@click.argument("names", metavar="[KIT]...", nargs=-1)
@json_option
def ranges(names: tuple[str, ...], as_json: bool) -> int:
    """Build every knob of a kit at both ends of its range, and list those that fail."""
    project = load_project()
    reports = []
    for name in _chosen(project, names):
        reports.append(try_kit(project, name))
        if not as_json:
            _show(reports[-1])
    if as_json:
        emit_json({"kits": reports})
    return int(any(report["failed"] for report in reports))


def try_kit(project: Project, name: str) -> Json:
    from stepseal.generate import describe_kit, load_kit
    from stepseal.generate.ranges import trials

    try:
        kit = load_kit(project, name)
        wanted = trials(describe_kit(kit))
    except StepsealError as error:
        failure: Json = {"base": None, "values": {}, "reason": str(error)}
        return {"kit": name, "builds": 0, "failed": [failure]}
    gaps = _allowed_gaps(project, name)
    specs = [{"base": trial.base, "values": trial.values} for trial in wanted]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_AT_ONCE)) as pool:
        reasons = list(pool.map(lambda spec: fault_of_build(kit, spec, gaps), specs))
    failed = [
        {"base": trial.base, "values": trial.changes | trial.values, "reason": reason}
        for trial, reason in zip(wanted, reasons, strict=True)
        if reason
    ]
    return {"kit": name, "builds": len(wanted), "failed": failed}


def _chosen(project: Project, names: tuple[str, ...]) -> list[str]:
    try:
        for name in names:
            find_kit(project, name)
    except StepsealError as error:
        raise UsageError(str(error)) from None
    if chosen := list(dict.fromkeys(names or list_kits(project))):
        return chosen
    raise UsageError(f"there is no kit in {', '.join(project.kits)}; a kit is a .py file there")


def _allowed_gaps(project: Project, kit_name: str) -> Json:
    """None, unless a class with a model of this kit allows some."""
    allowed = {"floating_parts": 0, "open_edges": 0}
    for model in project.models.values():
        try:
            if model.spec and read_spec(project.root, model.spec)["generator"] == kit_name:
                limits = gap_limits(model)
                allowed = {key: max(allowed[key], limits[key]) for key in allowed}
        except StepsealError:
            continue  # `build` reports a broken spec.
    return allowed


def fault_of_build(kit: Bundle, spec: Json, allowed_gaps: Json) -> str | None:
    from stepseal.generate import build_model
    from stepseal.steps import gaps, validate
    from stepseal.steps.job import Job

    try:
        job = Job("trial", allowed_gaps, {"model": build_model(kit, spec, "trial.glb")[0]})
        failures = validate.run(job).failures or gaps.run(job).failures
    except StepsealError as error:
        return str(error)
    return failures[0] if failures else None


def _show(report: Json) -> None:
    for failure in report["failed"]:
        words = [f"{key}={json.dumps(value)}" for key, value in failure["values"].items()]
        case = " ".join(filter(None, [report["kit"], failure["base"], *words]))
        say(f"FAILED {case}: {failure['reason']}", "red")
    say(f"{report['kit']}: {report['builds']} builds, {len(report['failed'])} failed")


@click.command("family")
@click.argument("name", metavar="MODEL")
@json_option
def family(name: str, as_json: bool) -> None:
    """Print the FAMILY table to paste into a model's kit. It changes no file."""
    project = load_project()
    recipe = read_recipe(project, _spec_path(project, name))
    table = recipe.family or {}
    parts = _built_parts(project, recipe, name)
    key = member_key({"family": table, "name": name, "base": recipe.spec["base"]}) or name
    if recipe.spec["values"] and key != name and entry_for(key, parts, table) != table[key]:
        key = name  # its own values set it apart, and the base's entry serves other models
    table = {**table, key: entry_for(key, parts, table)}
    if as_json:
        emit_json(table)
        return
    root = table[key].get("root")
    role = f"a variant of {root}" if root else "a root"
    note(f"In this table {name} is {role}. If that is right, put it in {recipe.kit_path}.")
    say(as_python(table))


def entry_for(key: str, parts: Parts, table: Table) -> dict[str, Any]:
    """A variant of the largest other root that it wholly holds; if there is none, a root."""
    if "parts" in table.get(key, ()):
        return {"parts": dict(parts)}
    roots = {name: member["parts"] for name, member in table.items() if "parts" in member}
    held = [name for name, root in roots.items() if all(parts.get(p) == root[p] for p in root)]
    if not held:
        return {"parts": dict(parts)}
    root = max(held, key=lambda name: len(roots[name]))
    return {"root": root, "adds": [part for part in parts if part not in roots[root]]}


def as_python(table: Table) -> str:
    def text(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    lines = ["FAMILY = {"]
    for key, member in table.items():
        if "parts" in member:
            rows = (f"            {text(p)}: {text(row)}," for p, row in member["parts"].items())
            lines += [f"    {text(key)}: {{", '        "parts": {', *rows, "        },", "    },"]
        else:
            lines.append(f"    {text(key)}: {text(member)},")
    return "\n".join([*lines, "}"])


def _spec_path(project: Project, name: str) -> str:
    if name not in project.models:
        close = get_close_matches(name, project.models, 1)
        fix = f"did you mean {close[0]}?" if close else "`stepseal status` lists the models"
        raise UsageError(f"there is no model {name}; {fix}")
    if spec := project.models[name].spec:
        return spec
    raise UsageError(f"{name} is imported; only a model with a spec and a kit has a family")


def _built_parts(project: Project, recipe: Recipe, name: str) -> Parts:
    from stepseal.generate import build_model, kit_sources
    from stepseal.steps.theme_state import measure_parts

    built, _ = build_model(kit_sources(project, recipe), recipe.spec, f"{name}.glb")
    if faults := naming_faults(parse(built.data).document):
        raise StepsealError(f"{name}: {faults[0]}")
    return measure_parts(built)
