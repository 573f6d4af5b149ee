"""The kit API, held against the standard library, Pillow and trimesh."""

import io
import math

import numpy as np
import pytest
import trimesh
from PIL import Image

from stepseal import kit
from stepseal.kit import Model, Random, Shape, Vec, box

SQUARE = [(0, 0), (1, 0), (1, 1), (0, 1)]
ELL = [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]


def solid(shape):
    model = Model()
    model.part("a", shape)
    mesh = trimesh.load_mesh(io.BytesIO(model.glb()), "glb")
    return trimesh.Trimesh(mesh.vertices, mesh.faces)


@pytest.mark.parametrize(
    ("shape", "volume"),
    [
        (box(1, 2, 3), 6),
        (box(1, 2, 3).mirrored(), 6),
        (box(1, 2, 3).scaled(-2).turned(10, 20, 30), 48),
        (kit.ball(1, detail=4), 4 / 3 * math.pi),
        (kit.hull([*((x, y, z) for x, y in SQUARE for z in (0, 1)), (0.5, 0.5, 1)]), 1),
        (kit.prism(ELL, 2), 6),
        (kit.prism(ELL[::-1], 2), 6),
        (kit.lathe([(1, 0), (0, 3)], sides=4), 2),
        (kit.tube([(0, 0, 0), (1, 0, 0), (3, 0, 0)], 1, sides=4), 6),
        (kit.loft([[(x, 0, z) for x, z in SQUARE], [(0, 3, 0)]]), 1),
        (Shape(np.eye(4, 3), np.array([(0, 1, 2), (0, 3, 1), (1, 3, 2), (2, 3, 0)])), 1 / 6),
    ],
)
def test_solids_are_closed_and_face_outward(shape, volume):
    mesh = solid(shape)
    assert mesh.is_volume
    assert mesh.volume == pytest.approx(volume, rel=0.003)


def test_sines_agree_with_the_maths_library():
    for degrees in np.linspace(-800, 800, 997):
        assert kit.sin(degrees) == pytest.approx(math.sin(math.radians(degrees)), abs=1e-14)
        assert kit.cos(degrees) == pytest.approx(math.cos(math.radians(degrees)), abs=1e-14)
    assert (kit.sin(180), kit.cos(90), kit.sin(90)) == (0, 0, 1)


def test_turns_go_about_x_then_y_then_z():
    matrix = trimesh.transformations.euler_matrix(*np.radians([20, 50, -70]), "sxyz")
    assert Vec(1, 2, 3).turned(20, 50, -70) == pytest.approx(matrix[:3, :3] @ (1, 2, 3))


def test_draws_follow_their_seed_and_reach_both_ends():
    def draws(seed):
        random = Random(seed)
        return [random.whole(1, 4) for _ in range(100)]

    assert draws(1) == draws(1) != draws(2)
    assert set(draws(1)) == {1, 2, 3, 4}


def test_noise_is_smooth_and_bounded():
    line = np.array([kit.noise((x / 100 - 10, 0.3, 0.7), 5) for x in range(2000)])
    assert -1 <= line.min() < -0.3 < 0.3 < line.max() <= 1
    assert np.abs(np.diff(line)).max() < 0.031


def test_a_texture_decodes_to_its_pixels():
    pixels = np.random.default_rng(1).integers(0, 256, (70, 70, 4))
    for row in range(70):
        pixels[row, :row] = pixels[row, 0]  # runs of many lengths
    data = kit.png(70, 70, lambda u, v: pixels[int(v * 70), int(u * 70)] / 255)
    assert np.array_equal(np.asarray(Image.open(io.BytesIO(data))), pixels)
