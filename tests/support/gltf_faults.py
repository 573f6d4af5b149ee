"""A case for each error code of the Khronos validator, with the codes that it gave."""

import math
import struct

from support.gltf_damage import GONE, changed, rich, with_element
from support.gltf_files import chunk, data_uri, picture, wrap

SURFACE = "materials/0/pbrMetallicRoughness"
SKINNED, PLAIN = "meshes/0/primitives/0", "meshes/1/primitives/0"

# A place in the JSON of `rich()`, its new value, and the codes.
PROPERTIES = [
    ("accessors/0/min/0", 1.5, "ACCESSOR_ELEMENT_OUT_OF_MIN_BOUND ACCESSOR_MIN_MISMATCH"),
    ("skins/0/joints", [1], "ACCESSOR_JOINTS_INDEX_OOB ACCESSOR_WEIGHTS_NON_NORMALIZED"),
    (
        "accessors/15/byteOffset",
        2,
        "ACCESSOR_ELEMENT_OUT_OF_MAX_BOUND ACCESSOR_MATRIX_ALIGNMENT "
        "ACCESSOR_MAX_MISMATCH ACCESSOR_MIN_MISMATCH",
    ),
    ("accessors/0/max/0", 1.5, "ACCESSOR_MAX_MISMATCH"),
    ("accessors/0/min/0", -1, "ACCESSOR_MIN_MISMATCH"),
    ("accessors/8/normalized", True, "ACCESSOR_NORMALIZED_INVALID"),
    (
        "accessors/10/sparse/values/byteOffset",
        1,
        "ACCESSOR_OFFSET_ALIGNMENT ACCESSOR_TOO_LONG ACCESSOR_TOTAL_OFFSET_ALIGNMENT",
    ),
    ("bufferViews/5/byteStride", 12, "ACCESSOR_SMALL_BYTESTRIDE"),
    ("accessors/10/sparse/count", 70000, "ACCESSOR_SPARSE_COUNT_OUT_OF_RANGE ACCESSOR_TOO_LONG"),
    (
        "accessors/10/count",
        2,
        "ACCESSOR_SPARSE_INDEX_OOB MESH_PRIMITIVE_MORPH_TARGET_INVALID_ATTRIBUTE_COUNT",
    ),
    ("bufferViews/1/byteLength", 1, "ACCESSOR_TOO_LONG"),
    ("bufferViews/2/byteOffset", 1, "ACCESSOR_TOTAL_OFFSET_ALIGNMENT"),
    ("animations/0/samplers/3/output", 17, "ACCESSOR_USAGE_OVERRIDE"),
    ("animations/0/channels/0/target/node", 3, "ANIMATION_CHANNEL_TARGET_NODE_MATRIX"),
    ("nodes/0", {}, "ANIMATION_CHANNEL_TARGET_NODE_WEIGHTS_NO_MORPHS"),
    ("animations/0/channels/1/target/node", 1, "ANIMATION_DUPLICATE_TARGETS"),
    ("bufferViews/19/byteStride", 12, "ANIMATION_SAMPLER_ACCESSOR_WITH_BYTESTRIDE"),
    ("animations/0/samplers/4/input", 15, "ANIMATION_SAMPLER_INPUT_ACCESSOR_INVALID_FORMAT"),
    (
        "accessors/17/count",
        1,
        "ACCESSOR_MAX_MISMATCH ANIMATION_SAMPLER_INPUT_ACCESSOR_TOO_FEW_ELEMENTS "
        "ANIMATION_SAMPLER_OUTPUT_ACCESSOR_INVALID_COUNT",
    ),
    ("accessors/17/min", GONE, "ANIMATION_SAMPLER_INPUT_ACCESSOR_WITHOUT_BOUNDS"),
    ("accessors/18/count", 1, "ANIMATION_SAMPLER_OUTPUT_ACCESSOR_INVALID_COUNT"),
    ("accessors/18/componentType", 5120, "ANIMATION_SAMPLER_OUTPUT_ACCESSOR_INVALID_FORMAT"),
    (f"{SURFACE}/baseColorFactor", [1, 1, 1, 1, 1], "ARRAY_LENGTH_NOT_IN_LIST"),
    (f"{SURFACE}/baseColorFactor/0", None, "ARRAY_TYPE_MISMATCH"),
    ("asset/minVersion", "2.1", "ASSET_MIN_VERSION_GREATER_THAN_VERSION"),
    ("buffers/0/byteLength", 768, "BUFFER_BYTE_LENGTH_MISMATCH"),
    ("buffers/1/uri", "data:,", "BUFFER_DATA_URI_MIME_TYPE_INVALID"),
    ("bufferViews/2/byteStride", 12, "BUFFER_VIEW_INVALID_BYTE_STRIDE"),
    ("bufferViews/0/target", 34962, "BUFFER_VIEW_TARGET_OVERRIDE"),
    ("bufferViews/16/byteStride", 12, "BUFFER_VIEW_TOO_BIG_BYTE_STRIDE"),
    ("cameras/1/orthographic/xmag", 0, "CAMERA_XMAG_YMAG_ZERO"),
    ("cameras/0/perspective/znear", 70000, "CAMERA_ZFAR_LEQUAL_ZNEAR"),
    ("skins/0/joints/0", 2, "DUPLICATE_ELEMENTS"),
    (f"{SURFACE}/baseColorFactor", [], "EMPTY_ENTITY"),
    ("bufferViews/0/byteStride", 12, "IMAGE_BUFFER_VIEW_WITH_BYTESTRIDE"),
    ("images/0/mimeType", "image/jpeg", "IMAGE_MIME_TYPE_INVALID"),
    ("extensionsUsed", GONE, "IMAGE_NON_ENABLED_MIME_TYPE UNDECLARED_EXTENSION"),
    ("accessors/4/min/0", 70000, "INVALID_GL_VALUE"),
    ("accessors/16/count", 1, "INVALID_IBM_ACCESSOR_COUNT"),
    ("bufferViews/0/buffer", -1, "INVALID_INDEX"),
    ("buffers/1/uri", ":", "INVALID_URI"),
    ("buffers/1/uri", "x", "IO_ERROR"),
    (
        "animations/0/channels/4/target/path",
        "x",
        "KHR_ANIMATION_POINTER_ANIMATION_CHANNEL_TARGET_PATH",
    ),
    (
        "extensions/KHR_lights_punctual/lights/0/spot",
        {"innerConeAngle": 1},
        "KHR_LIGHTS_PUNCTUAL_LIGHT_SPOT_ANGLES",
    ),
    (
        f"{PLAIN}/extensions/KHR_materials_variants/mappings/0/variants/0",
        1,
        "KHR_MATERIALS_VARIANTS_NON_UNIQUE_VARIANT",
    ),
    ("meshes/0/weights", [0.5, 0.5], "MESH_INVALID_WEIGHTS_COUNT"),
    ("accessors/8/componentType", 5120, "MESH_PRIMITIVE_ACCESSOR_UNALIGNED"),
    ("accessors/3/bufferView", 4, "MESH_PRIMITIVE_ACCESSOR_WITHOUT_BYTESTRIDE"),
    ("accessors/1/componentType", 5124, "MESH_PRIMITIVE_ATTRIBUTES_ACCESSOR_INVALID_FORMAT"),
    ("accessors/8/componentType", 5125, "MESH_PRIMITIVE_ATTRIBUTES_ACCESSOR_UNSIGNED_INT"),
    (f"{PLAIN}/attributes/COLOR_1", 1, "MESH_PRIMITIVE_INDEXED_SEMANTIC_CONTINUITY"),
    ("accessors/9/normalized", True, "MESH_PRIMITIVE_INDICES_ACCESSOR_INVALID_FORMAT"),
    (
        "bufferViews/12/byteStride",
        12,
        "ACCESSOR_TOO_LONG BUFFER_VIEW_INVALID_BYTE_STRIDE "
        "BUFFER_VIEW_TOO_BIG_BYTE_STRIDE MESH_PRIMITIVE_INDICES_ACCESSOR_WITH_BYTESTRIDE",
    ),
    (f"{SKINNED}/attributes/unheard", 1, "MESH_PRIMITIVE_INVALID_ATTRIBUTE"),
    (f"{PLAIN}/attributes/JOINTS_0", 6, "MESH_PRIMITIVE_JOINTS_WEIGHTS_MISMATCH"),
    ("accessors/10/count", 4, "MESH_PRIMITIVE_MORPH_TARGET_INVALID_ATTRIBUTE_COUNT"),
    (f"{SKINNED}/attributes/POSITION", GONE, "MESH_PRIMITIVE_MORPH_TARGET_NO_BASE_ACCESSOR"),
    ("accessors/0/min", GONE, "MESH_PRIMITIVE_POSITION_ACCESSOR_WITHOUT_BOUNDS"),
    (
        f"{SURFACE}/baseColorTexture/extensions/KHR_texture_transform/texCoord",
        2,
        "MESH_PRIMITIVE_TOO_FEW_TEXCOORDS",
    ),
    ("accessors/2/count", 1, "MESH_PRIMITIVE_UNEQUAL_ACCESSOR_COUNT"),
    ("nodes/3/matrix/0", 70000, "NODE_MATRIX_NON_TRS"),
    ("nodes/3/scale", [2, 2, 2], "NODE_MATRIX_TRS"),
    ("nodes/1/children", [2, 3, 3], "DUPLICATE_ELEMENTS NODE_PARENT_OVERRIDE"),
    ("scenes/0/nodes", [0], "NODE_SKIN_NO_SCENE"),
    ("nodes/3/skin", 0, "NODE_SKIN_WITH_NON_SKINNED_MESH"),
    ("nodes/0/weights", [1, 1], "NODE_WEIGHTS_INVALID"),
    ("images/0", {}, "ONE_OF_MISMATCH"),
    ("asset/version", "x", "PATTERN_MISMATCH"),
    ("nodes/2/rotation/0", 1, "ROTATION_NON_UNIT"),
    ("nodes/0/children", [1], "SCENE_NON_ROOT_NODE"),
    (
        "bufferViews/17/byteStride",
        12,
        "ACCESSOR_SMALL_BYTESTRIDE SKIN_IBM_ACCESSOR_WITH_BYTESTRIDE",
    ),
    ("accessors/16/componentType", 5120, "SKIN_IBM_INVALID_FORMAT"),
    ("nodes", GONE, "SKIN_NO_COMMON_ROOT UNRESOLVED_REFERENCE"),
    ("skins/0/skeleton", 0, "SKIN_SKELETON_INVALID"),
    ("asset", "x", "TYPE_MISMATCH"),
    ("asset/extensions", {"EXT_unheard": {}}, "UNDECLARED_EXTENSION"),
    ("asset", GONE, "UNDEFINED_PROPERTY"),
    ("asset/extensions", {"KHR_materials_unlit": {}}, "UNEXPECTED_EXTENSION_OBJECT"),
    ("asset/version", "3.0", "UNKNOWN_ASSET_MAJOR_VERSION"),
    ("images/0/mimeType", GONE, "UNSATISFIED_DEPENDENCY"),
    ("buffers/0/byteLength", 0, "VALUE_NOT_IN_RANGE"),
    ("nodes/4/children", [4], "NODE_LOOP SCENE_NON_ROOT_NODE"),
    ("nodes/3/mesh", 9, "UNRESOLVED_REFERENCE"),
    ("bufferViews/0/byteLength", 70000, "BUFFER_VIEW_TOO_LONG"),
    ("bufferViews/4/byteStride", 14, "ACCESSOR_TOO_LONG VALUE_MULTIPLE_OF"),
    ("textures/0/source", 2, "TEXTURE_INVALID_IMAGE_MIME_TYPE"),
    (
        "animations/0/channels/4/target/node",
        2,
        "KHR_ANIMATION_POINTER_ANIMATION_CHANNEL_TARGET_NODE",
    ),
    ("meshes/1/primitives/1/targets", [{"POSITION": 0}], "MESH_PRIMITIVES_UNEQUAL_TARGETS_COUNT"),
    ("extensionsRequired", ["EXT_unheard"], "UNUSED_EXTENSION_REQUIRED"),
    ("images/3/uri", data_uri(picture()[:20], "image/png"), "IMAGE_UNEXPECTED_EOS"),
    ("images/3/uri", data_uri(b"\xff\xd8\xff\xe0" + bytes(20), "image/jpeg"), "IMAGE_DATA_INVALID"),
    # These earn a warning at most.
    ("accessors/8/type", "VEC9", ""),
    ("accessors/0/count", 3.0, ""),
    ("asset/version", "2.1", ""),
    ("extensions/KHR_lights_punctual/lights/1/spot", {"outerConeAngle": -1}, ""),
    ("nodes/0/unheard", 1, ""),
]

