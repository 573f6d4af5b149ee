"""Documents of a few objects and no picture, which damage to a whole model doesn't reach."""

import json

import pytest
from support.gltf_files import data_uri
from support.khronos import codes, khronos_answers, our_answer, our_report

LIGHTS = "KHR_lights_punctual"


def skin(*joints, **more):
    """Nodes 0 and 1 are one tree; 2 and 3 stand alone."""
    return {"nodes": [{"children": [1]}, {}, {}, {}], "skins": [{"joints": joints, **more}]}


def accessor(shape, kind, **more):
    return {
        "buffers": [{"byteLength": 16, "uri": data_uri(bytes(16))}],
        "bufferViews": [{"buffer": 0, "byteLength": 16}],
        "accessors": [{"bufferView": 0, "type": shape, "componentType": kind, "count": 2, **more}],
    }


def sparse(count, offset):
    indices = {"bufferView": 0, "componentType": 5121}
    return {"count": count, "indices": indices, "values": {"bufferView": 0, "byteOffset": offset}}


def lamp(body):
    return {"extensionsUsed": [LIGHTS], "nodes": [{"extensions": {LIGHTS: body}}]}


CASES = {
    "one tree": (skin(1, 0, skeleton=0), ""),
    "two trees": (skin(0, 1, 2), "SKIN_NO_COMMON_ROOT"),
    "three trees": (skin(0, 2, 3), ""),
    "a skeleton above the last tree": (skin(2, 3, 1, skeleton=0), ""),
    "a skeleton above the first": (skin(1, 2, 3, skeleton=0), "SKIN_SKELETON_INVALID"),
    "no skin, no mesh": ({"nodes": [{"skin": 3}]}, "UNRESOLVED_REFERENCE UNSATISFIED_DEPENDENCY"),
    "no lights": (lamp({"light": 2}), "UNSATISFIED_DEPENDENCY"),
    "no lights, no light": (lamp({}), "UNDEFINED_PROPERTY UNSATISFIED_DEPENDENCY"),
    "unknown type": (accessor("VEC5", 5126, byteOffset=16), ""),
    "unknown type, outside": (accessor("VEC5", 5126, byteOffset=20), "ACCESSOR_TOO_LONG"),
    "unknown type, unaligned": (
        accessor("VEC5", 5123, byteOffset=1),
        "ACCESSOR_OFFSET_ALIGNMENT ACCESSOR_TOTAL_OFFSET_ALIGNMENT",
    ),
    "unknown type, sparse": (accessor("VEC5", 5121, sparse=sparse(1, 17)), "ACCESSOR_TOO_LONG"),
    "unknown component": (accessor("SCALAR", 5124, sparse=sparse(2, 0)), ""),
    "a URL": ({"images": [{"uri": "https://example.invalid/a.png"}]}, "IO_ERROR"),
}


def as_file(document):
    return "a.gltf", {"a.gltf": json.dumps({"asset": {"version": "2.0"}, **document}).encode()}


@pytest.mark.parametrize(("document", "expected"), CASES.values(), ids=CASES)
def test_each_gets_its_codes(document, expected):
    assert our_answer(*as_file(document)).codes == set(expected.split())


def test_a_skin_that_passes_with_several_roots_draws_a_warning():
    assert codes(our_report(*as_file(skin(0, 2, 3))).warnings) == {"SKIN_NO_COMMON_ROOT"}
    assert our_report(*as_file(skin(0, 1))).warnings == []


@pytest.mark.npm
def test_the_codes_are_those_of_the_khronos_validator():
    answers = khronos_answers([as_file(document) for document, _ in CASES.values()])
    assert [answer.codes for answer in answers] == [set(c.split()) for _, c in CASES.values()]
