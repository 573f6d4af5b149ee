"""Turns an .fbx, .obj or .blend into a .glb: `fbx` with Godot 4, `obj` with trimesh, and `blend`
with Blender. Each is given only the files that the record names.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from types import ModuleType

from stepseal.errors import StepsealError
from stepseal.gltf.bundle import Bundle
from stepseal.policy.project import Project
from stepseal.policy.sections.engine import Engine
from stepseal.sources.foreign import suffix_of
from stepseal.storage.paths import folded


@dataclass
class Converted:
    glb: bytes
    tool: dict[str, str]  # its name -> its version
    missing: list[str] = field(default_factory=list)  # files that the source names in vain
    hidden: list[str] = field(default_factory=list)  # objects that were exported though hidden


def convert(source: Bundle, engine: Engine) -> Converted:
    from stepseal.gltf.container import parse
    from stepseal.gltf.foreign import lfs_hint
    from stepseal.gltf.repair import repair
    from stepseal.gltf.writer import Writer

    try:
        if fault := lfs_hint(source.data) if source.data else "it is empty; export it again":
            raise StepsealError(fault)
        converted: Converted = _converter(suffix_of(source.entry)).convert(source, engine)
        document, binary = parse(converted.glb)[:2]
    except StepsealError as error:
        raise StepsealError(f"{source.entry}: {error}") from None
    # With the converter's version in the bytes, each upgrade would cost a review.
    document["asset"].pop("generator", None)
    glb = Writer(document, bytes(binary or b"")).glb()
    # The artist can't repair a file that exists only here.
    converted.glb = repair(Bundle("made.glb", {"made.glb": glb})).bundle.data
    return converted


def converter_version(suffix: str, project: Project) -> dict[str, str]:
    return dict(_converter(suffix).version(project.engine, project.root))


def finder(bundle: Bundle) -> Callable[[str], str | None]:
    """Finds a bundle's files in any letter case, as the project's were found."""
    paths = {folded(path): path for path in bundle.files}
    return lambda path: path if path in bundle.files else paths.get(folded(path))


def _converter(suffix: str) -> ModuleType:
    return import_module(f"stepseal.convert{suffix}")
