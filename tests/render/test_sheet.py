import io
import os
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image
from support.surfaces import FACING_Z, RED, box, quad, still_life

from stepseal.render import draw_sheet, png_bytes, street
from stepseal.render.exact import direction
from stepseal.render.figure import figure

# If this changes on purpose, so must the revisions of steps 13 and 14.
STILL_LIFE = "e74af5d40a537604262e480e89f9016ceb2c4a955c101cdcebb3d56e1ff25f7a"
FLOOR = [(-1, 0, 1), (1, 0, 1), (1, 0, -1), (-1, 0, -1)]


def decoded(data):
    return np.asarray(Image.open(io.BytesIO(data)))


def redness(pixels):
    return int((pixels[..., 0] > 2 * pixels[..., 1:].max(axis=2).astype(int)).sum())


def test_the_pixels_are_those_that_every_machine_draws():
    assert draw_sheet(still_life(), "still life").digest == STILL_LIFE


@pytest.mark.slow
def test_the_pixels_are_the_same_without_this_cpus_vector_instructions(tmp_path):
    code = (
        "from support.surfaces import still_life; from stepseal.render import draw_sheet;"
        "print(draw_sheet(still_life(), '').digest)"
    )
    plain = {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CACHE_DIR": str(tmp_path),
        "NPY_DISABLE_CPU_FEATURES": " ".join(np._core._multiarray_umath.__cpu_dispatch__),
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    said = subprocess.check_output([sys.executable, "-c", code], env=os.environ | plain, text=True)
    assert said.strip() == STILL_LIFE


def test_the_digest_follows_the_model_and_not_the_lettering():
    first, renamed = draw_sheet([box()], "樽"), draw_sheet([box()], "箱")
    assert first.digest == renamed.digest != draw_sheet([box(colour=RED)], "樽").digest
    assert (first.image != renamed.image).any()


def test_any_name_can_be_written():
    title = "برميل 🛢\n\0\x1b[31m\ud800 é" * 300
    assert (draw_sheet([box()], title).image[:60, :900] > 200).any()


@pytest.mark.parametrize(
    "surface",
    [
        pytest.param(quad(FLOOR), id="floor tile"),
        pytest.param(quad(FLOOR[::-1]), id="ceiling tile"),
        pytest.param(quad(FACING_Z[::-1]), id="banner facing away"),
        pytest.param(quad(np.array(FACING_Z)[:, ::-1]), id="banner facing left"),
        pytest.param(quad(colour=(1, 1, 1, 0.05), alpha_mode="BLEND"), id="faint glass"),
        pytest.param(box(1e-5), id="tiny"),
        pytest.param(box(1e5), id="huge"),
        pytest.param(box(0.1, (3e7, -1e7, 0)), id="far from the origin"),
    ],
)
def test_an_ordinary_model_fills_much_of_the_fitted_view(surface):
    sheet = draw_sheet([surface], "model")
    assert not sheet.blank
    assert 0.15 < sheet.coverage < 0.75


def test_a_wire_facing_away_is_found():
    assert not draw_sheet([quad(np.array(FACING_Z[::-1]) * (0.001, 1, 1))], "wire").blank


@pytest.mark.parametrize(
    "surfaces",
    [
        pytest.param([], id="nothing"),
        pytest.param([box(0)], id="a point"),
        pytest.param([box(np.nan)], id="not a number"),
        pytest.param([box(colour=(1, 1, 1, 0), alpha_mode="BLEND")], id="clear"),
        pytest.param([box(colour=(1, 1, 1, 0.4), alpha_mode="MASK")], id="masked away"),
    ],
)
def test_neither_ground_nor_figure_saves_a_blank_sheet(surfaces):
    assert draw_sheet(surfaces, "model").blank


def test_each_distance_shows_the_model_in_both_lights_and_smaller_than_the_last():
    image = draw_sheet([box(at=(0, 0.5, 0), colour=RED)], "red").image
    for top in (60, 342):
        row = image[top : top + 278]
        areas = [redness(row[:, left:right]) for left, right in pairwise((568, 988, 1272, 1536))]
        assert areas[0] > 3 * areas[1] > 9 * areas[2] > 0


@pytest.mark.parametrize(
    "size", [(0.01, 0.01, 0.01), (2, 2, 0), (40, 3, 1), (1, 3, 40), (90, 9, 90)]
)
@pytest.mark.parametrize("yaw", [30, 75, 210, 285])
def test_the_eye_keeps_its_distance_from_the_bounds_and_sees_the_figure_outside_them(size, yaw):
    size = np.array(size, float)

    def gap(place):
        return np.linalg.norm(np.maximum(np.abs(place) - size / 2, 0)[::2])

    place = street.figure_place(size, yaw)
    assert min(gap(place + np.array(direction(yaw, 0)) * t / 10) for t in range(50)) > 0.3
    for metres in (2, 5, 12):
        camera = street.standing(size, yaw, metres, (416, 278), size[1])
        assert gap(camera.eye) == pytest.approx(metres)
        for height in (0, 1.8):
            x, y, w, _ = camera.matrix() @ (place[0], height, place[2], 1)
            assert 0 < x / w < 416 and 0 < y / w < 278


def test_the_figure_is_as_tall_as_the_sheet_says():
    heights = np.concatenate([part.positions[:, 1] for part in figure()])
    assert (heights.min(), heights.max()) == (0, 1.8)


@pytest.mark.parametrize("shape", [(1, 1, 3), (7, 5), (9, 13, 3), (4, 6, 4)])
def test_pillow_reads_our_png_back(shape):
    pixels = np.random.default_rng(2).integers(0, 256, shape, dtype=np.uint8)
    Image.open(io.BytesIO(png_bytes(pixels))).verify()
    assert (decoded(png_bytes(pixels)) == pixels).all()


def test_a_low_wide_model_stands_in_the_middle_of_the_fitted_view():
    plank = quad(np.array(FLOOR) * (3, 1, 0.5), colour=RED, unlit=True)
    pixels = draw_sheet([plank], "plank").fitted
    rows = np.flatnonzero([redness(row[None]) for row in pixels])
    assert (rows[0] + rows[-1]) / 2 == pytest.approx(len(pixels) / 2, abs=6)
