"""`stepseal ranges`: builds every knob at its least and its most."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import click

from stepseal.cli.output import emit_json, json_option, say
from stepseal.errors import StepsealError, UsageError
from stepseal.gate import policies
from stepseal.gltf.bundle import Bundle
from stepseal.policy.load import load_project
from stepseal.policy.project import Project
from stepseal.sources.kits import find_kit, list_kits
from stepseal.sources.specs import read_spec

Json = dict[str, Any]

_MOST_AT_ONCE = 4  # each may be a Blender


@click.command("ranges")
@click.argument("names", metavar="[KIT]...", nargs=-1)
@json_option
def command(names: tuple[str, ...], as_json: bool) -> int:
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
                limits = policies.gaps(project, model)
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
