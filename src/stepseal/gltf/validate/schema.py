"""The shape of core glTF 2.0, and the reading of a document against it."""

import re
from typing import Any

from stepseal.gltf.validate import extensions
from stepseal.gltf.validate.extensions import COLOUR, FRACTION, NORMAL_MAP, TEXTURE, WITH_ALPHA
from stepseal.gltf.validate.report import Stop
from stepseal.gltf.validate.rules import (
    Anything,
    Code,
    Extensions,
    Flag,
    Index,
    List,
    Number,
    Object,
    Objects,
    Rule,
    Table,
    Text,
    Whole,
)
from stepseal.gltf.validate.state import (
    COMPONENT_BYTES,
    COMPONENTS,
    UBYTE,
    UINT,
    USHORT,
    Validation,
)

VERTEX_TARGET, INDEX_TARGET = 34962, 34963

_VERSION = Text(pattern=r"[0-9]+\.[0-9]+")
_ASSET = Object(
    "asset",
    {"version!": _VERSION, "minVersion": _VERSION, "copyright": Text(), "generator": Text()},
)
_NAMES = List(Text(), unique=True)
_NODES = List(Index("nodes"), unique=True, partial=True)
_ATTRIBUTES = Table(Index("accessors"))
_WRAP = Code(33071, 33648, 10497)
_PLACE: dict[str, Rule] = {"bufferView!": Index("bufferViews"), "byteOffset": Whole(0)}

_SPARSE = {
    "count!": Whole(1),
    "indices!": Object("sparse indices", {**_PLACE, "componentType!": Code(UBYTE, USHORT, UINT)}),
    "values!": Object("sparse values", _PLACE),
}
_ACCESSOR = {
    "bufferView": Index("bufferViews"),
    "byteOffset": Whole(0),
    "componentType!": Code(*COMPONENT_BYTES),
    "count!": Whole(1),
    "type!": Text(" ".join(COMPONENTS)),
    "normalized": Flag(),
    "min": Anything(),  # what they may hold depends on the types: see accessors.py
    "max": Anything(),
    "sparse": Object("sparse", _SPARSE),
}
_TARGET = {
    "node": Index("nodes"),
    "path!": Text("translation rotation scale weights", added={"pointer": extensions.POINTER}),
}
_CHANNEL = {"sampler!": Index(), "target!": Object("channel target", _TARGET)}
_ANIMATION_SAMPLER = {
    "input!": Index("accessors"),
    "output!": Index("accessors"),
    "interpolation": Text("LINEAR STEP CUBICSPLINE"),
}
_ANIMATION: dict[str, Rule] = {
    "channels!": List(Object("channel", _CHANNEL)),
    "samplers!": List(Object("animation sampler", _ANIMATION_SAMPLER)),
}
_VIEW = {
    "buffer!": Index("buffers"),
    "byteOffset": Whole(0),
    "byteLength!": Whole(1),
    "byteStride": Whole(4, 252),
    "target": Code(VERTEX_TARGET, INDEX_TARGET),
}
_POSITIVE = Number(above=0)
LENSES = {  # only the one that a camera's type names is read: see materials.py
    "orthographic": Object(
        "orthographic",
        {"xmag!": Number(), "ymag!": Number(), "zfar!": _POSITIVE, "znear!": Number(0)},
    ),
    "perspective": Object(
        "perspective",
        {"aspectRatio": _POSITIVE, "yfov!": _POSITIVE, "zfar": _POSITIVE, "znear!": _POSITIVE},
    ),
}
_CAMERA = {"type!": Text(" ".join(LENSES)), **dict.fromkeys(LENSES, Anything())}
_IMAGE = {
    "uri": Text(),
    "mimeType": Text("image/jpeg image/png", added={"image/webp": extensions.WEBP}),
    "bufferView": Index("bufferViews"),
}
_SURFACE = {
    "baseColorFactor": WITH_ALPHA,
    "baseColorTexture": TEXTURE,
    "metallicFactor": FRACTION,
    "roughnessFactor": FRACTION,
    "metallicRoughnessTexture": TEXTURE,
}
_MATERIAL = {
    "pbrMetallicRoughness": Object("pbrMetallicRoughness", _SURFACE),
    "normalTexture": NORMAL_MAP,
    "occlusionTexture": extensions.texture_use(strength=FRACTION),
    "emissiveTexture": TEXTURE,
    "emissiveFactor": COLOUR,
    "alphaMode": Text("OPAQUE MASK BLEND"),
    "alphaCutoff": Number(0),
    "doubleSided": Flag(),
}
_PRIMITIVE = {
    "attributes!": _ATTRIBUTES,
    "indices": Index("accessors"),
    "material": Index("materials"),
    "mode": Whole(0, 6),
    "targets": List(_ATTRIBUTES),
}
_NODE = {
    "camera": Index("cameras"),
    "children": _NODES,
    "mesh": Index("meshes"),
    "skin": Index("skins"),
    "matrix": List(Number(), 16),
    "translation": List(Number(), 3),
    "rotation": List(Number(-1, 1), 4),
    "scale": List(Number(), 3),
    "weights": List(Number()),
}
_SAMPLER: dict[str, Rule] = {
    "magFilter": Code(9728, 9729),
    "minFilter": Code(9728, 9729, 9984, 9985, 9986, 9987),
    "wrapS": _WRAP,
    "wrapT": _WRAP,
}
_SKIN = {"joints!": _NODES, "inverseBindMatrices": Index("accessors"), "skeleton": Index("nodes")}

