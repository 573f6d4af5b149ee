"""Small valid models, built by hand. Shares no code with the product's writer.

glb(triangles=500)                        the bytes of one GLB
write_model(folder / "a.gltf", texture="Textures/a.png", skinned=True, sockets=["hand"])
draft = model(); draft.document["nodes"][0]["scale"] = [2, 2, 2]; draft.glb()
"""

import base64
import io
import json
import math
import struct
from pathlib import Path
from urllib.parse import quote

import numpy as np
from PIL import Image

from stepseal.gltf.bundle import Bundle

COMPONENTS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
SHAPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize 9\n" % (b"0" * 64)


def picture(colour=(200, 120, 40), size=(4, 4), kind="PNG"):
    out = io.BytesIO()
    Image.new("RGB", size, colour).save(out, kind)
    return out.getvalue()


def data_uri(data, media_type="application/octet-stream"):
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def chunk(kind, data, pad=b"\0"):
    data = bytes(data) + pad * (-len(data) % 4)
    return struct.pack("<I4s", len(data), kind) + data


def wrap(*chunks):
    body = b"".join(chunks)
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def pack_glb(document, binary=b""):
    text = chunk(b"JSON", json.dumps(document).encode(), b" ")
    return wrap(text, chunk(b"BIN\0", binary)) if binary else wrap(text)


