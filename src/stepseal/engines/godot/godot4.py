"""Godot 4. Its importer is gltf_document.cpp and resource_importer_scene.cpp."""

import re

from stepseal.engines.godot.adapter import Adapter, Dialect

_PROJECT = """\
config_version=5

[application]

config/name="stepseal"

[editor]

import/use_multiple_threads=false

[filesystem]

import/blender/enabled=false
"""

ADAPTER = Adapter(
    dialect=Dialect(
        node_name=lambda name: re.sub(r'[.:@/"%]', "_", name),
        padding="0123456789 _",
        suffixes=(
            *("noimp", "occ", "occonly", "navmesh", "colonly", "convcolonly", "rigid"),
            *("col", "convcol", "vehicle", "wheel"),
        ),
        names_attachments=True,
        extensions=frozenset(
            {
                "EXT_texture_webp",
                "GODOT_single_root",
                "KHR_animation_pointer",
                "KHR_lights_punctual",
                "KHR_materials_emissive_strength",
                "KHR_materials_pbrSpecularGlossiness",
                "KHR_materials_unlit",
                "KHR_node_visibility",
                "KHR_texture_basisu",
                "KHR_texture_transform",
                "OMI_collider",
                "OMI_physics_body",
                "OMI_physics_shape",
            }
        ),
        checks_extensions=True,
    ),
    oldest=(4, 2, 2),  # the first with --import
    files={"project.godot": _PROJECT},
    script="probe4.gd",
    import_arguments=lambda project: ["--headless", "--import"],
    script_arguments=("--headless", "--script", "res://probe.gd"),
    # It falls back to other ways of loading a texture, after complaining of the first.
    errors_are_faults=False,
    shares_materials=False,
)
