"""A valid model that uses every property and judged extension, and ways to damage it."""

import copy
import json
import math
import random
import struct

import numpy as np
from support.gltf_files import Draft, chunk, data_uri, picture, wrap

GONE = ...  # as a value: take the property away
TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
UVS = [[0, 0], [1, 0], [0, 1]]
IDENTITY = np.eye(4).ravel().tolist()


def rich():
    """The draft's `named` gives the index of each accessor by its name."""
    draft = Draft()
    draft.document["asset"] |= {"minVersion": "2.0", "generator": "tests", "copyright": "none"}
    for part in (_textures, _materials, _meshes, _nodes, _animations):
        part(draft)
    draft.named = {a["name"]: i for i, a in enumerate(draft.document["accessors"]) if "name" in a}
    return draft


def _textures(draft):
    draft.beside["a b.jpg"] = picture(kind="JPEG", size=(1, 1))
    draft.beside["c.webp"] = picture(kind="WEBP")
    draft.document["images"] = [
        {"bufferView": draft.view(picture()), "mimeType": "image/png"},
        {"uri": "a%20b.jpg"},
        {"uri": "c.webp", "mimeType": "image/webp"},
        {"uri": data_uri(picture(), "image/png")},
    ]
    draft.add("samplers", {"magFilter": 9729, "minFilter": 9987, "wrapS": 33071, "wrapT": 10497})
    draft.add("textures", {"source": 0, "sampler": 0})
    draft.add("textures", {"source": 1, "extensions": {"EXT_texture_webp": {"source": 2}}})
    draft.use("EXT_texture_webp")


def _materials(draft):
    def maps(*names):
        return {f"{name}Texture": {"index": 0} for name in names}

    moved = {"offset": [0, 1], "rotation": 1.5, "scale": [2, 2], "texCoord": 1}
    layers = {
        "anisotropy": {"anisotropyStrength": 0.5, "anisotropyRotation": 1, **maps("anisotropy")},
        "clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.5}
        | maps("clearcoat", "clearcoatRoughness", "clearcoatNormal"),
        "dispersion": {"dispersion": 0.1},
        "emissive_strength": {"emissiveStrength": 3},
        "ior": {"ior": 1.4},
        "iridescence": {"iridescenceFactor": 1, "iridescenceIor": 1.3}
        | {"iridescenceThicknessMinimum": 100, "iridescenceThicknessMaximum": 400}
        | maps("iridescence", "iridescenceThickness"),
        "sheen": {"sheenColorFactor": [1, 1, 1], "sheenRoughnessFactor": 0.5}
        | maps("sheenColor", "sheenRoughness"),
        "specular": {"specularFactor": 1, "specularColorFactor": [2, 1, 1]}
        | maps("specular", "specularColor"),
        "transmission": {"transmissionFactor": 1, **maps("transmission")},
        "volume": {"thicknessFactor": 1, "attenuationDistance": 2, "attenuationColor": [1, 1, 1]}
        | maps("thickness"),
    }
    glossy = {"diffuseFactor": [1, 1, 1, 1], "specularFactor": [1, 1, 1], "glossinessFactor": 1}
    others = {"pbrSpecularGlossiness": glossy | maps("diffuse", "specularGlossiness"), "unlit": {}}
    main = {
        "pbrMetallicRoughness": {
            "baseColorFactor": [1, 1, 1, 1],
            "baseColorTexture": {"index": 1, "extensions": {"KHR_texture_transform": moved}},
            "metallicFactor": 0,
            "roughnessFactor": 0.5,
            **maps("metallicRoughness"),
        },
        "normalTexture": {"index": 0, "scale": 1},
        "occlusionTexture": {"index": 0, "strength": 0.5, "texCoord": 1},
        "emissiveFactor": [1, 0, 0],
        "alphaMode": "MASK",
        "alphaCutoff": 0.4,
        "doubleSided": False,
        "extensions": {f"KHR_materials_{name}": body for name, body in layers.items()},
    }
    draft.add("materials", main | maps("emissive"))
    for name, body in others.items():
        draft.add("materials", {"extensions": {f"KHR_materials_{name}": body}})
    draft.use("KHR_texture_transform", *(f"KHR_materials_{name}" for name in layers | others))