class Draft:
    """A document, its one buffer and the files beside it, all open to change."""

    def __init__(self):
        self.document = {"asset": {"version": "2.0"}}
        self.binary = bytearray()
        self.beside = {}  # path relative to the model -> bytes

    def add(self, kind, item):
        self.document.setdefault(kind, []).append(item)
        return len(self.document[kind]) - 1

    def view(self, data, **more):
        self.binary += bytes(-len(self.binary) % 4)
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data), **more}
        self.binary += data
        self.document.setdefault("buffers", [{}])[0]["byteLength"] = len(self.binary)
        return self.add("bufferViews", view)

    def accessor(self, values, dtype="f4", bounds=False, **more):
        rows = np.asarray(values, "<" + dtype).reshape(len(values), -1)
        accessor = {
            "bufferView": self.view(rows.tobytes()),
            "componentType": COMPONENTS[dtype],
            "count": len(rows),
            "type": SHAPES[rows.shape[1]],
        }
        if bounds:
            accessor |= {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()}
        return self.add("accessors", accessor | more)

    def use(self, *extensions, required=False):
        for key in ("extensionsUsed", "extensionsRequired")[: 1 + required]:
            self.document.setdefault(key, []).extend(extensions)

    def glb(self):
        return pack_glb(self.document, self.binary)

    def files(self, name="model.glb"):
        """Path relative to the model's folder -> bytes. A .gltf gets a .bin beside it."""
        if name.lower().endswith(".glb"):
            return {name: self.glb(), **self.beside}
        binary = name.rpartition(".")[0] + ".bin"
        first, *others = self.document["buffers"]
        document = self.document | {"buffers": [first | {"uri": quote(binary)}, *others]}
        text = json.dumps(document, indent=1).encode()
        return {name: text, binary: bytes(self.binary), **self.beside}

    def bundle(self, name="model.glb"):
        return Bundle(name, self.files(name))

    def write(self, path):
        path = Path(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        for name, data in self.files(path.name).items():
            (path.parent / name).parent.mkdir(parents=True, exist_ok=True)
            (path.parent / name).write_bytes(data)
        return path


def ball(triangles, size=1.0):
    """Positions and faces of a ball that stands on the origin: closed if even and at least 6."""
    pairs = max((triangles + 1) // 2, 3)
    rings = max(n for n in range(1, math.isqrt(pairs) + 1) if pairs % n == 0 and pairs // n >= 3)
    around = pairs // rings
    tilt, turn = np.meshgrid(
        np.arange(1, rings + 1) * np.pi / (rings + 1),
        np.arange(around) * 2 * np.pi / around,
        indexing="ij",
    )
    belt = np.stack([np.sin(tilt) * np.cos(turn), np.cos(tilt), np.sin(tilt) * np.sin(turn)], -1)
    unit = np.vstack([belt.reshape(-1, 3), [[0, 1, 0], [0, -1, 0]]]).round(6)
    here = np.arange(rings * around).reshape(rings, around)
    after = np.roll(here, -1, 1)
    top, bottom = np.full(around, here.size), np.full(around, here.size + 1)
    corners = [
        (top, after[0], here[0]),
        (here[:-1], after[:-1], after[1:]),
        (here[:-1], after[1:], here[1:]),
        (bottom, here[-1], after[-1]),
    ]
    faces = np.vstack([np.stack(three, -1).reshape(-1, 3) for three in corners])
    return (unit + np.array([0, 1, 0])) * size / 2, faces[:triangles]


def model(
    triangles=12,
    *,
    size=1.0,
    texture=None,
    colour=(200, 120, 40),
    sockets=(),
    skinned=False,
    copies=1,
    instances=0,
    name="Body",
):
    """A ball. `texture` is "embedded" or a relative path; `copies` nodes share its mesh."""
    draft = Draft()
    positions, faces = ball(triangles, size)
    normals = positions * 2 / size - np.array([0, 1, 0])
    attributes = {
        "POSITION": draft.accessor(positions, bounds=True),
        "NORMAL": draft.accessor(normals),
    }
    surface = {"baseColorFactor": [part / 255 for part in (*colour, 255)], "metallicFactor": 0}
    if texture:
        attributes["TEXCOORD_0"] = draft.accessor(normals[:, :2] / 2 + 0.5)
        surface = {"baseColorTexture": {"index": _texture(draft, texture, colour)}}
    primitive = {
        "attributes": attributes,
        "indices": draft.accessor(faces.ravel(), "u2" if len(positions) < 65535 else "u4"),
        "material": draft.add("materials", {"name": "Paint", "pbrMetallicRoughness": surface}),
    }
    draft.add("meshes", {"name": name, "primitives": [primitive]})
    roots = [draft.add("nodes", {"name": name, "mesh": 0})]
    for copy in range(1, copies):
        node = {"name": f"{name}{copy}", "mesh": 0, "translation": [copy * size * 0.9, 0, 0]}
        roots.append(draft.add("nodes", node))
    roots += [draft.add("nodes", {"name": socket}) for socket in sockets]
    if skinned:
        roots.append(_skin(draft, attributes, positions[:, 1] > size / 2))
    if instances:
        places = draft.accessor([[index * size * 0.9, 0, 0] for index in range(instances)])
        extension = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}}
        draft.document["nodes"][0]["extensions"] = extension
        draft.use(*extension)
    draft.document["scene"] = draft.add("scenes", {"nodes": roots})
    return draft


def glb(triangles=12, **options):
    return model(triangles, **options).glb()


def write_model(path, triangles=12, **options):
    """Write a .glb or a .gltf, with all that it references. Returns the path."""
    return model(triangles, **options).write(path)


def _texture(draft, where, colour):
    if where == "embedded":
        image = {"bufferView": draft.view(picture(colour)), "mimeType": "image/png"}
    else:
        draft.beside[where] = picture(colour)
        image = {"uri": quote(where)}
    return draft.add("textures", {"source": draft.add("images", image)})


def _skin(draft, attributes, upper):
    """Two joints, Root and Top, and an animation named Wave that turns Top. Returns Root."""
    attributes["JOINTS_0"] = draft.accessor([[int(up), 0, 0, 0] for up in upper], "u1")
    attributes["WEIGHTS_0"] = draft.accessor([[1, 0, 0, 0]] * len(upper))
    top = draft.add("nodes", {"name": "Top"})
    root = draft.add("nodes", {"name": "Root", "children": [top]})
    binds = draft.accessor([np.eye(4).ravel()] * 2)
    skin = draft.add("skins", {"joints": [root, top], "inverseBindMatrices": binds})
    for node in draft.document["nodes"]:
        if "mesh" in node:
            node["skin"] = skin
    sampler = {
        "input": draft.accessor([0, 1], bounds=True),
        "output": draft.accessor([[0, 0, 0, 1], [0, 0, 0.28, 0.96]]),
    }
    channel = {"sampler": 0, "target": {"node": top, "path": "rotation"}}
    draft.add("animations", {"name": "Wave", "samplers": [sampler], "channels": [channel]})
    return root
