import io
import shutil

import numpy as np
import pytest
from PIL import Image
from support.gltf_files import picture, write_model
from support.world import World

from stepseal.render.difference import SIDE

PINK = (255, 40, 160)
ATLAS = "art/cellar/Textures/atlas.png"


@pytest.fixture(scope="module")
def changed(tmp_path_factory):
    """Installed, then changed in four ways, with the cache deleted in between."""
    world = World(tmp_path_factory.mktemp("contact")).add_pack("cellar", ["door"])
    world.add("keg").add("stool").add("tub", triangles=48).installed()
    world.cli("reject", "door", "--by", "kim", "--note", "Too red.")
    shutil.rmtree(world.root / ".stepseal")
    world.write(ATLAS, picture((0, 0, 255)))
    write_model(world.root / "art/tub.glb", 60)
    world.policy["models"]["keg"]["brief"] = "The same keg."
    world.add("lamp").build()
    return world


def pixels(world, path):
    return np.asarray(Image.open(io.BytesIO((world.root / path).read_bytes())).convert("RGB"))


def test_the_most_changed_come_first_with_their_changed_pixels_marked(changed):
    before = changed.snapshot()
    found = changed.cli("sheets", "--contact", "--json").json
    rows = {row["model"]: row for row in found["models"]}
    assert list(rows) == ["lamp", "door", "tub", "keg"]
    assert (rows["lamp"]["words"], rows["keg"]["words"]) == (
        "not in the game yet",
        "no pixel changed",
    )
    assert "rejected by kim: Too red." in rows["door"]["warnings"]
    old, new, marks = np.split(pixels(changed, rows["door"]["picture"]).astype(int), 3, axis=1)
    marked = (marks == PINK).all(axis=2)
    assert marked.sum() > SIDE and old[marked, 0].mean() > new[marked, 0].mean() + 30
    assert not marked[0].any()
    assert not (pixels(changed, rows["keg"]["picture"]) == PINK).all(axis=2).any()
    (sheet,) = found["sheets"]
    assert (pixels(changed, sheet) == PINK).all(axis=2).any() and changed.snapshot() == before


def test_it_names_the_models_to_read_and_never_a_rejected_one(changed):
    changed.cli("reject", "stool", "--by", "kim", "--note", "Wobbly.")
    shown = changed.cli("sheets", "--contact", "keg", "stool").out
    assert "Wobbly." in shown and "stepseal read keg --by WHO" in shown


def test_a_change_on_the_far_side_is_found():
    from dataclasses import replace

    from stepseal.render import prepare
    from stepseal.render.difference import draw_difference
    from stepseal.render.figure import figure

    body = list(figure())
    stud = replace(body[0], positions=body[0].positions * 0.02 + (0, 1.2, -0.13))
    plain = prepare(body)
    assert draw_difference(plain, plain).changed == 0
    assert 0 < draw_difference(plain, prepare([*body, stud])).share < 0.01
