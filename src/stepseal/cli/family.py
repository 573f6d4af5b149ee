"""`stepseal family`: prints the FAMILY table that covers a model as it is built today."""

import json
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

import click

from stepseal.cli.output import emit_json, json_option, note, say
from stepseal.errors import StepsealError, UsageError
from stepseal.gate.family import Parts, member_key, naming_faults
from stepseal.gltf.container import parse
from stepseal.policy.load import load_project
from stepseal.policy.project import Project
from stepseal.sources.kits import Recipe, read_recipe

Table = Mapping[str, Any]


@click.command("family")
@click.argument("name", metavar="MODEL")
@json_option
def command(name: str, as_json: bool) -> None:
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
