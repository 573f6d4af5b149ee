"""The steps' names, in order. They are part of the stored formats; `pipeline` declares them."""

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
STEP_NUMBERS = {name: number for number, name in enumerate(STEP_NAMES, 1)}
# The steps that pipeline.yaml may name. A test holds these to the declarations.
OPEN_TO_CHECKS = STEP_NAMES[STEP_NUMBERS["build"] : STEP_NUMBERS["lod_collision"]]
FOR_WORN_ONLY = ("clips",)


def step_label(number: int) -> str:
    return f"step {number} {STEP_NAMES[number - 1]}"
