"""Sources that are converted to glTF, and the files that an OBJ or an FBX names.

These formats often keep a path on the artist's machine. As in Godot, a file that is not where its
name says is looked for by its last name, beside the model and in the usual folders of textures.
"""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from stepseal.gltf.foreign import CONVERTED_SUFFIXES
from stepseal.gltf.references import is_remote
from stepseal.storage.paths import as_posix, is_plain_relative

Find = Callable[[str], str | None]  # a path -> its spelling, if there is such a file

_TEXTURE_FOLDERS = ("", "textures", "images", "materials", "maps", "tex")
_LIBRARIES = re.compile(r"^[ \t]*mtllib[ \t]+(.+)", re.MULTILINE)
_MAP_KEY = re.compile(r"map_\w+|bump|disp|norm")
# Options such as `-bm 0.5` or `-clamp on` stand before a map's name.
_MAP_OPTIONS = re.compile(r"(?:-\w+(?:\s+(?:[-+.\de]+|on|off|[rgbmlz])(?=\s))+\s+)*")
# In a binary FBX a string follows its length, and in a text one it is quoted.
_FBX_NAMES = re.compile(rb'RelativeFilename(?:S(....)|:[ \t]*"([^"\n]*)")', re.DOTALL)
_LONGEST_NAME = 4096


class Named(NamedTuple):
    name: str  # as the file has it
    path: str | None  # where it was found


def suffix_of(source: str) -> str:
    return posixpath.splitext(source)[1].lower()


def is_converted(source: str | None) -> bool:
    return suffix_of(source or "") in CONVERTED_SUFFIXES


def referenced_files(source: str, read: Callable[[str], bytes], find: Find) -> list[str]:
    """Those that are there, for an OBJ or an FBX."""
    if suffix_of(source) == ".fbx":
        named = fbx_textures(source, read(source), find)
    else:
        named = obj_libraries(source, read(source), find)
        for library in [each.path for each in named if each.path]:
            for material in read_materials(read(library)).values():
                named += material_maps(library, material, find).values()
    return list(dict.fromkeys(each.path for each in named if each.path))


def fbx_textures(source: str, data: bytes, find: Find) -> list[Named]:
    names = []
    for found in _FBX_NAMES.finditer(data):
        size = min(int.from_bytes(found[1] or b"", "little"), _LONGEST_NAME)
        names.append(text_of(found[2] or data[found.end() : found.end() + size]))
    return [_locate(source, name, find) for name in dict.fromkeys(names) if name]


def obj_libraries(source: str, data: bytes, find: Find) -> list[Named]:
    """A line may name one file with spaces in its name, or several."""
    libraries = []
    for line in map(str.strip, _LIBRARIES.findall(text_of(data))):
        whole, words = _locate(source, line, find), [_locate(source, w, find) for w in line.split()]
        libraries += words if not whole.path and any(each.path for each in words) else [whole]
    return libraries


def read_materials(data: bytes) -> dict[str, dict[str, str]]:
    """An .mtl file: each material's lines, by their first word in lower case."""
    materials: dict[str, dict[str, str]] = {}
    current: dict[str, str] = {}
    for line in text_of(data).split("\n"):
        key, rest = (*line.split(None, 1), "", "")[:2]
        if key == "newmtl":
            current = materials[rest.strip()] = {}
        else:
            current[key.lower()] = rest.strip()
    return materials


def material_maps(library: str, material: dict[str, str], find: Find) -> dict[str, Named]:
    return {
        key: _locate(library, _MAP_OPTIONS.sub("", value, count=1), find)
        for key, value in material.items()
        if value and _MAP_KEY.fullmatch(key)
    }


def text_of(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")


def _locate(holder: str, name: str, find: Find) -> Named:
    paths = filter(is_plain_relative, _places(posixpath.dirname(holder), name.strip('"')))
    return Named(name, next(filter(None, map(find, paths)), None))


def _places(folder: str, name: str) -> Iterator[str]:
    if not (is_remote(name) or name.startswith(("/", "\\"))):
        yield as_posix(posixpath.join(folder, name))
    for above in (folder, posixpath.join(folder, "..")):
        for below in _TEXTURE_FOLDERS:
            yield as_posix(posixpath.join(above, below, posixpath.basename(as_posix(name))))
