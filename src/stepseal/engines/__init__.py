"""One adapter an engine: import a model and say what arrived."""

from pathlib import Path

from stepseal.policy.project import Engine


def engine_version(engine: Engine, root: Path) -> str | None:
    """What the configured Godot calls itself; None for `builtin`.

    Raises StepsealError if it is missing, is no Godot, or is not the version that is asked for.
    """
    if engine.kind == "builtin":
        return None
    from stepseal.engines.godot.program import find_godot

    return find_godot(engine, root).version
