"""What the Khronos validator can't see: compressed data, instances, pixels, an empty scene.

These checks are for a model that it calls valid.
"""

import struct
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from stepseal.gltf.asset import Asset, load
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.container import GltfError
from stepseal.gltf.count import INSTANCING, primitive_triangles
from stepseal.gltf.foreign import lfs_hint
from stepseal.gltf.images import image_pixels
from stepseal.gltf.scene import surfaces
from stepseal.gltf.validate.draco_header import draco_claim
from stepseal.gltf.validate.extensions import DRACO, MESHOPT
from stepseal.gltf.validate.image_headers import KTX2, media_type_of
from stepseal.gltf.validate.nodes import UNIT_QUATERNION
from stepseal.gltf.validate.report import Issue
from stepseal.gltf.validate.state import (
    BYTE,
    COMPONENTS,
    FLOAT,
    SHORT,
    Json,
    children,
    extension,
    format_of,
    formats,
)

Issues = Iterator[Issue]

_AGAIN = "export the model again"
_INSTANCE_FORMATS = {
    "TRANSLATION": formats("VEC3", plain=(FLOAT,)),
    "ROTATION": formats("VEC4", plain=(FLOAT,), unit=(BYTE, SHORT)),
    "SCALE": formats("VEC3", plain=(FLOAT,)),
}
_ANY_STRIDE = range(4, 257, 4)
_MESHOPT_STRIDES = {
    ("ATTRIBUTES", "NONE"): _ANY_STRIDE,
    ("ATTRIBUTES", "EXPONENTIAL"): _ANY_STRIDE,
    ("ATTRIBUTES", "OCTAHEDRAL"): (4, 8),
    ("ATTRIBUTES", "COLOR"): (4, 8),
    ("ATTRIBUTES", "QUATERNION"): (8,),
    ("TRIANGLES", "NONE"): (2, 4),
    ("INDICES", "NONE"): (2, 4),
}
_FACES_AT_ONCE = 4096


def decoding_faults(bundle: Bundle) -> list[Issue]:
    """Each stage relies on the one before, so the first that finds faults is the last."""
    asset = load(bundle)
    for stage in (_meshopt_settings, _stored_data, _contents, _something_is_drawn):
        if issues := list(_caught("", partial(stage, asset))):
            return issues
    return []


def _caught(pointer: str, check: Callable[[], Issues]) -> Issues:
    try:
        yield from check()
    except GltfError as error:
        yield Issue(error.code, str(error), pointer)


def _each(asset: Asset, kind: str, check: Callable[[Asset, int, str], Issues]) -> Issues:
    for index in range(len(asset.document.get(kind, ()))):
        pointer = f"/{kind}/{index}"
        yield from _caught(pointer, partial(check, asset, index, pointer))


def _meshopt_settings(asset: Asset) -> Issues:
    for pointer, view in children(asset.document, "bufferViews", ""):
        for name in MESHOPT:
            if (packed := extension(view, name)) and (cause := _meshopt_fault(view, packed)):
                yield Issue("INVALID_COMPRESSION", f"{cause}; {_AGAIN}", pointer)


def _meshopt_fault(view: Json, packed: Json) -> str | None:
    count, stride, mode = packed["count"], packed["byteStride"], packed["mode"]
    if stride not in _MESHOPT_STRIDES.get((mode, packed.get("filter", "NONE")), ()):
        return f"meshopt's mode and filter don't go with a stride of {stride}"
    if count * stride != view["byteLength"] or view.get("byteStride", stride) != stride:
        return f"meshopt gives {count} elements of {stride} bytes, which isn't what the view holds"
    if mode == "TRIANGLES" and count % 3:
        return f"{count} indices don't make whole triangles"
    return None


def _stored_data(asset: Asset) -> Issues:
    """Decodes what the validator had no bytes for, and what loaders take in place of them."""
    document = asset.document
    stored = [
        "uri" in buffer or (index == 0 and asset.bundle.data[:4] == b"glTF")
        for index, buffer in enumerate(document.get("buffers", ()))
    ]
    unseen = {
        index
        for index, view in enumerate(document.get("bufferViews", ()))
        if not stored[int(view["buffer"])] or any(extension(view, name) for name in MESHOPT)
    }
    for index in sorted(unseen):
        asset.view(index)
    for index, accessor in enumerate(document.get("accessors", ()) if unseen else ()):
        suspect = accessor.get("bufferView") in unseen or "sparse" in accessor
        if suspect and not np.isfinite(asset.accessor(index)).all():
            yield _not_finite(f"/accessors/{index}")


def _not_finite(pointer: str) -> Issue:
    return Issue("ACCESSOR_INVALID_FLOAT", f"it decodes to NaN or infinity; {_AGAIN}", pointer)


def _contents(asset: Asset) -> Issues:
    yield from _each(asset, "meshes", _mesh)
    yield from _each(asset, "nodes", _node)
    yield from _each(asset, "images", _image)


