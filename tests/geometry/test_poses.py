"""Where things are drawn, against hand-worked answers and an independent importer."""

import math

import numpy as np
import pytest
import trimesh
from support.solids import QUARTER_TURN_Z, Scene, box, corners, corpus_models, drawn, following

from stepseal.gltf.animation import poses
from stepseal.gltf.asset import load
from stepseal.gltf.rig import Rig

STILL, NO_MOVE = [0, 0, 0, 1], [0, 0, 0]


def middle(scene, time):
    return corners(scene.bundle(), animation=0, time=time).mean(axis=(0, 1))


@pytest.mark.parametrize(
    ("method", "values", "time", "x"),
    [
        ("LINEAR", [NO_MOVE, (4, 0, 0)], 0.25, 1),
        ("LINEAR", [NO_MOVE, (4, 0, 0)], 7, 4),
        ("STEP", [NO_MOVE, (4, 0, 0)], 0.99, 0),
        # Leaving at 8 m/s and arriving at rest: 4 (3t^2 - 2t^3) + 8 (t^3 - 2t^2 + t).
        ("CUBICSPLINE", [NO_MOVE, NO_MOVE, (8, 0, 0), NO_MOVE, (4, 0, 0), NO_MOVE], 0.5, 3),
    ],
)
def test_interpolation(method, values, time, x):
    scene = Scene(box())
    scene.animate(0, "translation", [NO_MOVE] * 2)
    sampler = scene.document["animations"][0]["samplers"][0]
    sampler |= {"interpolation": method, "output": scene.accessor(values)}
    assert middle(scene, time) == pytest.approx([x, 0, 0])


@pytest.mark.parametrize("sign", [1, -1])
def test_a_turn_goes_the_short_way_at_an_even_speed(sign):
    scene = Scene(box(0.1, (1, 0, 0)))
    scene.animate(0, "rotation", [STILL, np.multiply(QUARTER_TURN_Z, sign)])
    angle = math.radians(27)
    assert middle(scene, 0.3) == pytest.approx([math.cos(angle), math.sin(angle), 0], abs=1e-6)


def test_a_mirrored_node_still_faces_outward():
    scene = Scene()
    scene.part("Part", box(), scale=[-2, 1, 1])
    faces = corners(scene.bundle())
    assert np.linalg.det(faces).sum() / 6 == pytest.approx(2)


def test_a_skin_blends_its_joints_after_morphing_and_ignores_its_own_node():
    scene, up = Scene(), np.tile([0, 1, 0], (8, 1))
    options = {"skin": 0, "translation": [9, 9, 9]}
    scene.part("Part", box(), attributes=following([0.25] * 8), morph=up, **options)
    scene.document["meshes"][0]["weights"] = [0.5]
    root = scene.node("Root")
    scene.add("skins", {"joints": [root, scene.node("Arm", root)]})
    scene.animate(root + 1, "translation", [NO_MOVE, (4, 0, 0)])
    expected = box(1, (1, 0.5, 0))[0]
    assert np.allclose(drawn(scene.bundle(), animation=0, time=1)[0].positions, expected)
    asset = load(scene.bundle())
    rest, end = poses(asset, 0, np.array([0.0, 1.0])).world
    assert np.allclose(Rig(asset, [0], rest).positions(end, {}), expected)


@pytest.mark.corpus
def test_unskinned_game_models_stand_where_trimesh_puts_them(corpus):
    models = {n: b for n, b in corpus_models(corpus).items() if "skins" not in load(b).document}
    assert len(models) > 30
    for name, bundle in models.items():
        points = corners(bundle, textures=False).reshape(-1, 3)
        theirs = trimesh.load_scene(corpus / name, skip_materials=True).to_mesh().bounds
        assert np.allclose([points.min(axis=0), points.max(axis=0)], theirs, atol=1e-4), name
