"""Flags a new model that claims to replace nothing, yet has the shape of one in the game."""

from collections.abc import Iterable

from stepseal.gate.facts import Facts, Look
from stepseal.geometry.resemblance import resembles
from stepseal.install.installed import installed_models
from stepseal.project.policy import Project
from stepseal.records.record import Record


def lookalike_warnings(project: Project, names: Iterable[str]) -> dict[str, str]:
    claimants = [name for name in names if "nothing" in project.models[name].replaces]
    if not claimants:
        return {}
    in_game = {old.record.model: old.record for old in installed_models(project)}
    look, warnings = Look(project), {}
    for name in claimants:
        if name in in_game or not in_game:
            continue
        record = Facts(look, project.models[name]).record
        twin = next((other for other, old in in_game.items() if _alike(record, old)), None)
        if twin is not None:
            warnings[name] = (
                f"it claims to replace nothing, but closely resembles the installed {twin}; "
                f"if it takes over from it, say `replaces: {{model: {twin}}}`"
            )
    return warnings


def _alike(new: Record, old: Record) -> bool:
    shapes = [record.steps.get(10, {}).get("numbers", {}).get("shape") for record in (new, old)]
    families = [record.steps.get(6, {}).get("policy", {}).get("family") for record in (new, old)]
    roles = [record.steps.get(6, {}).get("numbers", {}).get("adds") for record in (new, old)]
    if families[0] and families[0] == families[1] and roles[0] != roles[1]:
        return False  # a variant is meant to resemble its root, and the other variants
    return all(isinstance(shape, str) for shape in shapes) and resembles(*shapes)