# An accessor of `rich()`, one of its numbers, the new value, and the codes.
ELEMENTS = [
    ("heat", 0, math.inf, "ACCESSOR_INVALID_FLOAT"),
    ("positions", 4, math.nan, "ACCESSOR_INVALID_FLOAT"),
    ("positions", 3, 2, "ACCESSOR_ELEMENT_OUT_OF_MAX_BOUND ACCESSOR_MAX_MISMATCH"),
    ("normals", 2, 1.006, ""),
    ("normals", 2, 1.007, "ACCESSOR_VECTOR3_NON_UNIT"),
    ("tangents", 3, 0, "ACCESSOR_INVALID_SIGN"),
    ("colours", 0, 1.5, "ACCESSOR_NON_CLAMPED"),
    ("indices", 0, 3, "ACCESSOR_INDEX_OOB"),
    ("indices", 0, 65535, "ACCESSOR_INDEX_OOB ACCESSOR_INDEX_PRIMITIVE_RESTART"),
    ("joints", 1, 0, "ACCESSOR_JOINTS_INDEX_DUPLICATE ACCESSOR_WEIGHTS_NON_NORMALIZED"),
    ("weights", 0, -0.25, "ACCESSOR_WEIGHTS_NEGATIVE ACCESSOR_WEIGHTS_NON_NORMALIZED"),
    ("weights", 1, 0.7500003, ""),
    ("weights", 1, 0.750001, "ACCESSOR_WEIGHTS_NON_NORMALIZED"),
    ("binds", 3, 1, "ACCESSOR_INVALID_IBM"),
    ("turns", 3, 0.9, "ACCESSOR_ANIMATION_SAMPLER_OUTPUT_NON_NORMALIZED_QUATERNION"),
    ("times", 1, 0, "ACCESSOR_ANIMATION_INPUT_NON_INCREASING ACCESSOR_MAX_MISMATCH"),
    (
        "times",
        0,
        -1,
        "ACCESSOR_ANIMATION_INPUT_NEGATIVE ACCESSOR_ELEMENT_OUT_OF_MIN_BOUND ACCESSOR_MIN_MISMATCH",
    ),
]

