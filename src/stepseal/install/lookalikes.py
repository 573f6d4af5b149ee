"""Flags a new model that claims to replace nothing, yet has the shape of one in the game."""

import contextlib
from collections.abc import Iterable, Mapping
from typing import Any

from stepseal.errors import StepsealError
from stepseal.geometry.resemblance import resembles
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.pipeline.final import CLASS_FIELDS
from stepseal.pipeline.game.installed import installed_models
from stepseal.pipeline.game.legacy import Legacy, read_legacy
from stepseal.pipeline.mesh import THEME_STATE
from stepseal.policy.project import Project
from stepseal.records.record import Record
from stepseal.rules.levels import level_of


class Lookalikes:
    """The shapes that are in the game."""

    def __init__(self, legacy: Mapping[str, Legacy]) -> None:
        self._legacy = {path: listed.shape for path, listed in legacy.items() if listed.shape}
        self._installed: dict[str, tuple[str, Any]] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._installed

    def add(self, installed: Record) -> None:
        self._installed[installed.model] = _shape(installed), _family(installed)

    def warning(self, facts: Facts) -> str | None:
        model, shape, family = facts.model, _shape(facts.record), _family(facts.record)
        is_new = model.name not in self._installed and model.source not in self._legacy
        if not (shape and is_new and "nothing" in model.replaces):
            return None
        if level_of("lookalike", model.model_class.rules) == "off":
            return None
        for name, (other, other_family) in self._installed.items():
            if not _are_kin(family, other_family) and resembles(shape, other):
                return _warning(f"the installed {name}", f"model: {name}")
        for path, other in self._legacy.items():
            if resembles(shape, other):
                return _warning(f"the legacy {path}", f"file: {path}")
        return None


def lookalike_warnings(project: Project, names: Iterable[str]) -> dict[str, str]:
    claimants = [name for name in names if "nothing" in project.models[name].replaces]
    if not claimants:
        return {}
    legacy = {}
    with contextlib.suppress(StepsealError):  # a damaged list fails the audit, and not a build
        legacy = read_legacy(project)
    snapshot, lookalikes = Snapshot(project), Lookalikes(legacy)
    for old in installed_models(project):
        lookalikes.add(old.record)
    new = (project.models[name] for name in claimants if name not in lookalikes)
    warnings = {model.name: lookalikes.warning(Facts(snapshot, model)) for model in new}
    return {name: warning for name, warning in warnings.items() if warning}


def _warning(twin: str, replaces: str) -> str:
    return (
        f"it claims to replace nothing, but closely resembles {twin}; "
        f"if it takes over from it, say `replaces: {{{replaces}}}`"
    )


def _shape(record: Record) -> str:
    return str(record.numbers(CLASS_FIELDS.name).get("shape") or "")


def _family(record: Record) -> tuple[Any, Any]:
    """Its family's table, and the parts that it adds to its root."""
    entry = record.entry(THEME_STATE.name)
    return (entry["policy"].get("family"), entry["numbers"].get("adds")) if entry else (None, None)


def _are_kin(one: tuple[Any, Any], other: tuple[Any, Any]) -> bool:
    """A variant is meant to resemble its root and the other variants, but not to have a double."""
    return bool(one[0]) and one[0] == other[0] and one[1] != other[1]
