"""A skinned, animated ball, and ways to damage it that have a safe fix, or have none."""

import numpy as np
from support import gltf_files

SAFE, UNSAFE = {}, {}  # name -> (a function that damages a draft, the validator's code)
_TYPES = {5121: "u1", 5123: "<u2", 5126: "<f4"}


def healthy():
    draft = gltf_files.model(48, skinned=True, texture="embedded")
    attributes = primitive(draft)["attributes"]
    height = values(draft, "POSITION")[:, 1].astype(float)
    share = 0.125 + np.round(height * 6) / 8
    attributes["JOINTS_0"] = draft.accessor([[0, 1, 0, 0]] * len(share), "u1")
    attributes["WEIGHTS_0"] = draft.accessor([[1 - each, each, 0, 0] for each in share])
    attributes["COLOR_0"] = draft.accessor([[1, each, 0.5, 1] for each in share])
    attributes["TANGENT"] = draft.accessor([[1, 0, 0, 1]] * len(share))
    draft.document["nodes"][1]["rotation"] = [0.28, 0, 0, 0.96]
    pbr(draft)["metallicFactor"] = 0
    return draft


def damaged(*names):
    draft = healthy()
    for name in names:
        (SAFE | UNSAFE)[name][0](draft)
    return draft


def primitive(draft):
    return draft.document["meshes"][0]["primitives"][0]


def pbr(draft):
    return draft.document["materials"][0]["pbrMetallicRoughness"]


def sampler(draft):
    return draft.document["animations"][0]["samplers"][0]


def accessor(draft, name):
    return draft.document["accessors"][primitive(draft)["attributes"].get(name, name)]


def values(draft, name):
    entry = accessor(draft, name)
    view = draft.document["bufferViews"][entry["bufferView"]]
    data = bytes(draft.binary[view["byteOffset"] :][: view["byteLength"]])
    return np.frombuffer(data, _TYPES[entry["componentType"]]).reshape(entry["count"], -1).copy()


def change(draft, name, where, new=None, times=1):
    rows = values(draft, name)
    rows[where] = rows[where] * times if new is None else new
    start = draft.document["bufferViews"][accessor(draft, name)["bufferView"]]["byteOffset"]
    draft.binary[start : start + rows.nbytes] = rows.tobytes()


def _repeat_a_joint(draft):
    weights = values(draft, "WEIGHTS_0")
    change(draft, "JOINTS_0", np.s_[:, 2], 1)
    change(draft, "WEIGHTS_0", np.s_[:, 1:3], weights[:, 1:2] / 2)


def _byte_weights(draft):
    weights = np.floor(values(draft, "WEIGHTS_0") * 255)
    primitive(draft)["attributes"]["WEIGHTS_0"] = draft.accessor(weights, "u1", normalized=True)


def _sparse_normal(draft):
    accessor(draft, "NORMAL")["sparse"] = {
        "count": 1,
        "indices": {"bufferView": draft.view(bytes([3])), "componentType": 5121},
        "values": {"bufferView": draft.view((values(draft, "NORMAL")[3] * 1.02).tobytes())},
    }


def _interleaved_normals(draft):
    rows = np.hstack([values(draft, "POSITION"), values(draft, "NORMAL") * np.float32(2)])
    view = draft.view(rows.tobytes(), byteStride=24)
    accessor(draft, "POSITION").update(bufferView=view)
    accessor(draft, "NORMAL").update(bufferView=view, byteOffset=12)


def _tiny_negative_weight(draft):
    change(draft, "JOINTS_0", 0, [0, 1, 0, 0])
    change(draft, "WEIGHTS_0", 0, values(draft, "WEIGHTS_0")[0] + [0, 0, 0, -1e-8])


def _positions_as_normals(draft):
    attributes = primitive(draft)["attributes"]
    attributes["NORMAL"] = attributes["POSITION"]
    draft.document["bufferViews"][accessor(draft, "POSITION")["bufferView"]]["byteStride"] = 12


def _normals_over_positions(draft):
    view = accessor(draft, "POSITION")["bufferView"]
    accessor(draft, "NORMAL")["bufferView"] = view
    draft.document["bufferViews"][view]["byteStride"] = 12