def _meshes(draft):
    add = draft.accessor
    sparse = {
        "count": 2,
        "indices": {
            "bufferView": draft.view(bytes([0, 2])),
            "byteOffset": 0,
            "componentType": 5121,
        },
        "values": {"bufferView": draft.view(np.ones(6, "<f4").tobytes()), "byteOffset": 0},
    }
    vec3 = {"componentType": 5126, "count": 3, "type": "VEC3"}
    box = {"min": [0, 0, 0], "max": [1, 1, 1]}
    skinned = {
        "attributes": {
            "POSITION": add(TRIANGLE, bounds=True, name="positions"),
            "NORMAL": add([[0, 0, 1]] * 3, name="normals"),
            "TANGENT": add([[1, 0, 0, -1]] * 3, name="tangents"),
            "TEXCOORD_0": add(UVS, name="uvs"),
            "TEXCOORD_1": add(UVS, "u2", bounds=True, normalized=True, name="short uvs"),
            "COLOR_0": add(TRIANGLE, name="colours"),
            "JOINTS_0": add([[0, 1, 0, 0]] * 3, "u1", name="joints"),
            "WEIGHTS_0": add([[0.25, 0.75, 0, 0]] * 3, name="weights"),
            "_HEAT": add([1, 2, 3], name="heat"),
        },
        "indices": add([0, 1, 2], "u2", name="indices"),
        "material": 0,
        "mode": 4,
        "targets": [
            {
                "POSITION": draft.add(
                    "accessors", vec3 | box | {"sparse": sparse, "name": "bulge"}
                ),
                "NORMAL": add(TRIANGLE, sparse=copy.deepcopy(sparse)),
                "TEXCOORD_0": add(UVS),
            }
        ],
    }
    draft.document["bufferViews"][draft.document["accessors"][9]["bufferView"]]["target"] = 34963
    woven = np.hstack([TRIANGLE, UVS]).astype("<f4").tobytes()
    view = {"bufferView": draft.view(woven, byteStride=20, target=34962)}
    mappings = [{"material": 1, "variants": [0], "name": "a"}, {"material": 2, "variants": [1]}]
    plain = {
        "attributes": {
            "POSITION": draft.add("accessors", vec3 | view | box | {"max": [1, 1, 0]}),
            "TEXCOORD_0": draft.add(
                "accessors", vec3 | view | {"type": "VEC2", "byteOffset": 12, "name": "woven uvs"}
            ),
        },
        "extensions": {"KHR_materials_variants": {"mappings": mappings}},
    }
    points = {"attributes": {"POSITION": 0}, "mode": 0}
    draft.add("meshes", {"primitives": [skinned], "weights": [0.5]})
    draft.add("meshes", {"primitives": [plain, points]})
    padded = {"bufferView": draft.view(bytes([1, 2, 9, 9, 3, 4, 9, 9])), "count": 1, "type": "MAT2"}
    bounds = {"min": [1, 2, 3, 4], "max": [1, 2, 3, 4]}
    draft.add("accessors", padded | bounds | {"componentType": 5120, "name": "matrix"})
    draft.add("buffers", {"byteLength": 4, "uri": data_uri(bytes(4))})


def _nodes(draft):
    cone = {"innerConeAngle": 0.2, "outerConeAngle": 0.6}
    lights = [{"type": "spot", "spot": cone, "color": [1, 1, 1], "intensity": 2, "range": 5}]
    draft.document["extensions"] = {
        "KHR_lights_punctual": {"lights": [*lights, {"type": "directional"}]},
        "KHR_materials_variants": {"variants": [{"name": "old"}, {"name": "new"}]},
    }
    draft.use(*draft.document["extensions"])
    lens = {"aspectRatio": 1.5, "yfov": 1, "znear": 0.5, "zfar": 9}
    flat = {"xmag": 1, "ymag": 1, "znear": 0.5, "zfar": 9}
    draft.add("cameras", {"type": "perspective", "perspective": lens})
    draft.add("cameras", {"type": "orthographic", "orthographic": flat})
    draft.document["nodes"] = [
        {"mesh": 0, "skin": 0, "weights": [1], "extras": {"any": [1]}},
        {"children": [2, 3], "name": "root"},
        {"translation": [0, 1, 0], "rotation": [0, 0.6, 0, 0.8], "scale": [1, 2, 1]},
        {"mesh": 1, "camera": 0, "matrix": [0, 2, 0, 0, -1, 0, 0, 0, 0, 0, 3, 0, 1, 1, 1, 1]},
        {"extensions": {"KHR_lights_punctual": {"light": 0}}},
    ]
    binds = draft.accessor([IDENTITY] * 2, name="binds")
    draft.add("skins", {"joints": [1, 2], "skeleton": 1, "inverseBindMatrices": binds})
    draft.document |= {"scene": 0, "scenes": [{"nodes": [0, 1]}, {"nodes": [4]}]}


