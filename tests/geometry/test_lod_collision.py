"""Step 11."""

import numpy as np
import pytest
import trimesh
from support.gltf_files import model
from support.solids import Scene, ball, box, corners, drawn, lods, sheet, together

from stepseal.gltf.bundle import Bundle
from stepseal.gltf.container import parse


def solid(faces):
    return trimesh.Trimesh(**trimesh.triangles.to_kwargs(faces))


def test_each_level_has_its_share_and_its_measured_error():
    before = Scene(ball(2000)).bundle()
    outcome = lods(before, [0.1, 0.5])
    assert outcome.made.data == before.data
    for level, name, count in zip(
        outcome.numbers["lods"], ("lod1", "lod2"), (200, 1000), strict=True
    ):
        faces = corners(outcome.made, level["file"])
        assert (level["file"], level["triangles"], len(faces)) == (
            f"model.{name}.glb",
            count,
            count,
        )
        points = trimesh.sample.sample_surface(solid(faces), 20_000, seed=0)[0]
        assert level["error"] == pytest.approx(
            0.5 - np.linalg.norm(points, axis=1).min(), abs=0.002
        )


def test_a_box_is_not_ruined_to_meet_a_share():
    assert [level["triangles"] for level in lods(Scene(box())).numbers["lods"]] == [12, 12]


def test_a_level_keeps_its_skin_and_sockets_and_shares_the_texture():
    draft = model(400, skinned=True, sockets=["hand"], texture="Textures/a.png")
    made = lods(draft, [0.5]).made
    level = parse(made.files["model.lod1.glb"]).document
    assert level["nodes"] == draft.document["nodes"]
    assert level["images"] == [{"uri": "Textures/a.png"}]
    assert "JOINTS_0" in level["meshes"][0]["primitives"][0]["attributes"]
    assert drawn(made, "model.lod1.glb")[0].material.texture is not None


@pytest.mark.parametrize(
    "shape",
    [box((1, 2, 3)), ball(2000), sheet(), together(ball(), box(0.1, (3, 1, 0)))],
    ids=["box", "ball", "flat", "two parts"],
)
def test_the_collision_shape_is_a_small_convex_solid_round_the_model(shape):
    outcome = lods(Scene(shape))
    hull = solid(corners(outcome.made, "model.collision.glb"))
    assert hull.is_volume
    assert len(hull.vertices) <= 64
    for points in (hull.vertices, shape[0]):
        heights = ((points[:, None] - hull.triangles[:, 0]) * hull.face_normals).sum(axis=2)
        assert heights.max() < 1e-4
    assert np.allclose(hull.bounds, [shape[0].min(axis=0), shape[0].max(axis=0)], atol=2e-3)


def test_the_collision_error_is_the_widest_gap():
    apart = Scene(box(), box(1, (3, 0, 0)))
    assert lods(apart).numbers["collision"]["error"] == pytest.approx(1, abs=0.05)
    assert lods(Scene(box())).numbers["collision"]["error"] == 0


def test_a_file_of_the_model_is_never_overwritten():
    bundle = Bundle("Model.LOD1.glb", {"Model.LOD1.glb": Scene(box()).glb()})
    assert "already has a file named model.lod1.glb" in lods(bundle).failures[0]
