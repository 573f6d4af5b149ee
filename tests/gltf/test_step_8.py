"""What step 8 refuses in a model that the Khronos validator calls valid."""

import math
import struct

import DracoPy
import numpy as np
import pytest
from support.gltf_files import LFS_POINTER, ball, model, picture
from support.gltf_giants import primitive
from support.gltf_packed import with_draco, with_meshopt

from stepseal.gltf.validate import validate
from stepseal.gltf.validate.draco_header import draco_claim
from stepseal.steps import validate as step
from stepseal.steps.job import Job


def failures(draft):
    bundle = draft.bundle()
    assert validate(bundle).errors == []
    return " ".join(step.run(Job("model", {}, {"model": bundle})).failures)


def with_instances(**attributes):
    draft = model(instances=2)
    (instancing,) = draft.document["nodes"][0]["extensions"].values()
    for name, rows in attributes.items():
        instancing["attributes"][name] = rows if rows == 99 else draft.accessor(rows)
    return draft


def with_image(data):
    draft = model(texture="a.png")
    draft.beside["a.png"] = data
    return draft


def ktx2(level_bytes):
    header = struct.pack("<9I32x3Q", 0, 1, 4, 4, 0, 0, 1, 1, 0, 104, level_bytes, level_bytes)
    return b"\xabKTX 20\xbb\r\n\x1a\n" + header + bytes(16)


@pytest.mark.parametrize(
    "make",
    [
        lambda: model(texture="embedded", skinned=True),
        with_draco,
        lambda: with_draco(preserve_order=True, create_metadata=True),
        with_meshopt,
        lambda: with_instances(ROTATION=[[0, 0, 0, 1]] * 2, _ID=[1, 2]),
        lambda: with_image(picture(kind="JPEG")),
        lambda: with_image(ktx2(16)),
    ],
)
def test_a_sound_model_passes(make):
    assert failures(make()) == ""


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: with_draco(lambda data: data[: len(data) // 2]), "Draco data is damaged"),
        (lambda: with_draco(lambda data: bytes(len(data))), "Draco data is damaged"),
        (lambda: with_meshopt(lambda data: data[:-5]), "meshopt data is damaged"),
        (lambda: with_meshopt(count=9), "INVALID_COMPRESSION"),
        (lambda: with_meshopt(filter="QUATERNION"), "INVALID_COMPRESSION"),
        (lambda: with_meshopt(buffer=7), "UNRESOLVED_REFERENCE"),
        (lambda: with_meshopt(scale=math.nan), "ACCESSOR_INVALID_FLOAT"),
        (lambda: with_instances(SCALE=[[1, 1, 1]] * 3), "differ in length"),
        (lambda: with_instances(SCALE=[1, 1]), "SCALE of that type"),
        (lambda: with_instances(ROTATION=[[0, 0, 0, 2]] * 2), "length other than 1"),
        (lambda: with_instances(SCALE=99), "UNRESOLVED_REFERENCE"),
        (lambda: with_image(picture(size=(64, 64))[:-60]), "the image is damaged"),
        (lambda: with_image(picture(size=(64, 64), kind="JPEG")[:-30]), "the image is damaged"),
        (lambda: with_image(picture(kind="GIF")), "not a PNG"),
        (lambda: with_image(LFS_POINTER), "git lfs pull"),
        (lambda: with_image(ktx2(17)), "cut short"),
    ],
)
def test_damage_that_only_decoding_shows_fails(make, words):
    assert words in failures(make())


@pytest.mark.parametrize("count", [33, 39])
def test_draco_data_must_hold_as_many_triangles_as_are_declared(count):
    draft = with_draco()
    draft.document["accessors"][primitive(draft)["indices"]]["count"] = count
    assert f"declares {count // 3} triangles and decodes to 12" in failures(draft)


@pytest.mark.parametrize("sequential", [False, True])
@pytest.mark.parametrize("metadata", [False, True])
def test_the_header_of_a_draco_stream_gives_its_counts(sequential, metadata):
    positions, faces = ball(400)
    named = {"heat": np.zeros((len(positions), 1), np.float32)} if metadata else None
    stream = DracoPy.encode(
        positions,
        faces,
        preserve_order=sequential,
        create_metadata=metadata,
        generic_attributes=named,
    )
    assert draco_claim(memoryview(stream)) == (400, len(positions))
    assert draco_claim(memoryview(stream[:12])) is None


def test_an_unknown_extension_fails_only_when_it_is_required():
    optional, required = model(), model()
    optional.use("ACME_new")
    required.use("ACME_new", required=True)
    assert failures(optional) == ""
    assert "without ACME_new" in failures(required)


def test_a_buffer_with_no_data_fails():
    draft = model()
    draft.document["bufferViews"][0]["buffer"] = draft.add("buffers", {"byteLength": 96})
    assert "it has no data" in failures(draft)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda draft: draft.document.update(scenes=[{}]),
        lambda draft: draft.document["nodes"][0].update(scale=[0, 0, 0]),
        lambda draft: primitive(draft).update(mode=1),
        lambda draft: primitive(draft).update(indices=draft.accessor([0, 0, 1], "u2")),
        lambda draft: primitive(draft)["attributes"].pop("POSITION"),
    ],
)
def test_a_model_that_draws_nothing_fails(spoil):
    draft = model()
    spoil(draft)
    assert "draws nothing" in failures(draft)


def test_many_errors_of_a_kind_are_one_line():
    draft = model(copies=50)
    for node in draft.document["nodes"]:
        node["mesh"] = 7
    (line,) = step.run(Job("model", {}, {"model": draft.bundle()})).failures
    assert line.startswith("UNRESOLVED_REFERENCE /nodes/0/mesh") and "49 more like it" in line