TEXT = b'{"asset":{"version":"2.0"}} '
JSON, BIN = chunk(b"JSON", TEXT), chunk(b"BIN\0", bytes(4))


def _with(members):
    return wrap(chunk(b"JSON", TEXT[:-2] + b"," + members + b"}", b" "))


def _declaring(length, data):
    return data[:8] + struct.pack("<I", length) + data[12:]


# The bytes of a GLB, and the codes.
CONTAINERS = [
    (wrap(JSON) + b"\0", ""),
    (wrap(JSON, chunk(b"NEW!", b"data")), ""),
    (b"", "GLB_UNEXPECTED_END_OF_HEADER"),
    (bytes(12), "GLB_INVALID_MAGIC"),
    (b"glTF\1" + wrap(JSON)[5:], "GLB_INVALID_VERSION"),
    (wrap(), "GLB_LENGTH_TOO_SMALL"),
    (_declaring(0, wrap()), "GLB_LENGTH_MISMATCH GLB_LENGTH_TOO_SMALL"),
    (_declaring(13, wrap(JSON)), "GLB_CHUNK_TOO_BIG GLB_LENGTH_MISMATCH"),
    (wrap(JSON)[:15], "GLB_UNEXPECTED_END_OF_CHUNK_HEADER"),
    (wrap(JSON)[:-1], "GLB_UNEXPECTED_END_OF_CHUNK_DATA"),
    (wrap(struct.pack("<I4s", 27, b"JSON") + TEXT[:27]), "GLB_CHUNK_LENGTH_UNALIGNED"),
    (wrap(BIN), "GLB_UNEXPECTED_FIRST_CHUNK"),
    (wrap(JSON, JSON), "GLB_DUPLICATE_CHUNK"),
    (wrap(JSON, chunk(b"NEW!", b"data"), BIN), "GLB_UNEXPECTED_BIN_CHUNK"),
    (wrap(chunk(b"JSON", b"")), "GLB_EMPTY_CHUNK"),
    (wrap(chunk(b"JSON", b"") * 2), "GLB_DUPLICATE_CHUNK GLB_EMPTY_CHUNK INVALID_JSON"),
    (wrap(chunk(b"JSON", b"\xef\xbb\xbf" + TEXT, b" ")), "INVALID_JSON"),
    (_with(b'"extras":NaN'), "INVALID_JSON"),
    (_with(b'"nodes":[{"scale":[1e999,1,1]}]'), "VALUE_NOT_IN_RANGE"),
    (_with(b'"buffers":[{"byteLength":4}]'), "BUFFER_MISSING_GLB_DATA"),
    (_with(b'"extensionsUsed":["KHR_mesh_quantization"]'), "NON_REQUIRED_EXTENSION"),
]


def faults():
    """(Label, files, codes) for each case. The entry is model.glb."""
    whole = rich()
    yield "undamaged", whole.files(), set()
    for path, value, codes in PROPERTIES:
        yield path, changed(whole, (path, value)).files(), set(codes.split())
    flat = changed(
        whole, ("materials/0/normalTexture", GONE), (f"{SKINNED}/attributes/TANGENT", GONE)
    )
    yield "no tangent space", flat.files(), {"MESH_PRIMITIVE_NO_TANGENT_SPACE"}
    unsorted = changed(whole)
    unsorted.binary[whole.document["bufferViews"][1]["byteOffset"]] = 2
    yield "sparse twice", unsorted.files(), {"ACCESSOR_SPARSE_INDICES_NON_INCREASING"}
    for name, position, value, codes in ELEMENTS:
        draft = with_element(whole, name, position, value)
        yield f"{name}[{position}] = {value}", draft.files(), set(codes.split())
    for number, (data, codes) in enumerate(CONTAINERS):
        yield f"container {number}", {"model.glb": data}, set(codes.split())
