"""A class's limits on files (step 7) and on size, origin, sockets and fields (step 10)."""

import numpy as np
import pytest
from support.gltf_files import model, picture
from support.solids import Scene, box, run_step, sheet, together


def tile(pixels=(64, 64), repeats=1, kind="PNG", transform=None, **node):
    """A square metre that shows its texture `repeats` times each way."""
    scene, shape, slot = Scene(), sheet(2), {"index": 0}
    if transform:
        slot["extensions"] = {"KHR_texture_transform": transform}
    scene.beside["tile.img"] = picture(size=pixels, kind=kind)
    scene.add("textures", {"source": scene.add("images", {"uri": "tile.img"})})
    paint = {"pbrMetallicRoughness": {"baseColorTexture": slot}}
    scene.part("Tile", shape, paint, {"TEXCOORD_0": shape[0][:, ::2] * repeats}, **node)
    return scene


def three_boxes():
    return Scene(box(), box(2), box(3))


FILE_SIZE = sum(map(len, tile().files().values()))
EDGE_TO_EDGE = together(box(), box(1, (1, 1, 0)))
UNIT = {"min": 0, "max": 1}

LIMITS = [  # the key, the model, a limit that it just meets, one that it misses, and the message
    ("file_size", tile(), FILE_SIZE, FILE_SIZE - 1, f"{FILE_SIZE:,} bytes"),
    ("materials", three_boxes(), 3, 2, "3 materials"),
    ("nodes", three_boxes(), 3, 2, "3 nodes"),
    ("primitives", three_boxes(), 3, 2, "3 primitives"),
    ("textures", tile(), 1, 0, "1 images"),
    ("texture_size", tile((16, 128)), 128, 127, "tile.img is 16 x 128 pixels"),
    ("texture_size", tile((128, 16), kind="JPEG"), 128, 127, "128 x 16"),
    ("texture_size", tile((128, 16), kind="WEBP"), 128, 127, "128 x 16"),
    ("power_of_two", tile((64, 48)), False, True, "power of two"),
    ("uv_range", tile(repeats=2), {"max": 2}, UNIT, "TEXCOORD_0 of mesh Tile reaches 2"),
    ("uv_range", tile(transform={"offset": [-0.5, 0]}), {"min": -0.5}, UNIT, "reaches -0.5"),
    ("texel_density", tile(repeats=2), {"max": 128}, {"max": 127}, "128 pixels a metre"),
    ("texel_density", tile(scale=[4, 4, 4]), {"min": 16}, {"min": 17}, "16 pixels a metre"),
    ("non_manifold_edges", Scene(EDGE_TO_EDGE), 1, 0, "share 1 of the edges"),
]


@pytest.mark.parametrize(("key", "scene", "met", "missed", "words"), LIMITS)
def test_a_limit_on_the_files(key, scene, met, missed, words):
    def failures(limit):
        return run_step("file_pass", scene, geometry="keep", limits={key: limit}).failures

    assert failures(met) == []
    [failure] = failures(missed)
    assert words in failure


def test_a_tidy_model_meets_the_strictest_limits_and_keeps_its_bytes():
    limits = {"power_of_two": True, "uv_range": UNIT, "non_manifold_edges": 0}
    outcome = run_step("file_pass", tile((64, 32)), geometry="keep", limits=limits)
    assert (outcome.failures, outcome.made) == ([], None)


def test_an_embedded_texture_is_held_to_the_limits():
    scene = model(texture="embedded")
    assert run_step("file_pass", scene, geometry="keep", limits={"texture_size": 3}).failures


def crate(at=(0, 1, 0), **node):
    scene = Scene()
    scene.part("Crate", box((1, 2, 3), at), **node)
    return scene


def faults(scene, **policy):
    return run_step("class_fields", scene, **policy).failures


def test_size_is_measured_in_the_world_on_each_axis():
    exact = {"min": [1, 2, 3], "max": [1, 2, 3]}
    assert faults(crate(), size=exact) == []
    assert (
        "200 m high (y), and the class's most is 2 m"
        in faults(crate(scale=[1, 100, 1]), size=exact)[0]
    )
    assert (
        "1.5 m deep (z), and the class's least is 3 m"
        in faults(crate(scale=[1, 1, 0.5]), size=exact)[0]
    )


@pytest.mark.parametrize(
    "node",
    [
        {"translation": [0, 0.1, 0]},
        {"rotation": [0, 1, 0, 0]},
        {"scale": [2, 2, 2]},
        {"matrix": np.diag([1.0, 1, -1, 1]).ravel().tolist()},
    ],
)
def test_a_clean_origin_has_no_transform_on_a_root(node):
    assert faults(crate(scale=[1, 1, 1]), origin="clean") == faults(crate(**node)) == []
    assert "the root node Crate is moved" in faults(crate(**node), origin="clean")[0]


def test_a_base_origin_is_under_the_model():
    assert faults(crate(), origin="base") == []
    assert "1 m below the origin" in faults(crate((0, 0, 0)), origin="base")[0]
    assert "1.5 m to the side" in faults(crate((2, 1, 0)), origin="base")[0]


def test_a_socket_may_be_an_alias_or_the_origin():
    def grip(names, aliases=(), or_origin=False):
        sockets = {"grip": {"aliases": aliases, "or_origin": or_origin}}
        return run_step("class_fields", model(sockets=names), sockets=sockets)

    assert grip(["grip"]).numbers["sockets"] == {"grip": "grip"}
    assert grip(["handle"], ["handle"]).numbers["sockets"] == {"grip": "handle"}
    assert grip([], or_origin=True).failures == []
    assert "no node is named grip" in grip(["handle"]).failures[0]


def test_fields_are_held_to_the_class_s_schema():
    schema = {"required": ["mass"], "properties": {"mass": {"type": "number", "minimum": 0}}}
    assert faults(crate(), schema=schema, fields={"mass": 3}) == []
    assert "'mass' is a required property" in faults(crate(), schema=schema)[0]
    assert faults(crate(), schema=schema, fields={"mass": -1})[0].startswith("fields.mass: -1 is")


@pytest.mark.parametrize("schema", [{"type": "numbr"}, {"$ref": "other.json"}, {"$ref": "#"}])
def test_a_broken_schema_fails_in_one_line(schema):
    assert "not a usable JSON Schema" in faults(crate(), schema=schema)[0]
