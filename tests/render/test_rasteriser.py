import math
from dataclasses import replace

import numpy as np
import pytest
from support.surfaces import BLUE, FACING_Z, GREEN, RED, WHITE, WHOLE_IMAGE, box, quad, texture

from stepseal.errors import UsageError
from stepseal.geometry.surface import CLAMP, MIRROR, REPEAT, Surface, Texture
from stepseal.render import draw_view, exact, prepare
from stepseal.render.camera import Camera
from stepseal.render.views import shoot

FRAME = ((-1, -1, 0), (1, 1, 0))
BACKDROP = (118, 118, 118)


def front(*surfaces, size=64, **options):
    """Head on and zoomed so that a default quad just overfills the picture."""
    options = {"yaw": 0, "pitch": 0, "zoom": 1.53, "frame": FRAME, "bare": True} | options
    return draw_view(surfaces, size=size, **options)


def colours(pixels):
    return {tuple(colour) for colour in pixels.reshape(-1, 3).tolist()}


def srgb(linear):
    return 255 * (1.055 * linear ** (1 / 2.4) - 0.055)


def test_our_sines_and_curves_agree_with_the_maths_library():
    for degrees in range(-725, 725, 7):
        assert exact.sine(degrees) == pytest.approx(math.sin(math.radians(degrees)), abs=1e-13)
    assert srgb(exact.TO_LINEAR[11:]) == pytest.approx(np.arange(11, 256))


def test_every_unlit_texel_value_comes_out_as_it_went_in():
    ramp = np.full((16, 16, 4), 255, np.uint8)
    ramp[..., 0] = np.arange(256).reshape(16, 16)
    seen = front(quad(texture=Texture(ramp, nearest=True), unlit=True), size=128)
    assert (seen[4::8, 4::8, 0] == ramp[..., 0]).all()


def test_the_nearer_face_wins_in_either_order():
    near, far = quad(at=(0, 0, 0.01), colour=RED, unlit=True), quad(colour=BLUE, unlit=True)
    assert colours(front(near, far)) == colours(front(far, near)) == {(255, 0, 0)}


def test_a_back_face_is_drawn_only_if_double_sided_and_is_then_lit_like_a_front():
    assert colours(front(quad(FACING_Z[::-1]))) == {BACKDROP}
    assert (front(quad(FACING_Z[::-1], double_sided=True)) == front(quad())).all()


@pytest.mark.parametrize(
    ("wrap", "expected"), [(REPEAT, "RBRBRB"), (MIRROR, "BRRBBR"), (CLAMP, "RRRBBB")]
)
def test_wrap_modes(wrap, expected):
    uvs = [(-1, 0), (2, 0), (2, 0), (-1, 0)]
    stripes = texture([[RED, BLUE]], wrap=(wrap, REPEAT), nearest=True)
    row = front(quad(uvs=uvs, texture=stripes, unlit=True), size=60)[30, 5::10]
    assert "".join("R" if red > blue else "B" for red, _, blue in row) == expected


def test_filtering_blends_texels_unless_the_sampler_says_nearest():
    def shades(**options):
        return len(colours(front(quad(texture=texture([[RED, BLUE]], **options), unlit=True))))

    assert shades(nearest=True) <= 4  # two texels, and the smoothed edges between them
    assert shades() > 20


def test_a_fine_pattern_averages_out_in_the_distance():
    noise = np.random.default_rng(1).integers(0, 2, (512, 512, 1)).repeat(4, axis=2)
    seen = front(quad(texture=texture(noise, nearest=True), unlit=True))
    assert np.isin(seen, (0, 255)).mean() < 0.2


@pytest.mark.parametrize("zoom", [1, 0.2, 0.03])
def test_a_palette_swatch_never_takes_its_neighbours_colour(zoom):
    palette = np.tile(RED, (64, 64, 1))
    palette[16:32, 16:32] = GREEN
    uvs = (16.5 + 15 * np.array(WHOLE_IMAGE)) / 64
    seen = front(quad(uvs=uvs, texture=texture(palette), unlit=True), yaw=70, pitch=25, zoom=zoom)
    assert (seen[..., 1] > seen[..., 0]).any()
    assert (seen[..., 0] == seen[..., 2]).all()


def test_a_floor_that_passes_behind_the_eye_is_textured_in_true_perspective():
    floor = [(-50, 0, 12), (50, 0, 12), (50, 0, -20), (-50, 0, -20)]
    halves = texture([[RED], [BLUE]], nearest=True)  # they meet at z = -4
    stage = prepare([quad(floor, texture=halves, unlit=True)], np.zeros(3))
    camera = Camera(np.array([0.0, 1, 0]), 0.0, 0.0, 1.0, (200, 200), 1.0)
    column = [tuple(pixel) for pixel in shoot(stage, camera, ["day"]).pictures[0, :, 100].tolist()]
    # A point d metres ahead is 100 / d pixels under the horizon.
    assert column == [BACKDROP] * 105 + [(255, 0, 0)] * 20 + [(0, 0, 255)] * 75


