"""Step 5's collapse: it reaches the target, and keeps what a game depends on."""

from collections import Counter

import numpy as np
import pytest
import trimesh
from support.solids import (
    Scene,
    ball,
    box,
    carve,
    corners,
    drawn,
    following,
    sheet,
    together,
    unwelded,
)

from stepseal.gltf.asset import load
from stepseal.gltf.container import parse

HILLS = sheet(30, lambda x, z: 0.3 * x * (1 - x) * z)


def one_part(shape, **options):
    scene = Scene()
    scene.part("Part", shape, **options)
    return scene


def spots(points):
    return set(map(tuple, np.asarray(points, np.float32).reshape(-1, 3).tolist()))


def edges(faces):
    return Counter(
        (tuple(face[n - 1]), tuple(face[n])) for face in faces.tolist() for n in range(3)
    )


def border(faces):
    walked = edges(faces)
    return {(a, b) for a, b in walked if (b, a) not in walked}


def test_a_ball_reaches_its_target_closed_and_with_an_honest_error():
    outcome = carve(Scene(ball(4000)), target=500)
    faces = corners(outcome.made)
    assert 490 <= len(faces) == outcome.numbers["after"] <= 500
    assert outcome.findings == []
    assert border(faces) == set()
    assert set(edges(faces).values()) == {1}
    mesh = trimesh.Trimesh(**trimesh.triangles.to_kwargs(faces))
    radii = np.linalg.norm(trimesh.sample.sample_surface(mesh, 20_000, seed=0)[0], axis=1)
    assert outcome.numbers["error"] == pytest.approx(0.5 - radii.min(), rel=0.2)


def test_a_model_under_its_target_keeps_its_bytes():
    before = Scene(ball(400)).bundle()
    assert carve(before, target=400).made == before


def test_it_stops_at_the_error_allowed_and_says_so():
    loose, tight = (carve(Scene(ball(1000)), target=20, max_error=e) for e in (0.3, 0.01))
    assert (loose.numbers["after"], loose.findings) == (20, [])
    assert 20 < tight.numbers["after"] < 1000
    assert 0 < tight.numbers["error"] <= 0.01 * 3**0.5
    assert "raise carve.max_error" in tight.findings[0].message


def test_a_box_stays_a_box():
    assert carve(Scene(box()), target=4).numbers["after"] == 12


def test_borders_stay_whole():
    before = Scene(HILLS).bundle()
    after = corners(carve(before, target=200).made)
    assert len(after) <= 200
    assert border(after) == border(corners(before))


def test_a_uv_seam_stays_in_place_and_no_face_spans_it():
    positions, faces = unwelded(HILLS)
    right = np.repeat(positions[faces].mean(axis=1)[:, 0] > 0.5, 3)
    uvs = positions[:, ::2] / 4 + right[:, None] * 0.7
    made = carve(one_part((positions, faces), attributes={"TEXCOORD_0": uvs}), target=200).made
    [surface] = drawn(made)
    on_right = surface.uvs[:, 0] > 0.5
    assert len(surface.triangles) <= 200
    assert set(on_right[surface.triangles].sum(axis=1)) == {0, 3}
    assert surface.positions[on_right, 0].min() == surface.positions[~on_right, 0].max() == 0.5
    assert np.allclose(surface.uvs, surface.positions[:, ::2] / 4 + on_right[:, None] * 0.7)
    assert not border(corners(made)) - border(corners(Scene(HILLS).bundle()))


def test_no_crack_opens_between_two_materials():
    positions, faces = ball(2000)
    upper = positions[faces, 1].min(axis=1) > 0
    scene = Scene((positions, faces[upper]), (positions, faces[~upper]))
    first, second = scene.document["meshes"]
    first["primitives"] += second["primitives"]
    del scene.document["meshes"][1], scene.document["nodes"][1]["mesh"]
    made = carve(scene, target=400).made
    assert len(drawn(made)) == 2
    assert len(corners(made)) <= 400
    assert border(corners(made)) == set()


def test_marked_vertices_stay():
    shape = ball(2000)
    marks = np.arange(len(shape[0])) % 17 == 0

    def left(**attributes):
        return spots(corners(carve(one_part(shape, attributes=attributes), target=300).made))

    assert spots(shape[0][marks]) <= left(_LOCK=marks)
    assert not spots(shape[0][marks]) <= left()


def test_a_protected_part_is_left_alone_and_the_rest_pays():
    made = carve(Scene(ball(600), ball(2000, at=(2, 0, 0))), target=900, protect=["Part0"]).made
    assert [len(surface.triangles) for surface in drawn(made)] == [600, 300]


def test_sockets_and_other_empty_nodes_stay():
    scene = Scene(ball(2000))
    scene.node("hand", parent=0, translation=[0.5, 0, 0], extras={"side": "left"})
    document = parse(carve(scene, target=300).made.data).document
    assert document["nodes"] == scene.document["nodes"]


def test_skin_weights_and_morphs_keep_their_values_and_a_joint_keeps_its_bend():
    positions, faces = sheet(20)
    share = np.clip((positions[:, 0] - 0.45) * 10, 0, 1)
    bump = positions[:, ::-1] * (0, 0, 0.1)
    scene = one_part((positions, faces), attributes=following(share), morph=bump, skin=0)
    root = scene.node("Root")
    scene.add("skins", {"joints": [root, scene.node("Arm", root)]})
    scene.animate(root + 1, "translation", [(0, 0, 0), (0, 1, 0)])
    made = carve(scene, target=120).made
    after = load(made).primitive(0, 0)
    kept = after.floats("POSITION")
    assert len(after.triangles) <= 120
    assert np.allclose(
        after.floats("WEIGHTS_0")[:, 1], np.clip(kept[:, 0] * 10 - 4.5, 0, 1), 0, 1e-5
    )
    assert np.allclose(after.targets[0]["POSITION"], kept[:, ::-1] * (0, 0, 0.1))
    x, y, _ = corners(made, animation=0, time=1).mean(axis=1).T
    assert np.abs(y - np.clip(x * 10 - 4.5, 0, 1)).max() < 0.01


def test_the_target_counts_every_copy_that_is_drawn():
    scene = Scene(ball(1000))
    scene.node("Copy", mesh=0, translation=[2, 0, 0])
    assert 580 <= len(corners(carve(scene, target=600).made)) <= 600


def test_collapsing_uncovers_no_hole_that_the_removal_left():
    made = carve(Scene(together(ball(2000), ball(2000, at=(0.6, 0.1, 0)))), target=400).made
    faces = corners(made)
    assert len(faces) <= 400
    random = np.random.default_rng(0)
    ways = random.normal(size=(2000, 3))
    starts = random.uniform((0, -0.3, -0.3), (0.6, 0.3, 0.3), (2000, 3)) - 5 * ways
    assert first_hits_are_fronts(faces, starts, ways)
    assert not first_hits_are_fronts(faces[20:], starts, ways)


def first_hits_are_fronts(faces, starts, ways):
    a, b, c = (faces[:, n] - starts[:, None] for n in range(3))
    sides = np.stack([(np.cross(p, q) * ways[:, None]).sum(2) for p, q in ((a, b), (b, c), (c, a))])
    front, back = (sides < 0).all(0), (sides > 0).all(0)
    reach = np.where(front | back, (np.cross(a, b) * c).sum(2) / sides.sum(0), np.inf)
    return not back[np.arange(len(ways)), reach.argmin(axis=1)].any()
