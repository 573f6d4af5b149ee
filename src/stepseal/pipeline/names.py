"""The 19 steps' names, in order. gate/table.py says what each reads."""

STEP_NAMES = (
    "spec",
    "build",
    "gaps",
    "clips",
    "carve",
    "theme_state",
    "file_pass",
    "validate",
    "triangles",
    "class_fields",
    "lod_collision",
    "twice",
    "sheets",
    "compare",
    "godot_import",
    "test",
    "film",
    "credits",
    "approve",
)


def step_label(number: int) -> str:
    return f"step {number} {STEP_NAMES[number - 1]}"
