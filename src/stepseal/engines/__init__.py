"""One adapter an engine: import a model and say what arrived."""

import contextlib
from pathlib import Path

from stepseal.errors import StepsealError
from stepseal.policy.sections.engine import Engine


def engine_version(engine: Engine, root: Path) -> str | None:
    """What the configured Godot calls itself; None for `builtin`.

    Raises StepsealError if it is missing, is no Godot, or is not the version that is asked for.
    """
    if engine.kind == "builtin":
        return None
    from stepseal.engines.godot.program import find_godot

    return find_godot(engine, root).version


def engine_versions(engine: Engine, root: Path) -> dict[str, str]:
    """As a record names it. Empty for an engine that is missing here."""
    with contextlib.suppress(StepsealError):
        if version := engine_version(engine, root):
            return {engine.kind: version}
    return {}
