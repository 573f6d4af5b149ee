"""Every rule's id, step and default level. Users type the ids, so none is ever renamed."""

from typing import Literal, NamedTuple

Level = Literal["off", "warn", "fail"]
LEVELS: tuple[Level, ...] = ("off", "warn", "fail")  # weakest first


class Rule(NamedTuple):
    step: str | None  # the step that finds it. None: no record holds it, so it can't fail one
    level: Level = "warn"


RULES = {
    "floating_parts": Rule("gaps"),
    "open_edges": Rule("gaps"),
    # Step 5
    "collapse_stopped": Rule("carve"),
    # Step 8
    "validator": Rule("validate"),
    # Step 9
    "triangle_target": Rule("triangles"),
    # Step 15
    "godot_import": Rule("godot_import"),
    # Found by comparing models or machines
    "lookalike": Rule(None),
    "nondeterminism": Rule(None),
}