def _animations(draft):
    add = draft.accessor
    times = add([0, 1], bounds=True, name="times")
    cubic = [[0, 0, 0, 0], [0, 0, 0, 32767], [0, 0, 0, 0]] * 2
    pointer = {"KHR_animation_pointer": {"pointer": "/materials/0/alphaCutoff"}}
    tracks = [
        ({"node": 2, "path": "translation"}, "STEP", add(TRIANGLE[:2])),
        ({"node": 2, "path": "rotation"}, "LINEAR", add([[0, 0, 0, 1]] * 2, name="turns")),
        ({"node": 1, "path": "rotation"}, "CUBICSPLINE", add(cubic, "i2", normalized=True)),
        ({"node": 0, "path": "weights"}, "LINEAR", add([0, 1])),
        ({"path": "pointer", "extensions": pointer}, "LINEAR", add([0, 1])),
    ]
    channels = [{"sampler": number, "target": track[0]} for number, track in enumerate(tracks)]
    samplers = [{"input": times, "interpolation": how, "output": out} for _, how, out in tracks]
    draft.add("animations", {"channels": channels, "samplers": samplers})
    draft.use(*pointer)


def changed(draft, *changes):
    """A copy, with each (path, value) set. A path is a tuple, or text such as "nodes/0/mesh"."""
    other = copy.copy(draft)
    other.document = json.loads(json.dumps(draft.document))
    other.binary, other.beside = bytearray(draft.binary), dict(draft.beside)
    for path, value in changes:
        if isinstance(path, str):
            path = [int(key) if key.isdigit() else key for key in path.split("/")]
        holder = other.document
        for key in path[:-1]:
            holder = holder[key]
        if value is GONE:
            del holder[path[-1]]
        else:
            holder[path[-1]] = copy.deepcopy(value)
    return other


def places(value, path=()):
    yield path, value
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(item, (*path, key))


WORDS = {
    "type": ["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4", "spot", "orthographic"],
    "componentType": [5120, 5121, 5122, 5123, 5124, 5125, 5126],
    "path": ["translation", "rotation", "scale", "weights", "pointer"],
    "interpolation": ["LINEAR", "CUBICSPLINE"],
    "mimeType": ["image/png", "image/jpeg", "image/webp", "image/ktx2"],
    "target": [34962, 34963],
    "pointer": ["", "/", "/a~", "/a~1b"],
    "version": ["1.0", "2.1", "3.0", "2", "2.0.0", "02.0"],
    "minVersion": ["1.0", "2.1", "3.0"],
    "uri": [
        *(":", "1:a", "a b:c", "", "c.webp", "a%20b.jpg", "/a.bin", "//host/a", "C:\\a.bin"),
        *("http://example.invalid/a", "http://a:b/", "http://[x/", "data:", "data:,", "data:a,"),
        *(f"data:application/gltf-buffer{rest}" for rest in (",abcd", ";a=b,abcd", ";a,abcd")),
        *(
            f"data:application/octet-stream;base64,{text}"
            for text in ("", "AAAAAA", "AAAAAA=", "AAAAAB==", "AAAA AAAA", "AA-_AAAA", "AAAAA")
        ),
        "data:application/octet-stream;base64,AAAAAA%3D%3D",
        "DATA:APPLICATION/OCTET-STREAM;base64,AAAAAA==",
        *(data_uri(picture(), kind) for kind in ("image/jpeg", "image/gif", "", "IMAGE/PNG")),
        *(data_uri(data, "image/png") for data in (bytes(20), picture()[:20])),
        data_uri(picture(kind="WEBP"), "image/webp"),
    ],
}
ADDITIONS = {
    "accessors": {"normalized": True, "byteOffset": 2, "bufferView": 0, "min": [0]},
    "bufferViews": {"byteStride": 12, "target": 34962},
    "cameras": {"perspective": {"yfov": 1, "znear": 1}, "orthographic": {}},
    "images": {"uri": "c.webp", "bufferView": 3, "mimeType": "image/png"},
    "meshes": {"weights": [1]},
    "nodes": {"matrix": IDENTITY, "scale": [2, 2, 2], "skin": 0, "mesh": 1, "weights": [1, 1]}
    | {"children": [1]},
    "lights": {"spot": {"innerConeAngle": 1}, "range": -1},
}
NAMES = ["POSITION", "TANGENT", "TEXCOORD_2", "COLOR_1", "JOINTS_1", "WEIGHTS_1", "_X", "x"]
NAMES += ["TEXCOORD_01", "COLOR", "NORMAL_0", "JOINTS_0", "COLOR_0", ""]


