"""A held model in the game is sealed only for the wearer that it was checked against."""

import pytest
from support.solids import Scene, box
from support.world import DESCRIPTION, World


def figure(width):
    scene = Scene()
    scene.part("Torso", box((width, 1.6, 0.4), (0, 0.8, 0)))
    scene.node("hand", translation=[0.9, 0.5, 0])
    return scene.glb()


@pytest.fixture
def world(tmp_path):
    world, budget = World(tmp_path), {"target": 100, "cap": 100}
    world.write("art/orc.glb", figure(0.6))
    world.write("art/axe.glb", Scene(box((0.04, 1.2, 0.04), (0, 0.55, 0))).glb())
    world.policy["classes"] = {
        "orc": {"kind": "character", "triangles": budget},
        "axe": {"kind": "held", "triangles": budget, "clips": {"wearer": "orc", "socket": "hand"}},
    }
    world.policy["models"] = {
        name: DESCRIPTION | {"source": f"art/{name}.glb", "class": name} for name in ("orc", "axe")
    }
    return world.save().installed()


def test_a_wearer_that_its_axe_now_clips_names_the_axe(world):
    world.write("art/orc.glb", figure(2.4))
    assert [failure[:2] for failure in world.build().failed] == [("axe", 4)]
    world.cli("read", "orc", "--by", "Ada")
    ran = world.cli("install", "orc")
    assert "axe was checked against another version of orc" in ran.out + ran.err
    files = world.cli("audit", "--json").json["files"]
    assert {file["model"] for file in files if file["status"] == "refused"} == {"axe"}


def test_installing_both_is_quiet(world):
    world.write("art/orc.glb", figure(0.7))
    ran = world.sealed().cli("install")
    assert "another version" not in ran.out + ran.err
    assert world.cli("audit").code == 0