LISTS = {
    "accessors": Objects("accessor", _ACCESSOR),
    "animations": Objects("animation", _ANIMATION),
    "buffers": Objects("buffer", {"uri": Text(), "byteLength!": Whole(1)}),
    "bufferViews": Objects("bufferView", _VIEW),
    "cameras": Objects("camera", _CAMERA),
    "images": Objects("image", _IMAGE),
    "materials": Objects("material", _MATERIAL),
    "meshes": Objects(
        "mesh", {"primitives!": List(Object("primitive", _PRIMITIVE)), "weights": List(Number())}
    ),
    "nodes": Objects("node", _NODE),
    "samplers": Objects("sampler", _SAMPLER),
    "scenes": Objects("scene", {"nodes": _NODES}),
    "skins": Objects("skin", _SKIN),
    "textures": Objects("texture", {"sampler": Index("samplers"), "source": Index("images")}),
}
_READ_FIRST = dict.fromkeys(("asset", "extensionsUsed", "extensionsRequired"), Anything())
_ROOT = Object("root", {**LISTS, **_READ_FIRST, "scene": Index("scenes")})

Extensions.JUDGED.update(extensions.JUDGED)
Extensions.BEYOND_KHRONOS.update(extensions.BEYOND_KHRONOS)


def read_document(model: Validation) -> None:
    _read_declarations(model)
    for kind in LISTS:
        _measure(model, kind, model.document.get(kind))
    for kind, name in extensions.ROOT_LISTS.items():
        holders = model.document.get("extensions")
        if type(holders) is not dict or name not in holders:
            model.rootless[kind] = name
        _measure(model, kind, _member(_member(holders, name), kind))
    _read_asset(model)
    _ROOT.read(model.document, "", model)


def _member(value: Any, key: str) -> Any:
    return value.get(key) if type(value) is dict else None


def _measure(model: Validation, kind: str, value: Any) -> None:
    entries = value if type(value) is list else []
    model.sizes[kind] = len(entries)
    model.holes[kind] = {index for index, entry in enumerate(entries) if type(entry) is not dict}


def _read_declarations(model: Validation) -> None:
    used, required = (
        key in model.document and _NAMES.read(model.document[key], f"/{key}", model)
        for key in ("extensionsUsed", "extensionsRequired")
    )
    if "extensionsRequired" in model.document and "extensionsUsed" not in model.document:
        model.error("UNSATISFIED_DEPENDENCY", "/extensionsRequired", "extensionsUsed is missing")
    model.extensions = set(used or ())
    for name in used or ():
        if not re.match(r"[A-Z0-9]+_[A-Za-z0-9_]+$", name):
            message = f"{name} isn't written as PREFIX_name"
            model.warn("INVALID_EXTENSION_NAME_FORMAT", "/extensionsUsed", message)
    for name in required or ():
        if name not in model.extensions:
            message = f"{name} is required, but extensionsUsed doesn't list it"
            model.error("UNUSED_EXTENSION_REQUIRED", "/extensionsRequired", message)
        elif name not in extensions.JUDGED and name not in extensions.BEYOND_KHRONOS:
            message = f"it can't be loaded without {name}, which is unknown; export without it"
            model.block("UNSUPPORTED_EXTENSION", "/extensionsRequired", message)
    if extensions.QUANTIZATION in model.extensions - set(required or ()):
        message = f"extensionsRequired must list {extensions.QUANTIZATION} too"
        model.error("NON_REQUIRED_EXTENSION", "/extensionsUsed", message)


def _read_asset(model: Validation) -> None:
    if model.document.get("asset") is None:
        if "asset" in model.document:
            _ASSET.read(None, "/asset", model)
        model.fatal("UNDEFINED_PROPERTY", "", "asset is missing, so this is not a glTF model")
    asset = _ASSET.read(model.document["asset"], "/asset", model)
    if not asset or not asset.get("version"):
        raise Stop
    version, least = (
        tuple(map(float, (asset.get(key) or "0.0").split("."))) for key in ("version", "minVersion")
    )
    if least > version:
        message = f"minVersion {asset['minVersion']} is above version {asset['version']}"
        model.error("ASSET_MIN_VERSION_GREATER_THAN_VERSION", "/asset/minVersion", message)
    if version[0] != 2:
        message = f"this is glTF {asset['version']}; export the model as glTF 2.0"
        model.fatal("UNKNOWN_ASSET_MAJOR_VERSION", "/asset/version", message)
    if version[1]:
        message = f"glTF {asset['version']} is checked as 2.0"
        model.warn("UNKNOWN_ASSET_MINOR_VERSION", "/asset/version", message)
    if least > (2, 0):
        message = f"the model needs a glTF {asset['minVersion']} reader; export it as glTF 2.0"
        model.block("UNKNOWN_ASSET_MINOR_VERSION", "/asset/minVersion", message)
