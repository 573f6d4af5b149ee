"""Godot 3. It has no import command, but imports everything before it exports a pack."""

import re

from stepseal.engines.godot.adapter import Adapter, Dialect

_PRESET = """\
[preset.0]
name="stepseal"
platform="Linux/X11"
runnable=false
custom_features=""
export_filter="resources"
export_files=PoolStringArray("res://probe.gd")
include_filter=""
exclude_filter=""
patch_list=PoolStringArray()

[preset.0.options]
texture_format/s3tc=true
"""

ADAPTER = Adapter(
    dialect=Dialect(
        node_name=lambda name: re.sub(r"[^a-zA-Z0-9_ -]", "", name),
        padding="0123456789 ",
        suffixes=(
            *("noimp", "colonly", "convcolonly", "rigid", "col", "convcol", "navmesh"),
            *("vehicle", "wheel"),
        ),
        names_attachments=False,
        extensions=frozenset(
            {
                "KHR_lights_punctual",
                "KHR_materials_pbrSpecularGlossiness",
                "KHR_materials_unlit",
                "KHR_texture_transform",
            }
        ),
        checks_extensions=False,
    ),
    oldest=(3, 2),
    files={"project.godot": "config_version=4\n", "export_presets.cfg": _PRESET},
    script="probe3.gd",
    import_arguments=lambda project: [
        *("--no-window", "--export-pack", "stepseal"),
        str(project / "unused.pck"),
    ],
    script_arguments=("--no-window", "--script", "res://probe.gd"),
    errors_are_faults=True,
    shares_materials=True,
)
