import io
import json

import pytest
from PIL import Image, ImageSequence
from support.gltf_files import model

from stepseal.gltf.bundle import Bundle
from stepseal.steps import compare, film, sheets
from stepseal.steps.job import Job


def job(draft, replaced=None):
    bundles = {"model": draft.bundle()} | ({"replaced": replaced.bundle()} if replaced else {})
    return Job("new", {"replaced": "old", "changes": [], "kept": {}}, bundles)


def invisible():
    draft = model()
    draft.document["materials"][0]["alphaMode"] = "BLEND"
    draft.document["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"][3] = 0
    return draft


def moved(x):
    draft = model(200)
    draft.document["nodes"][0]["translation"] = [x, 0, 0]
    return draft


def test_sheets_makes_a_sheet_and_a_thumbnail_that_show_the_texture():
    green, blue = (
        sheets.run(job(model(200, texture="t.png", colour=colour)))
        for colour in ((0, 255, 0), (0, 0, 255))
    )
    assert not green.failures
    assert green.numbers["coverage"] == blue.numbers["coverage"] > 0.25
    assert green.numbers["pixels"] != blue.numbers["pixels"]
    assert Image.open(io.BytesIO(green.pictures["sheet.png"])).width > 1000
    thumb = Image.open(io.BytesIO(green.pictures["thumb.png"]))
    assert thumb.size == (320, 320)
    red, lime, _ = thumb.getpixel((160, 160))
    assert lime > 3 * red


@pytest.mark.parametrize("step", [sheets, film])
def test_an_invisible_model_fails(step):
    assert len(step.run(job(invisible())).failures) == 1


def test_compare_counts_both_and_keeps_one_scale():
    old = model(400, size=2, texture="t.png")
    outcome = compare.run(job(model(200), old))
    numbers = json.loads(json.dumps(outcome.numbers))
    assert numbers["replaced"] == {
        "name": "old",
        "triangles": 400,
        "size": pytest.approx([2, 2, 2], rel=0.03),
        "materials": 1,
        "bytes": sum(map(len, old.files().values())),
    }
    assert numbers["model"]["triangles"] == 200
    assert numbers["silhouette_overlap"] == pytest.approx(0.25, abs=0.03)
    Image.open(io.BytesIO(outcome.pictures["compare.png"])).verify()


@pytest.mark.parametrize(("shift", "overlap"), [(0, 1), (0.5, 0.42), (500, 1)])
def test_compare_places_models_by_their_origins_unless_those_are_far_apart(shift, overlap):
    numbers = compare.run(job(moved(shift), moved(0))).numbers
    assert numbers["silhouette_overlap"] == pytest.approx(overlap, abs=0.03)


def test_levels_of_detail_beside_a_model_are_not_its_bytes():
    bundle = model().bundle()
    with_lod = Bundle(bundle.entry, {**bundle.files, "model_lod1.glb": bundle.data})
    outcome = compare.run(
        Job(
            "new",
            {"replaced": "old", "changes": [], "kept": {}},
            {"model": with_lod, "replaced": bundle},
        )
    )
    assert outcome.numbers["model"]["bytes"] == len(bundle.data)


def test_every_frame_of_the_film_is_another_view():
    outcome = film.run(job(model(copies=2)))
    frames = ImageSequence.Iterator(Image.open(io.BytesIO(outcome.pictures["turntable.gif"])))
    assert (
        len({frame.convert("RGB").tobytes() for frame in frames}) == outcome.numbers["frames"] > 20
    )
