"""A mesh that `save_to_file` keeps in a file of its own, which the scene then loads.

Godot writes it anew at each import, with other bytes. So it is known by its triangles and its box.
"""

import math
import re
import struct
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from stepseal.engines.godot.binary import parse_binary
from stepseal.engines.godot.game import TEXT_RESOURCES
from stepseal.engines.godot.variant import Unreadable, parse_resource
from stepseal.gltf.count import primitive_triangles

_TRIANGLES, _STRIP = 3, 4  # Godot's numbers
# In a binary dictionary, a key's text is followed by its value's type: 3 is an int, 15 a box.
_FIELD = re.compile(
    rb"\0\0\0(?:(primitive|vertex_count|index_count)\0\x03\0\0\0(.{4})|aabb\0\x0f\0\0\0(.{24}))",
    re.DOTALL,
)


class Shape(NamedTuple):
    triangles: int
    size: tuple[float, ...]

    def __str__(self) -> str:
        return f"{self.triangles} triangles, {' x '.join(f'{side:.4g}' for side in self.size)} m"


def saved_shape(data: bytes, path: str) -> Shape:
    try:
        surfaces = _text(data, path) if path.endswith(TEXT_RESOURCES) else _binary(data, path)
        triangles = 0
        for surface in surfaces:
            corners = int(surface.get("index_count") or surface["vertex_count"])
            triangles += {_TRIANGLES: corners // 3, _STRIP: corners - 2}.get(
                surface["primitive"], 0
            )
        boxes = [surface["aabb"] for surface in surfaces]
        corners_of = ([b[n] + b[n + 3] * far for n in range(3)] for b in boxes for far in (0, 1))
        return Shape(triangles, _size(corners_of))
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        raise Unreadable(f"{path} is not a mesh; import its model again in Godot") from None


def is_from(shape: Shape, document: Mapping[str, Any], scale: float) -> bool:
    """Whether it is one of the model's meshes, at the root's scale or without it."""
    accessors = document.get("accessors", [])
    for mesh in document.get("meshes", ()):
        primitives = [each for each in mesh["primitives"] if "POSITION" in each["attributes"]]
        if sum(primitive_triangles(each, accessors) for each in primitives) != shape.triangles:
            continue
        if any("targets" in each for each in primitives):
            return True  # its box holds the morph targets too
        places = [accessors[int(each["attributes"]["POSITION"])] for each in primitives]
        size = _size(place[end] for place in places for end in ("min", "max"))
        for factor in (abs(scale), 1):
            if math.dist([side * factor for side in size], shape.size) <= 0.01 * max(shape.size):
                return True
    return False


def _size(points: Iterable[Sequence[float]]) -> tuple[float, ...]:
    return tuple(max(axis) - min(axis) for axis in zip(*points, strict=True)) or (0, 0, 0)


def _text(data: bytes, path: str) -> list[dict[str, Any]]:
    surfaces = parse_resource(data, path)[-1].values.get("_surfaces", [])
    return [surface | {"aabb": surface["aabb"].arguments} for surface in surfaces]


def _binary(data: bytes, path: str) -> list[dict[str, Any]]:
    """The order of a surface's keys differs by version, so a key that comes again starts one."""
    surfaces: list[dict[str, Any]] = []
    for name, number, box in _FIELD.findall(parse_binary(data, path).main):
        key = name.decode() or "aabb"
        if not surfaces or key in surfaces[-1]:
            surfaces.append({})
        surfaces[-1][key] = struct.unpack("<6f", box) if box else int.from_bytes(number, "little")
    return surfaces
