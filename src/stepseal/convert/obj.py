"""OBJ. trimesh reads the geometry, and its materials are mapped as Blender maps them."""

import io
import logging
import math
import posixpath
import re
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stepseal.convert import Converted, finder
from stepseal.errors import StepsealError
from stepseal.geometry.transforms import lengths
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.images import mime_type
from stepseal.gltf.primitive import Primitive
from stepseal.gltf.writer import Writer
from stepseal.policy.sections.engine import Engine
from stepseal.sources.foreign import Named, material_maps, obj_libraries, read_materials, text_of

Json = dict[str, Any]
_KINDS = ("v", "vt", "vn")  # in the order in which a face's corner numbers them


def version(engine: Engine, root: Path) -> dict[str, str]:
    return {"trimesh": metadata.version("trimesh")}


def convert(source: Bundle, engine: Engine) -> Converted:
    text = _Text(text_of(source.data), Path(source.entry).stem)
    writer = Writer()
    materials = _Materials(source, writer)
    meshes: dict[int, list[Json]] = {}
    for (part, material), geometry in sorted(text.geometry().items()):
        primitive = writer.primitive(_primitive(geometry, text.smooth))
        has_uvs = "TEXCOORD_0" in primitive["attributes"]
        primitive["material"] = materials.index(text.materials[material], has_uvs)
        meshes.setdefault(part, []).append(primitive)
    nodes = []
    for part, primitives in meshes.items():
        mesh = writer.add("meshes", {"name": text.parts[part], "primitives": primitives})
        nodes.append(writer.add("nodes", {"name": text.parts[part], "mesh": mesh}))
    writer.document["scene"] = writer.add("scenes", {"nodes": nodes})
    return Converted(writer.glb(), version(engine, Path()), materials.missing)


class _Text:
    """The file as trimesh reads it rightly: absolute indices, and numbers in place of names."""

    def __init__(self, text: str, stem: str) -> None:
        self.parts, self.materials, self.smooth = [stem], [""], False
        self._lines = ["mtllib all", "o 0", "usemtl 0"]
        part_key = "o" if re.search(r"^\s*o\s", text, re.MULTILINE) else "g"
        counts = dict.fromkeys(_KINDS, 0)
        for line in text.replace("\\\n", " ").split("\n"):
            key, *words = line.partition("#")[0].split() or [""]
            if key in counts:
                counts[key] += 1
                self._lines.append(" ".join([key, *words]))
            elif key == "f":
                if len(words) < 3:
                    raise StepsealError("a face has under three corners; export it again")
                self._lines.append(" ".join([key, *(_absolute(word, counts) for word in words)]))
            elif key in (part_key, "usemtl"):
                names, name = self.materials if key == "usemtl" else self.parts, line.split(None, 1)
                names += {name[-1].strip()} - set(names)
                self._lines.append(f"{'o' if key == 'g' else key} {names.index(name[-1].strip())}")
            self.smooth |= key == "s" and words not in (["0"], ["off"])

    def geometry(self) -> dict[tuple[int, int], Json]:
        """By part and material."""
        from trimesh.exchange.obj import load_obj

        logging.getLogger("trimesh").setLevel(logging.CRITICAL)
        # With two materials or more, trimesh puts both numbers in each name.
        library = "".join(f"newmtl {number}\n" for number in range(len(self.materials) + 1))
        try:
            file = io.StringIO("\n".join(self._lines))
            found = load_obj(file, {"all": library}, split_objects=True).get("geometry", {})
            geometry = {tuple(map(int, name.split("_")[:2])): each for name, each in found.items()}
        except (ValueError, IndexError, TypeError):
            raise StepsealError("its faces or vertices can't be read; export it again") from None
        if not geometry:
            raise StepsealError("it holds no faces; export it again, as an OBJ with a mesh")
        return geometry  # type: ignore[return-value]


def _absolute(corner: str, counts: dict[str, int]) -> str:
    """A negative index counts back from the line that it is on."""
    if "-" not in corner:
        return corner
    numbers = zip(_KINDS, corner.split("/"), strict=False)
    return "/".join(
        str(counts[kind] + 1 + int(n)) if re.fullmatch(r"-\d{1,15}", n) else n
        for kind, n in numbers
    )