def test_shared_edges_leave_no_cracks_and_are_not_blended_twice():
    points = np.array([(x, y, 0) for y in range(-8, 9) for x in range(-8, 9)]) / 8
    corner = np.array([y * 17 + x for y in range(16) for x in range(16)])[:, None]
    faces = np.vstack([corner + np.array(steps) for steps in ([0, 1, 18], [0, 18, 17])])
    glass = quad(colour=(1, 0, 0, 0.5), alpha_mode="BLEND", unlit=True).material
    assert len(colours(front(Surface(points, faces, material=glass)))) == 1


def test_edges_are_smoothed():
    assert len(colours(front(quad(unlit=True), yaw=20, pitch=20, zoom=1))) == 5


def test_vertex_colours_multiply_the_material():
    seen = front(quad(colours=[(0.5, 1, 0, 1)] * 4, colour=(0.5, 1, 1, 1), unlit=True))
    assert colours(seen) == {(round(srgb(0.25)), 255, 0)}


@pytest.mark.parametrize(
    ("mode", "cutoff", "drawn"), [("MASK", 0.5, False), ("MASK", 0.3, True), ("OPAQUE", 0.5, True)]
)
def test_alpha_mask(mode, cutoff, drawn):
    seen = front(quad(colour=(1, 0, 0, 0.4), alpha_mode=mode, alpha_cutoff=cutoff, unlit=True))
    assert colours(seen) == {(255, 0, 0) if drawn else BACKDROP}


def test_glass_blends_front_to_back_in_any_order_and_not_from_behind_a_wall():
    def pane(colour, z):
        return quad(at=(0, 0, z), colour=(*colour[:3], 0.5), alpha_mode="BLEND", unlit=True)

    layers = [pane(RED, 0.02), pane(GREEN, 0.01), quad(colour=BLUE, unlit=True), pane(WHITE, -0.01)]
    for order in (layers, layers[::-1]):
        assert front(*order)[32, 20] == pytest.approx(srgb(np.array([0.5, 0.25, 0.25])), abs=1)


def test_night_is_darker_than_day_but_not_black_and_spares_a_glow():
    plain, glowing = quad(colour=(0.5, 0.5, 0.5, 1)), quad(colour=(0, 0, 0, 1), emissive=(1, 0, 0))
    assert 60 < front(plain, light="night").mean() < 0.7 * front(plain).mean()
    assert front(glowing, light="night")[..., 0].min() == 255


def test_a_smooth_surface_has_a_highlight_and_a_rough_one_has_none():
    def brightest(roughness):
        dark = quad(colour=(0, 0, 0, 1), roughness=roughness)
        normals = np.array([(-2, 0, 1), (1, 0, 1), (1, 2, 1), (-2, 2, 1)], np.float32)
        return front(replace(dark, normals=normals)).max()

    assert brightest(1) < 60 < 200 < brightest(0.2)


@pytest.mark.parametrize("floor", [True, False])
def test_a_roof_shades_the_model_or_the_ground_under_it(floor):
    level = np.array([(-3, 0, 3), (3, 0, 3), (3, 0, -3), (-3, 0, -3)])
    base = quad(level if floor else level / 1000, colour=(0.4, 0.4, 0.4, 1))

    def brightness(alpha):
        roof = quad(level[::-1], at=(0, 1, 0), colour=(1, 1, 1, alpha), alpha_mode="MASK")
        return front(base, roof, pitch=80, bare=False).mean()

    assert brightness(1) < 0.85 * brightness(0)


@pytest.mark.parametrize("pitch", [-90, -30, 0, 45, 90])
def test_a_bare_view_depends_only_on_the_faces_that_are_seen(pitch):
    def view(*surfaces):
        return front(*surfaces, yaw=130, pitch=pitch, zoom=1)

    assert (view(box()) == view(box(0.4, (0.1, 0.2, 0)), box())).all()
    assert (view(box()) != view(box(0.4, (0.5, 0.5, 0.5)), box())).any()


def test_a_prepared_stage_draws_the_same_and_a_turn_does_not():
    surfaces = [box(), box(0.5, (1, 0, 0), colour=RED)]
    first = draw_view(surfaces, size=(60, 40))
    assert first.shape == (40, 60, 3)
    assert (draw_view(prepare(surfaces), size=(60, 40)) == first).all()
    assert (draw_view(surfaces, size=(60, 40), yaw=100) != first).any()


def test_unused_and_non_finite_vertices_change_nothing():
    cube = box()
    spoilt = Surface(
        np.vstack([cube.positions, [(900, 0, 0), (np.nan, 0, 0), (0, np.inf, 0)]]),
        np.vstack([cube.triangles, [(0, 1, 9), (10, 2, 3)]]),
        uvs=np.full((11, 2), np.nan, np.float32),
        material=replace(cube.material, texture=texture([[WHITE]])),
    )
    assert (draw_view([spoilt], size=48) == draw_view([cube], size=48)).all()


@pytest.mark.parametrize("wrong", [{"light": "dusk"}, {"size": 0}, {"zoom": 0}, {"yaw": math.nan}])
def test_a_wrong_call_is_a_usage_error(wrong):
    with pytest.raises(UsageError):
        draw_view([box()], **wrong)


def test_an_index_out_of_range_never_reaches_a_kernel():
    with pytest.raises(ValueError, match="vertex"):
        draw_view([replace(box(), triangles=np.array([[0, 1, 8]]))])
