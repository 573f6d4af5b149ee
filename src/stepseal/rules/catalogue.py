"""Every rule's id, step and default level. Users type the ids, so none is ever renamed."""

from typing import Literal, NamedTuple

Level = Literal["off", "warn", "fail"]
LEVELS: tuple[Level, ...] = ("off", "warn", "fail")  # weakest first


class Rule(NamedTuple):
    step: str | None  # the step that finds it. None: no record holds it, so it can't fail one
    level: Level = "warn"
    has_file: bool = False  # named after its id; `inspect` runs these too


RULES = {
    # Step 2
    "missing_file": Rule("build"),
    "hidden_object": Rule("build"),
    # Step 3
    "floating_parts": Rule("gaps"),
    "open_edges": Rule("gaps", "off"),
    "inside_out": Rule("gaps", has_file=True),
    "duplicate": Rule("gaps", has_file=True),
    "normals": Rule("gaps", has_file=True),
    # Step 5
    "collapse_stopped": Rule("carve"),
    # Step 7
    "material": Rule("file_pass", has_file=True),
    "metal": Rule("file_pass", has_file=True),
    "blending": Rule("file_pass", has_file=True),
    "normal_map": Rule("file_pass", has_file=True),
    "normal_green": Rule("file_pass", has_file=True),
    "vertex_colours": Rule("file_pass", has_file=True),
    "texture_memory": Rule("file_pass", has_file=True),
    "transmission": Rule("file_pass", has_file=True),
    "coating": Rule("file_pass", has_file=True),
    "emission": Rule("file_pass", has_file=True),
    "texture_transform": Rule("file_pass", has_file=True),
    "mirrored_texture": Rule("file_pass", has_file=True),
    # Step 8
    "validator": Rule("validate"),
    "validator_notes": Rule("validate", "off"),
    # Step 9
    "triangle_target": Rule("triangles"),
    # Step 10
    "size": Rule("class_fields", has_file=True),
    "origin": Rule("class_fields", has_file=True),
    "z_up": Rule("class_fields", has_file=True),
    "light": Rule("class_fields", has_file=True),
    "camera": Rule("class_fields", has_file=True),
    "still_clips": Rule("class_fields", has_file=True),
    "weights": Rule("class_fields", has_file=True),
    "unweighted": Rule("class_fields", has_file=True),
    # Step 15
    "second_uv": Rule("godot_import", has_file=True),
    "morph_defaults": Rule("godot_import", has_file=True),
    "import_names": Rule("godot_import"),
    "import_changes": Rule("godot_import"),
    "import_unchecked": Rule("godot_import"),
    # Found by comparing models or machines
    "new_version": Rule(None),
    "lookalike": Rule(None),
    "nondeterminism": Rule(None),
}
