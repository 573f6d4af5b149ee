"""Small files that claim to hold huge things. Each function returns a draft."""

import struct
import zlib

from support.gltf_files import model

DRACO, MESHOPT = "KHR_draco_mesh_compression", "EXT_meshopt_compression"


def zeros(draft, count, shape="VEC3", kind=5126):
    """An accessor with no bytes behind it."""
    box = {"min": [0] * 3, "max": [0] * 3} if shape == "VEC3" else {}
    return draft.add("accessors", {"componentType": kind, "count": count, "type": shape} | box)


def primitive(draft):
    return draft.document["meshes"][0]["primitives"][0]


def vertices(count, accessors=1):
    draft = model()
    for _ in range(accessors):
        points = {"attributes": {"POSITION": zeros(draft, count)}, "mode": 0}
        draft.document["meshes"][0]["primitives"].append(points)
    return draft


def instances(count, triangles=12):
    draft = model(triangles, instances=1)
    places = draft.document["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]
    places["TRANSLATION"] = zeros(draft, count)
    return draft


def copies(nodes, primitives=1, triangles=12):
    draft = model(triangles, copies=nodes)
    draft.document["meshes"][0]["primitives"] *= primitives
    return draft


def ladder(rungs):
    """Each node has both nodes of the next rung as children: 2 ** rungs paths to the mesh."""
    draft = model()
    below = [0]
    for _ in range(rungs):
        below = [draft.add("nodes", {"children": below}) for _ in range(2)]
    draft.document["scenes"][0]["nodes"] = below
    return draft


def chain(depth):
    draft = model()
    for child in range(depth - 1):
        draft.add("nodes", {"children": [child]})
    draft.document["scenes"][0]["nodes"] = [depth - 1]
    return draft


def extras(value):
    draft = model()
    draft.document["extras"] = value
    return draft


def nested(depth):
    value = []
    for _ in range(depth - 2):
        value = [value]
    return extras(value)


def image(width, height, uses=1):
    """A PNG that has the header of that size, and one row of it."""

    def chunk(kind, data):
        return struct.pack(f">I4s{len(data)}sI", len(data), kind, data, zlib.crc32(kind + data))

    draft = model(texture="a.png")
    draft.beside["a.png"] = (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
        + chunk(b"IDAT", zlib.compress(bytes(min(width, 1 << 16) + 1)))
        + chunk(b"IEND", b"")
    )
    draft.document["images"] *= uses
    return draft


def meshopt(count):
    draft = model()
    view, size = draft.document["bufferViews"][0], count * 12
    packed = view | {"byteStride": 12, "count": count, "mode": "ATTRIBUTES"}
    fallback = {"byteLength": size, "extensions": {MESHOPT: {"fallback": True}}}
    view |= {"buffer": draft.add("buffers", fallback), "byteLength": size}
    view["extensions"] = {MESHOPT: packed}
    draft.use(MESHOPT, required=True)
    return draft


def draco(faces, points):
    """The JSON declares one triangle; the counts are in the header of the Draco stream."""

    def varint(value):
        return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)

    draft = model()
    stream = b"DRACO\2\2\1\1\0\0\0" + varint(points) + varint(faces) + b"\0" + varint(faces)
    packed = {"bufferView": draft.view(stream + bytes(64)), "attributes": {"POSITION": 0}}
    draft.document["meshes"][0]["primitives"][0] = {
        "attributes": {"POSITION": zeros(draft, 3)},
        "indices": zeros(draft, 3, "SCALAR", 5123),
        "extensions": {DRACO: packed},
    }
    draft.use(DRACO, required=True)
    return draft
