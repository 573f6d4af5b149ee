"""A model as a kit puts it together: parts, bones, sockets and animations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from stepseal.kit._maths import Point, Vec
from stepseal.kit._paint import Material
from stepseal.kit._shape import Shape, vector

Keys = Mapping[str, Sequence[Point]]

_PLAIN = Material("plain")


@dataclass(frozen=True)
class Part:
    shape: Shape
    material: Material
    smooth: bool


@dataclass(frozen=True)
class Place:
    at: Vec
    turn: Vec
    bone: str | None


@dataclass(frozen=True)
class Animation:
    seconds: float
    turns: dict[str, list[Vec]]
    moves: dict[str, list[Vec]]


class Model:
    """What `build` returns. Every position is in the model's own space, at rest."""

    def __init__(self) -> None:
        self._parts: dict[str, Part] = {}
        self._bones: dict[str, Place] = {}
        self._sockets: dict[str, Place] = {}
        self._animations: dict[str, Animation] = {}

    def part(
        self, name: str, shape: Shape, material: Material = _PLAIN, *, smooth: bool = False
    ) -> None:
        """A node with a mesh of its own, shaded flat unless `smooth`. An empty shape adds none."""
        self._check_name(name)
        if not isinstance(shape, Shape) or not isinstance(material, Material):
            raise ValueError(
                f"the part {name} needs a Shape, such as box(1, 1, 1) or Shape(points, faces), "
                'and then perhaps a Material, such as Material("wood", colour="#86593a")'
            )
        if not shape._faces:
            return
        if any(shape._weights) and not all(shape._weights):
            raise ValueError(f"only some of {name} is skinned; skin all of it, or none")
        for bone in dict.fromkeys(bone for row in set(shape._weights) for bone, _ in row):
            self._check_bone(bone)
        if material.texture is not None and not all(shape._uvs):
            raise ValueError(f"{name} has a texture; give all of its shape .mapped(...)")
        self._parts[name] = Part(shape, material, smooth)

    def bone(self, name: str, at: Point, *, parent: str | None = None) -> None:
        """A joint that turns about `at`. At rest its axes are the model's."""
        self._check_name(name)
        self._check_bone(parent)
        self._bones[name] = Place(vector(at), Vec(), parent)

    def socket(
        self, name: str, at: Point, *, turn: Point = (0, 0, 0), bone: str | None = None
    ) -> None:
        """An empty node that things attach to."""
        self._check_name(name)
        self._check_bone(bone)
        self._sockets[name] = Place(vector(at), vector(turn), bone)

    def animation(
        self, name: str, seconds: float, *, turns: Keys | None = None, moves: Keys | None = None
    ) -> None:
        """Each bone's angles, and offsets from rest, at evenly spaced times from start to end."""
        if name in self._animations:
            raise ValueError(f"there are two animations named {name}; rename one")
        if not seconds > 0 or not (turns or moves):
            raise ValueError(f"{name} needs a length above 0, and turns or moves")
        self._animations[name] = Animation(seconds, self._keys(turns), self._keys(moves))

    def glb(self) -> bytes:
        """The model as a binary glTF file."""
        from stepseal.kit._export import export

        if not self._parts:
            raise ValueError("the model is empty; add a shape with model.part(name, shape)")
        return export(self._parts, self._bones, self._sockets, self._animations)

    def _keys(self, keys: Keys | None) -> dict[str, list[Vec]]:
        for bone, values in (keys or {}).items():
            self._check_bone(bone)
            if not values:
                raise ValueError(f"{bone} needs at least one key")
        return {bone: [vector(key) for key in values] for bone, values in (keys or {}).items()}

    def _check_name(self, name: str) -> None:
        if not isinstance(name, str) or not name:
            raise ValueError("give a name first")
        if name in self._parts or name in self._bones or name in self._sockets:
            raise ValueError(f"a part, bone or socket is already named {name}; rename one")

    def _check_bone(self, name: str | None) -> None:
        if name is not None and name not in self._bones:
            raise ValueError(f"there is no bone {name}; add it first, with model.bone")