def json_changes(document):
    """Every (path, value) that damages one property."""
    for path, value in places(document):
        if path:
            yield from ((path, other) for other in _others(document, path, value))
        if isinstance(value, dict):
            yield from (((*path, key), new) for key, new in _additions(path, value))


def _others(document, path, value):
    yield from (GONE, None, "x", [], {}, True, 1.5)
    yield from WORDS.get(path[-1], ()) if not isinstance(value, dict) else ()
    if isinstance(value, list) and value:
        yield from (value + value[-1:], value[:-1])
    if type(value) in (int, float):
        yield from {-1, 0, 1, value - 1, value + 1, value + 4, 4, 70000} - {value}
        yield float(value)
    pointing = path[-1] in ("indices", "input", "output", "inverseBindMatrices")
    if type(value) is int and (pointing or str(path[-1]).isupper()):
        yield from range(len(document["accessors"]))


def _additions(path, value):
    yield from (("unheard", 1), ("name", 1), ("extras", None))
    if "extensions" not in value:
        for name in ("KHR_materials_unlit", "KHR_texture_transform", "EXT_unheard"):
            yield "extensions", {name: {}}
    if len(path) > 1:
        yield from ADDITIONS.get(path[-2], {}).items()
    if "POSITION" in value:
        yield from ((name, index) for name in NAMES for index in (1, 3, 6, 7))


def with_element(draft, name, position, value):
    """A copy, with one component of a named accessor replaced."""
    accessor = draft.document["accessors"][draft.named[name]]
    code = dict(zip(range(5120, 5127), "bBhHiIf", strict=True))[accessor["componentType"]]
    start = draft.document["bufferViews"][accessor["bufferView"]]["byteOffset"]
    other = changed(draft)
    struct.pack_into(f"<{code}", other.binary, start + position * struct.calcsize(code), value)
    return other


def binary_damage(draft, share=1):
    """(label, draft), for that share of the ways to damage the buffer and the images beside it."""
    chance = random.Random(0)
    for name, data in [(None, draft.binary), *draft.beside.items(), ("a b.jpg", picture())]:
        for label, damaged in _damaged_image(data) if name else _damaged_buffer(data):
            if chance.random() < share:
                other = changed(draft)
                if name:
                    other.beside[name] = damaged
                else:
                    other.binary = damaged
                yield f"{name or 'buffer'}: {label}", other


def _damaged_buffer(data):
    for at in range(0, len(data) - 3, 4):
        for value in (math.nan, math.inf, -1, 0, 0.5, 1.005, 1.0072, 1.01, 0.7500003, 0.750001):
            yield f"float {value} at {at}", data[:at] + struct.pack("<f", value) + data[at + 4 :]
    for at, byte in enumerate(data):
        for value in {255, (byte + 1) % 256, 3}:
            yield f"byte {value} at {at}", data[:at] + bytes([value]) + data[at + 1 :]


def _damaged_image(data):
    for at in range(min(len(data), 200)):
        for tail in (b"", b"\0" + data[at + 1 :], b"\xff" + data[at + 1 :]):
            yield f"{tail[:1]} at {at}", data[:at] + tail


def container_damage():
    """(label, bytes) of broken GLBs."""
    text = chunk(b"JSON", b'{"asset":{"version":"2.0"},"buffers":[{"byteLength":4}]}', b" ")
    pieces = {"json": text, "bin": chunk(b"BIN\0", bytes(4)), "other": chunk(b"XXXX", bytes(4))}
    pieces |= {f"empty {name}": bytes(4) + piece[4:8] for name, piece in pieces.items()}
    orders = [[a, b, c] for a in pieces for b in ("", *pieces) for c in ("", *pieces)]
    for order in orders:
        yield str(order), wrap(*(pieces[name] for name in order if name))
    whole = wrap(text, pieces["bin"])
    for offset, byte in enumerate(whole):
        yield f"cut at {offset}", whole[:offset]
        for value in {0, (byte + 1) % 256, (byte + 4) % 256, (byte - 12) % 256}:
            yield f"{value} at {offset}", whole[:offset] + bytes([value]) + whole[offset + 1 :]
    yield from ((f"{extra} more", whole + bytes(extra)) for extra in (1, 4, 8, 20))