_UNIT = "ACCESSOR_VECTOR3_NON_UNIT"
_SUM = "ACCESSOR_WEIGHTS_NON_NORMALIZED"
_CLAMP = "ACCESSOR_NON_CLAMPED"
SAFE |= {
    "skeleton": (lambda d: d.document["skins"][0].update(skeleton=1), "SKIN_SKELETON_INVALID"),
    "colour": (lambda d: change(d, "COLOR_0", np.s_[:, 0], 1.0000001), _CLAMP),
    "factor": (lambda d: pbr(d).update(roughnessFactor=1.0000001), "VALUE_NOT_IN_RANGE"),
    "colour factor": (
        lambda d: pbr(d).update(baseColorFactor=[1.0001, 1, 1, 1]),
        "VALUE_NOT_IN_RANGE",
    ),
    "stale bounds": (
        lambda d: accessor(d, "POSITION").update(max=[9, 0, 9]),
        "ACCESSOR_MAX_MISMATCH",
    ),
    "no bounds": (
        lambda d: accessor(d, "POSITION").pop("min"),
        "MESH_PRIMITIVE_POSITION_ACCESSOR_WITHOUT_BOUNDS",
    ),
    "no time bounds": (
        lambda d: accessor(d, sampler(d)["input"]).pop("max"),
        "ANIMATION_SAMPLER_INPUT_ACCESSOR_WITHOUT_BOUNDS",
    ),
    "early key": (
        lambda d: change(d, sampler(d)["input"], 0, -1e-7),
        "ACCESSOR_ANIMATION_INPUT_NEGATIVE",
    ),
    "long normals": (lambda d: change(d, "NORMAL", np.s_[::2], times=3), _UNIT),
    "sparse normal": (_sparse_normal, _UNIT),
    "interleaved normals": (_interleaved_normals, _UNIT),
    "unused tangent": (lambda d: change(d, "TANGENT", 2, 0), "ACCESSOR_INVALID_SIGN"),
    "light weights": (lambda d: change(d, "WEIGHTS_0", np.s_[::2], times=0.7), _SUM),
    "byte weights": (_byte_weights, _SUM),
    "negative weight": (_tiny_negative_weight, "ACCESSOR_WEIGHTS_NEGATIVE"),
    "repeated joint": (_repeat_a_joint, "ACCESSOR_JOINTS_INDEX_DUPLICATE"),
    "idle joint": (lambda d: change(d, "JOINTS_0", np.s_[:, 3], 255), "ACCESSOR_JOINTS_INDEX_OOB"),
    "bind matrix": (
        lambda d: change(d, d.document["skins"][0]["inverseBindMatrices"], (0, 15), 0.9999999),
        "ACCESSOR_INVALID_IBM",
    ),
    "node rotation": (
        lambda d: d.document["nodes"][1].update(rotation=[0.14, 0, 0, 0.48]),
        "ROTATION_NON_UNIT",
    ),
    "clip rotation": (
        lambda d: change(d, sampler(d)["output"], 1, times=0.9),
        "ACCESSOR_ANIMATION_SAMPLER_OUTPUT_NON_NORMALIZED_QUATERNION",
    ),
    "empty list": (lambda d: d.document["nodes"][1].update(children=[]), "EMPTY_ENTITY"),
    "null name": (lambda d: d.document["skins"][0].update(name=None), "TYPE_MISMATCH"),
    "image type": (
        lambda d: d.document["images"][0].update(mimeType="image/jpeg"),
        "IMAGE_MIME_TYPE_INVALID",
    ),
    "unlisted extension": (
        lambda d: d.document["materials"][0].update(extensions={"KHR_materials_ior": {}}),
        "UNDECLARED_EXTENSION",
    ),
}
UNSAFE |= {
    "bright colour": (lambda d: change(d, "COLOR_0", np.s_[:, 0], 255), _CLAMP),
    "large factor": (lambda d: pbr(d).update(roughnessFactor=1.5), "VALUE_NOT_IN_RANGE"),
    "no normal": (lambda d: change(d, "NORMAL", 3, 0), _UNIT),
    "no weight": (lambda d: change(d, "WEIGHTS_0", 3, 0), _SUM),
    "lost joint": (lambda d: change(d, "JOINTS_0", (3, 1), 9), "ACCESSOR_JOINTS_INDEX_OOB"),
    "no rotation": (
        lambda d: d.document["nodes"][1].update(rotation=[0, 0, 0, 0]),
        "ROTATION_NON_UNIT",
    ),
    "not a number": (lambda d: change(d, "POSITION", 3, np.nan), "ACCESSOR_INVALID_FLOAT"),
    "positions as normals": (_positions_as_normals, _UNIT),
    "normals over positions": (_normals_over_positions, _UNIT),
}
