"""Writes a kit's model as glTF."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from stepseal.gltf.primitive import Primitive
from stepseal.gltf.writer import Writer
from stepseal.kit._maths import Quaternion, Vec, quaternion
from stepseal.kit._model import Animation, Part, Place
from stepseal.kit._paint import JPEG_MARK, Material, linear, rgba
from stepseal.kit._shape import WHITE, Shape
from stepseal.storage.digests import digest_bytes

_NEAREST, _LINEAR, _NEAREST_MIPMAPS, _LINEAR_MIPMAPS = 9728, 9729, 9986, 9987
_NORMAL_GRID = 1 << 20  # so that the triangles of one flat face share their vertices


def export(
    parts: dict[str, Part],
    bones: dict[str, Place],
    sockets: dict[str, Place],
    animations: dict[str, Animation],
) -> bytes:
    writer = Writer({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}]})
    # Bones come first, so that a bone's place in the skin is also its node.
    joints = {name: index for index, name in enumerate(bones)}
    for name, place in (bones | sockets).items():
        _add_place(writer, name, place, bones, joints)
    _share_one_root(writer, [joints[name] for name, bone in bones.items() if bone.bone is None])
    for name, part in parts.items():
        _add_part(writer, name, part, joints)
    if any(part.shape._weights[0] for part in parts.values()):
        _add_skin(writer, bones)
    for name in animations:
        _add_animation(writer, name, animations, joints)
    return writer.glb()


def _add_place(
    writer: Writer, name: str, place: Place, bones: dict[str, Place], joints: dict[str, int]
) -> None:
    offset = place.at - (bones[place.bone].at if place.bone else Vec())
    node: dict[str, Any] = {"name": name}
    if any(offset):
        node["translation"] = _short(offset)
    if any(place.turn):
        node["rotation"] = _short(quaternion(place.turn))
    index = writer.add("nodes", node)
    if place.bone:
        writer.document["nodes"][joints[place.bone]].setdefault("children", []).append(index)
    else:
        writer.document["scenes"][0]["nodes"].append(index)


def _share_one_root(writer: Writer, roots: list[int]) -> None:
    """glTF wants the joints of a skin under one node."""
    if len(roots) > 1:
        scene = writer.document["scenes"][0]
        scene["nodes"] = [index for index in scene["nodes"] if index not in roots]
        scene["nodes"].append(writer.add("nodes", {"name": "bones", "children": roots}))


def _short(values: tuple[float, ...]) -> list[float]:
    return [round(value, 8) + 0.0 for value in values]


def _add_part(writer: Writer, name: str, part: Part, joints: dict[str, int]) -> None:
    primitive = writer.primitive(_welded(_corner_attributes(name, part, joints)))
    see_through = any(colour[3] < 1 for face in set(part.shape._colours) for colour in face)
    primitive["material"] = _once(
        writer, "materials", _material(writer, part.material, see_through)
    )
    node = {"name": name, "mesh": writer.add("meshes", {"name": name, "primitives": [primitive]})}
    if part.shape._weights[0]:
        node["skin"] = 0
    writer.document["scenes"][0]["nodes"].append(writer.add("nodes", node))


def _corner_attributes(name: str, part: Part, joints: dict[str, int]) -> dict[str, NDArray]:
    """Three rows for each triangle."""
    shape = part.shape
    points, faces = np.array(shape._points), np.array(shape._faces)
    if np.abs(points).max() > 1e30:
        raise ValueError(f"{name} is too large to store; look for a division by nearly zero")
    corners = faces.reshape(-1)
    attributes = {"POSITION": points[corners], "NORMAL": _normals(points, faces, part.smooth)}
    colours = [colour for face in shape._colours for colour in face]
    if (palette := set(colours)) != {WHITE}:
        levels = {colour: [round(v * 65535) for v in linear(colour)] for colour in palette}
        attributes["COLOR_0"] = np.array([levels[colour] for colour in colours], "<u2")
    if all(shape._uvs):
        attributes["TEXCOORD_0"] = np.array(shape._uvs).reshape(-1, 2)
    if shape._weights[0]:
        indices, weights = _skinning(shape, joints)
        attributes |= {"JOINTS_0": indices[corners], "WEIGHTS_0": weights[corners]}
    if any(shape._marks):
        attributes["_LOCK"] = np.array(shape._marks, float)[corners, None]
    return attributes


def _normals(points: NDArray, faces: NDArray, smooth: bool) -> NDArray:
    a, b, c = (points[faces[:, corner]] for corner in range(3))
    normals = np.repeat(np.cross(b - a, c - a), 3, axis=0)
    if smooth:
        totals = np.zeros_like(points)
        np.add.at(totals, faces.reshape(-1), normals)
        normals = totals[faces.reshape(-1)]
    x, y, z = normals.T
    lengths = np.sqrt(x * x + y * y + z * z)
    normals[lengths == 0], lengths[lengths == 0] = (0, 1, 0), 1
    return np.rint(normals / lengths[:, None] * _NORMAL_GRID) / _NORMAL_GRID


def _skinning(shape: Shape, joints: dict[str, int]) -> tuple[NDArray, NDArray]:
    rows = [
        [(joints[bone], share) for bone, share in row] + [(0, 0.0)] * (4 - len(row))
        for row in shape._weights
    ]
    table = np.array(rows)
    return table[:, :, 0].astype("u1" if len(joints) < 256 else "<u2"), table[:, :, 1]


def _welded(corners: dict[str, NDArray]) -> Primitive:
    stored = {
        name: rows.astype("<f4") + np.float32(0) if rows.dtype.kind == "f" else rows
        for name, rows in corners.items()
    }
    table = np.hstack([np.ascontiguousarray(rows).view("u1") for rows in stored.values()])
    first_seen: dict[bytes, int] = {}
    keys = table.view(f"V{table.shape[1]}").reshape(-1).tolist()
    firsts = [first_seen.setdefault(key, row) for row, key in enumerate(keys)]
    kept = np.array(list(first_seen.values()))
    return Primitive(
        attributes={name: rows[kept] for name, rows in stored.items()},
        triangles=np.searchsorted(kept, firsts).reshape(-1, 3),
        normalized=frozenset({"COLOR_0"} & stored.keys()),
    )


def _once(writer: Writer, kind: str, entry: dict[str, Any]) -> int:
    entries = writer.document.get(kind, [])
    return entries.index(entry) if entry in entries else writer.add(kind, entry)


def _material(writer: Writer, material: Material, see_through: bool) -> dict[str, Any]:
    colour = linear(rgba(material.colour))
    surface: dict[str, Any] = {
        "baseColorFactor": _short(colour),
        "metallicFactor": float(material.metallic),
        "roughnessFactor": float(material.roughness),
    }
    if material.texture is not None:
        surface["baseColorTexture"] = {"index": _texture(writer, material.texture, material)}
    entry: dict[str, Any] = {"name": material.name, "pbrMetallicRoughness": surface}
    if any(glow := linear(rgba(material.glow))[:3]):
        entry["emissiveFactor"] = _short(glow)
    if material.cutout or see_through or colour[3] < 1:
        entry["alphaMode"] = "MASK" if material.cutout else "BLEND"
    if material.double_sided:
        entry["doubleSided"] = True
    return entry


def _texture(writer: Writer, data: bytes, material: Material) -> int:
    name = digest_bytes(data)[:12]
    names = [image["name"] for image in writer.document.get("images", [])]
    if name not in names:
        image = writer.image(data, "image/jpeg" if data.startswith(JPEG_MARK) else "image/png")
        writer.document["images"][image]["name"] = name
    near, far = (_NEAREST, _NEAREST_MIPMAPS) if material.pixelated else (_LINEAR, _LINEAR_MIPMAPS)
    sampler = _once(writer, "samplers", {"magFilter": near, "minFilter": far})
    return _once(writer, "textures", {"source": [*names, name].index(name), "sampler": sampler})


def _add_skin(writer: Writer, bones: dict[str, Place]) -> None:
    matrices = np.tile(np.identity(4).reshape(16), (len(bones), 1))
    matrices[:, 12:15] = [-bone.at for bone in bones.values()]
    skin = {"joints": list(range(len(bones))), "inverseBindMatrices": writer.accessor(matrices)}
    writer.add("skins", skin)


def _add_animation(
    writer: Writer, name: str, animations: dict[str, Animation], joints: dict[str, int]
) -> None:
    """A bone that only other animations move is keyed at rest, or engines would leave it bent."""
    animation, everyone = animations[name], animations.values()
    entry: dict[str, Any] = {"name": name, "channels": [], "samplers": []}

    def add(node: int, path: str, keys: list[Any]) -> None:
        keys = keys * 2 if len(keys) == 1 else keys
        times = np.arange(len(keys)) / (len(keys) - 1) * animation.seconds
        target = {"node": node, "path": path}
        entry["channels"].append({"sampler": len(entry["samplers"]), "target": target})
        entry["samplers"].append(
            {
                "input": writer.accessor(times, bounds=True),
                "output": writer.accessor(np.array(keys)),
            }
        )

    for bone, node in joints.items():
        if any(bone in other.turns for other in everyone):
            add(node, "rotation", _rotations(animation.turns.get(bone, [Vec()])))
        if any(bone in other.moves for other in everyone):
            rest = writer.document["nodes"][node].get("translation", Vec())
            add(node, "translation", [key + rest for key in animation.moves.get(bone, [Vec()])])
    writer.add("animations", entry)


def _rotations(turns: list[Vec]) -> list[Quaternion]:
    """Each on the same side as the last, for engines that blend them as plain numbers."""
    keys = [quaternion(turns[0])]
    for turn in turns[1:]:
        (x, y, z, w), last = quaternion(turn), keys[-1]
        sign = -1 if Vec(x, y, z).dot(last) + w * last[3] < 0 else 1
        keys.append((x * sign, y * sign, z * sign, w * sign))
    return keys