def _mesh(asset: Asset, mesh: int, pointer: str) -> Issues:
    for index, entry in enumerate(asset.item("meshes", mesh)["primitives"]):
        where, draco = f"{pointer}/primitives/{index}", extension(entry, DRACO)
        declared = primitive_triangles(entry, asset.document["accessors"])
        if draco and (excess := list(_draco_excess(asset, entry, declared, where))):
            yield from excess
            continue
        primitive = asset.primitive(mesh, index)
        if len(primitive.triangles) != declared:
            yield _miscounted("triangles", declared, len(primitive.triangles), where)
        if draco is None:
            continue
        for name, values in primitive.attributes.items():
            accessor = asset.item("accessors", entry["attributes"][name])
            numbers = int(accessor["count"]) * COMPONENTS[accessor["type"]]
            if len(values) != accessor["count"]:
                yield _miscounted(f"{name} elements", accessor["count"], len(values), where)
            elif values.size != numbers:
                yield _miscounted(f"numbers in {name}", numbers, values.size, where)
            elif not np.isfinite(values).all():
                yield _not_finite(where)


def _draco_excess(asset: Asset, primitive: Json, triangles: int, pointer: str) -> Issues:
    """The decoder reserves memory for whatever its header claims, so that is looked at first."""
    claim = draco_claim(asset.view(primitive["extensions"][DRACO]["bufferView"]))
    accessors = [asset.item("accessors", index) for index in primitive["attributes"].values()]
    vertices = accessors[0]["count"]
    if claim is None:
        yield Issue("INVALID_COMPRESSION", f"its Draco data is damaged; {_AGAIN}", pointer)
    elif claim.faces > triangles:
        yield _miscounted("triangles", triangles, claim.faces, pointer)
    elif claim.vertices > vertices:
        yield _miscounted("vertices", vertices, claim.vertices, pointer)


def _miscounted(what: str, declared: int, found: int, pointer: str) -> Issue:
    message = f"it declares {declared:,} {what} and decodes to {found:,}; {_AGAIN}"
    return Issue("DECODED_COUNT_MISMATCH", message, pointer)


def _node(asset: Asset, index: int, pointer: str) -> Issues:
    node = asset.item("nodes", index)
    if (instancing := extension(node, INSTANCING)) is not None:
        for cause in _instancing_faults(asset, node, instancing["attributes"]):
            yield Issue("INVALID_INSTANCING", f"{cause}; {_AGAIN}", pointer)
    if "skin" in node:
        joints = len(asset.item("skins", node["skin"])["joints"])
        mesh = int(node["mesh"])
        for number in range(len(asset.item("meshes", mesh)["primitives"])):
            for name, values in asset.primitive(mesh, number).attributes.items():
                if name.startswith("JOINTS_") and values.max() >= joints:
                    message = f"{name} names joint {values.max()} of a skin of {joints}; {_AGAIN}"
                    yield Issue("ACCESSOR_JOINTS_INDEX_OOB", message, pointer)


def _instancing_faults(asset: Asset, node: Json, attributes: Json) -> Iterator[str]:
    accessors = {name: asset.item("accessors", index) for name, index in attributes.items()}
    if "mesh" not in node:
        yield "the node has instances but no mesh"
    if len({accessor["count"] for accessor in accessors.values()}) > 1:
        yield "the instances' attributes differ in length"
    for name, accessor in accessors.items():
        if name.startswith("_"):
            continue
        if format_of(accessor) not in _INSTANCE_FORMATS.get(name, ()):
            yield f"instances can't have a {name} of that type"
        elif name == "ROTATION":
            lengths = np.linalg.norm(asset.floats(attributes[name]).astype(np.float64), axis=1)
            if np.abs(lengths - 1).max() > UNIT_QUATERNION:
                yield "an instance's rotation has a length other than 1"


def _image(asset: Asset, index: int, pointer: str) -> Issues:
    data = asset.image_bytes(index)
    name = asset.item("images", index).get("uri", "data:")
    name = "the image" if name[:5].lower() == "data:" else name
    if hint := lfs_hint(data):
        yield Issue("IMAGE_DATA_INVALID", f"{name}: {hint}", pointer)
    elif media_type_of(data) == KTX2 and not _whole_ktx2(data):
        yield Issue("IMAGE_UNEXPECTED_EOS", f"{name} is cut short; save it again", pointer)
    else:
        try:
            image_pixels(asset, index)
        except GltfError as error:
            cause = str(error).removeprefix(f"{asset.bundle.entry}: images[{index}] ")
            yield Issue("IMAGE_DATA_INVALID", f"{name} {cause}", pointer)


def _whole_ktx2(data: bytes) -> bool:
    """Whether every level that the header lists lies within the file."""
    levels = max(int.from_bytes(data[40:44], "little"), 1)
    table = data[80 : 80 + 24 * levels]
    return len(table) == 24 * levels and all(
        0 < length <= len(data) - start for start, length, _ in struct.iter_unpack("<3Q", table)
    )


def _something_is_drawn(asset: Asset) -> Issues:
    for surface in surfaces(asset, textures=False):
        for start in range(0, len(surface.triangles), _FACES_AT_ONCE):
            corners = surface.positions[surface.triangles[start : start + _FACES_AT_ONCE]]
            edges = corners[:, 1:].astype(np.float64) - corners[:, :1]
            if np.cross(edges[:, 0], edges[:, 1]).any():
                return
    message = "the model draws nothing: its default scene has no triangle with an area"
    yield Issue("NOTHING_DRAWN", f"{message}; export it with its meshes in the scene")
