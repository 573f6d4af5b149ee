"""Packs and a small game with a preset. The writer shares no code with stepseal's reader."""

import hashlib
import struct

from support.world import World

PROJECT = 'config_version=5\n[application]\nrun/main_scene="res://main.tscn"\n'


def preset(name="Linux", number=0, include="", exclude=""):
    return (
        f'[preset.{number}]\nname="{name}"\nplatform="Linux"\nrunnable=false\n'
        f'export_filter="all_resources"\ninclude_filter="{include}"\nexclude_filter="{exclude}"\n'
        f'[preset.{number}.options]\nbinary_format/architecture="x86_64"\n'
    )


def scene(*models):
    uses = [f'[ext_resource type="PackedScene" path="res://{p}" id="{p}"]' for p in models]
    nodes = [
        f'[node name="N{n}" parent="." instance=ExtResource("{p}")]' for n, p in enumerate(models)
    ]
    return "\n".join(["[gd_scene format=3]", *uses, '[node name="Main" type="Node3D"]', *nodes, ""])


def baked_scene(height=1.0):
    """One triangle."""
    corners = ", ".join(map(str, struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, height, 0)))
    return (
        '[gd_scene format=3]\n[sub_resource type="ArrayMesh" id="a"]\n'
        f'_surfaces = [{{"aabb": AABB(0, 0, 0, 1, 1, 0), "format": {(1 << 35) + 1}, '
        f'"primitive": 3, "vertex_count": 3, "vertex_data": PackedByteArray({corners})}}]\n'
        '[node name="Coin" type="MeshInstance3D"]\nmesh = SubResource("a")\n'
    )


def game_world(root):
    world = World(root)
    world.policy["game_dir"] = "game"
    world.write("game/project.godot", PROJECT)
    world.write("game/export_presets.cfg", preset())
    world.write("game/main.tscn", scene())
    return world.save()


def pck(files, version=3, flags=2, file_flags=0):
    """`files` is a mapping, or pairs of path and bytes."""
    table, data = b"", b""
    pairs = list(files.items() if isinstance(files, dict) else files)
    for path, content in pairs:
        name = path.encode() + b"\0" * (-len(path.encode()) % 4)
        table += struct.pack("<I", len(name)) + name + struct.pack("<2Q", len(data), len(content))
        table += hashlib.md5(content).digest() + struct.pack("<I", file_flags)
        data += content
    table = struct.pack("<I", len(pairs)) + table
    start = b"GDPC" + struct.pack("<5I", version, 4, 6, 3, flags)
    if version == 2:
        return start + struct.pack("<Q64x", 96 + len(table)) + table + data
    return start + struct.pack("<2Q64x", 104, 104 + len(data)) + data + table