def _primitive(geometry: Json, smooth: bool) -> Primitive:
    positions, faces = np.asarray(geometry["vertices"]), np.asarray(geometry["faces"])
    if faces.ndim != 2 or faces.shape[1] < 3 or positions.shape[1:] != (3,):
        raise StepsealError("it has a face or a vertex with too few numbers; export it again")
    # Polygons become fans, as they do in Godot.
    fans = [faces[:, [0, corner, corner + 1]] for corner in range(1, faces.shape[1] - 1)]
    triangles = np.stack(fans, axis=1).reshape(-1, 3).astype(np.int64)
    attributes = {"POSITION": positions}
    if (uvs := getattr(geometry["visual"], "uv", None)) is not None:
        attributes["TEXCOORD_0"] = np.stack([uvs[:, 0], 1 - uvs[:, 1]], axis=1)
    if "vertex_colors" in geometry:
        attributes["COLOR_0"] = np.clip(geometry["vertex_colors"][:, :3], 0, 1).astype(float)
    if "vertex_normals" not in geometry and not smooth:
        attributes = {name: values[triangles.reshape(-1)] for name, values in attributes.items()}
        triangles = np.arange(triangles.size).reshape(-1, 3)
    normals = geometry.get("vertex_normals")
    attributes["NORMAL"] = _unit(
        _face_normals(attributes["POSITION"], triangles) if normals is None else normals
    )
    if not all(np.isfinite(values).all() for values in attributes.values()):
        raise StepsealError("it holds a number that is NaN or infinite; export it again")
    return Primitive(attributes, triangles)


def _face_normals(positions: NDArray[Any], triangles: NDArray[Any]) -> NDArray[Any]:
    a, b, c = (positions[triangles[:, corner]] for corner in range(3))
    sums = np.zeros_like(positions)
    np.add.at(sums, triangles.reshape(-1), np.repeat(np.cross(b - a, c - a), 3, axis=0))
    return sums


def _unit(normals: NDArray[Any]) -> NDArray[Any]:
    size = lengths(normals)[:, None]
    return np.where(size > 0, normals / np.where(size > 0, size, 1), [0.0, 1.0, 0.0])


class _Materials:
    def __init__(self, source: Bundle, writer: Writer) -> None:
        self._source, self._writer, self._find = source, writer, finder(source)
        libraries = obj_libraries(source.entry, source.data, self._find)
        self.missing = [each.name for each in libraries if not each.path]
        self._known = {
            name: (each.path, lines)
            for each in libraries
            if each.path
            for name, lines in read_materials(source.files[each.path]).items()
        }
        self._materials: dict[tuple[str, bool], int] = {}
        self._textures: dict[str, int] = {}

    def index(self, name: str, has_uvs: bool) -> int:
        library, lines = self._known.get(name, ("", {}))
        maps = material_maps(library, lines, self._find) if has_uvs else {}
        if (name, bool(maps)) not in self._materials:
            material = {"name": name or "default", **self._material(lines, maps)}
            self._materials[name, bool(maps)] = self._writer.add("materials", material)
        return self._materials[name, bool(maps)]

    def _material(self, lines: dict[str, str], maps: dict[str, Named]) -> Json:
        def numbers(key: str, *default: float, most: float = 1) -> list[float]:
            try:
                found = [min(max(float(word), 0), most) for word in lines[key].split()]
            except (KeyError, ValueError):
                found = []
            return (found * len(default))[: len(default)] or list(default)

        (clear,), (shine,) = numbers("tr", 0), numbers("ns", 0, most=1000)
        colour = [*numbers("kd", 0.8, 0.8, 0.8), *numbers("d", 1 - clear)]
        surface: Json = {
            "baseColorFactor": colour,
            "metallicFactor": numbers("pm", 0)[0],
            "roughnessFactor": round(numbers("pr", 1 - math.sqrt(shine / 1000))[0], 6),
        }
        material: Json = {"pbrMetallicRoughness": surface, "emissiveFactor": numbers("ke", 0, 0, 0)}
        if texture := self._texture(maps.get("map_kd")):
            surface |= {"baseColorTexture": texture, "baseColorFactor": [1, 1, 1, colour[3]]}
        if texture := self._texture(maps.get("map_ke")):
            material |= {"emissiveTexture": texture, "emissiveFactor": [1, 1, 1]}
        if texture := self._texture(maps.get("norm") or maps.get("map_bump")):
            material["normalTexture"] = texture
        return material | ({"alphaMode": "BLEND"} if colour[3] < 1 or "map_d" in maps else {})

    def _texture(self, named: Named | None) -> Json | None:
        if named is None or named.path is None:
            self.missing += [named.name] if named else []
            return None
        if named.path not in self._textures:
            image = self._writer.image(*_embeddable(named.path, self._source.files[named.path]))
            stem = posixpath.splitext(posixpath.basename(named.path))[0]
            self._writer.document["images"][image]["name"] = stem
            self._textures[named.path] = self._writer.add("textures", {"source": image})
        return {"index": self._textures[named.path]}


def _embeddable(path: str, data: bytes) -> tuple[bytes, str]:
    """glTF takes PNG and JPEG, where OBJ files often come with TGA or BMP."""
    from PIL import Image

    if (kind := mime_type(data)) in ("image/png", "image/jpeg"):
        return data, kind
    try:
        image = Image.open(io.BytesIO(data), formats=["TGA", "BMP", "TIFF", "WEBP", "GIF", "DDS"])
        image.convert("RGBA").save(png := io.BytesIO(), "PNG")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise StepsealError(f"its texture {path} can't be read; save it as a PNG") from None
    return png.getvalue(), "image/png"
