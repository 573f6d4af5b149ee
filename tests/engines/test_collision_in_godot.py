"""Runs the manual's GDScript for collision shapes and levels of detail, in Godot 4."""

import re
import textwrap
from pathlib import Path

import pytest
from support.godot import Game
from support.world import World

pytestmark = pytest.mark.godot

MANUAL = Path(__file__).parents[2] / "docs" / "carve.md"
SCRIPT = """\
extends SceneTree
func _initialize():
    create_timer(60).timeout.connect(quit)
{}
    barrel.position.x = 5
    crate.freeze = true
    near.position.x = -5
    for node in [barrel, crate, near]:
        root.add_child(node)
    await physics_frame
    await physics_frame
    var space = root.world_3d.direct_space_state
    for x in [5, 0, -5]:
        var ray = PhysicsRayQueryParameters3D.create(Vector3(x, 9, 0), Vector3(x, -9, 0))
        var hit = space.intersect_ray(ray)
        print("RAY ", "%s %d" % [hit.collider.get_class(), round(hit.position.y)] if hit else "-")
    print("MESHES ", barrel.find_children("*", "MeshInstance3D", true, false).size())
    print("FAR ", far.get_node("Body").visibility_range_begin == 30)
    far.free()
    quit()
"""


def test_a_ray_hits_the_body_and_the_hull_but_not_the_bare_model(tmp_path):
    world = World(tmp_path / "project").add("crate", triangles=200)
    classes = world.policy["classes"]
    classes["solid"] = classes["prop"] | {"collision": "body", "lods": []}
    world.add("barrel", entry={"class": "solid"}, triangles=100).installed()
    game = Game(world.root / "game", tmp_path / "home")
    game.import_all()
    examples = re.findall(r"```gdscript\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    output = game.script(SCRIPT.format(textwrap.indent("".join(examples), "    "))).output
    assert re.findall(r"^(?:RAY|MESHES|FAR) (.*?)\s*$", output, re.MULTILINE) == [
        "StaticBody3D 1",
        "RigidBody3D 1",
        "-",
        "1",
        "true",
    ], output
