"""Step 7 under `rewrite`."""

import numpy as np
import pytest
from support.gltf_files import model, picture
from support.solids import (
    Scene,
    ball,
    carve,
    corners,
    corpus_models,
    drawn,
    file_pass,
    run_step,
    unwelded,
)
from support.views import changed_pixels

from stepseal.errors import StepsealError
from stepseal.gltf.container import parse
from stepseal.gltf.difference import describe_difference


def exported(noise=0.0):
    """As Blender writes a bevel: the UVs' last bits wander, which also splits vertices."""
    scene, (positions, faces) = Scene(), unwelded(ball(600))
    uvs = (positions[:, :2] * 200).round() / 256 + 0.5
    uvs += np.random.default_rng(0).uniform(-noise, noise, uvs.shape)
    scene.part("Rock", (positions, faces), attributes={"TEXCOORD_0": uvs})
    return scene.bundle()


def test_equal_vertices_are_welded_and_nothing_moves():
    before = Scene(unwelded(ball(200))).bundle()
    outcome = file_pass(before)
    assert outcome.numbers["vertices"] == 102
    assert np.array_equal(corners(before), corners(outcome.made))


def test_vertices_that_differ_in_any_attribute_stay_apart():
    scene = Scene()
    scene.part("Part", unwelded(ball(200)), attributes={"_ID": np.arange(600)})
    assert file_pass(scene).numbers["vertices"] == 600


def test_unused_data_and_volatile_notes_go_and_the_rest_stays():
    def draft(day):
        made = model(200, texture="Textures/a.png", sockets=["hand"], skinned=True)
        notes = {"exportDate": day, "licence": "CC0"}
        made.document["asset"] |= {"generator": f"Tool {day}", "copyright": "A", "extras": notes}
        return made

    cluttered = draft("Monday")
    cluttered.beside["spare.png"] = picture()
    cluttered.add("textures", {"source": cluttered.add("images", {"uri": "spare.png"})})
    cluttered.add("materials", {"emissiveTexture": {"index": 1}})
    cluttered.accessor(np.ones((50, 3)))
    made = file_pass(cluttered).made
    assert made == file_pass(draft("Friday")).made
    assert sorted(made.files) == ["Textures/a.png", "model.glb"]
    document = parse(made.data).document
    assert document["asset"] == {"version": "2.0", "copyright": "A", "extras": {"licence": "CC0"}}
    assert document["nodes"] == cluttered.document["nodes"]
    pose = {"animation": 0, "time": 0.5}
    assert np.array_equal(corners(made, **pose), corners(cluttered.bundle(), **pose))


@pytest.mark.parametrize("snap", [False, True])
def test_a_second_pass_changes_nothing(snap):
    once = file_pass(exported(), snap=snap).made
    assert file_pass(once, snap=snap).made == once


def test_a_gltf_stays_a_gltf():
    made = file_pass(model(texture="a.png").bundle("rock.gltf")).made
    assert sorted(made.files) == ["a.png", "rock.bin", "rock.gltf"]
    assert run_step("validate", made).failures == []


@pytest.mark.parametrize("target", [600, 300], ids=["as it is", "collapsed"])
def test_snapping_takes_out_an_exporter_s_noise(target):
    def built(noise, snap):
        return file_pass(carve(exported(noise), target, snap=snap).made, snap=snap).made

    assert built(0, snap=True) == built(2e-7, snap=True)
    assert describe_difference(built(0, snap=False), built(2e-7, snap=False))


def test_a_difference_names_the_accessor_and_its_size():
    line = describe_difference(exported(), exported(2e-7))
    assert line.startswith("model.glb: accessor 1 (TEXCOORD_0 of mesh Rock) differs by up to 2")


def test_snapping_moves_nothing_that_could_be_seen():
    [before], [after] = drawn(exported()), drawn(file_pass(exported(), snap=True).made)
    moves = before.positions[before.triangles] - after.positions[after.triangles]
    assert 0 < np.abs(moves).max() < 2e-5


def test_an_unknown_extension_that_points_at_data_is_refused_and_not_damaged():
    draft = model()
    draft.document["extensions"] = {"ACME_paths": {"accessor": 0}}
    with pytest.raises(StepsealError, match="ACME_paths points at data"):
        file_pass(draft)


@pytest.mark.corpus
def test_the_game_models_look_the_same_after_it(corpus):
    for name, bundle in [*corpus_models(corpus).items()][::4]:
        assert changed_pixels(bundle, file_pass(bundle).made, views=2) == 0, name
