"""Files that are not glTF: what they are, and what to do about it."""

import posixpath

CONVERTED_SUFFIXES = (".blend", ".fbx", ".obj")  # by a build; the one that holds most comes first

_EXPORT = "export it from Blender with File > Export > glTF 2.0"
_IMPORT = f"import it into Blender, then {_EXPORT.replace(' from Blender', '')}"
_FROM_ITS_TOOL = "export it as glTF 2.0 from the program that made it"
_ADD = "`stepseal add` lists it as a source, which a build converts to glTF 2.0"
_FIXES = {
    ".fbx": ("an FBX file", _ADD),
    ".obj": ("an OBJ file", _ADD),
    ".blend": ("a Blender file", f"{_ADD}, or {_EXPORT}"),
    ".dae": ("a COLLADA file", _IMPORT),
    ".stl": ("an STL file", _IMPORT),
    ".ply": ("a PLY file", _IMPORT),
    ".abc": ("an Alembic file", _IMPORT),
    ".x3d": ("an X3D file", _IMPORT),
    **dict.fromkeys((".usd", ".usda", ".usdc", ".usdz"), ("a USD file", _IMPORT)),
    **dict.fromkeys((".3ds", ".max"), ("a 3ds Max file", _FROM_ITS_TOOL)),
    **dict.fromkeys((".ma", ".mb"), ("a Maya file", _FROM_ITS_TOOL)),
    ".c4d": ("a Cinema 4D file", _FROM_ITS_TOOL),
    ".skp": ("a SketchUp file", _FROM_ITS_TOOL),
    ".vox": ("a MagicaVoxel file", f"export it as OBJ, {_IMPORT}"),
    ".bbmodel": ("a Blockbench file", _FROM_ITS_TOOL),
    ".zip": ("a zip archive", "unpack it and name the .glb or .gltf file inside"),
}
_OPENINGS = {
    b"Kaydara FBX": ".fbx",
    b"; FBX": ".fbx",
    b"BLENDER": ".blend",
    b"solid ": ".stl",
    b"ply\n": ".ply",
    b"ply\r": ".ply",
    b"PXR-USDC": ".usd",
    b"#usda": ".usd",
    b"Ogawa": ".abc",
    b"VOX ": ".vox",
}


def lfs_hint(data: bytes) -> str | None:
    if data.startswith(b"version https://git-lfs"):
        return "this is a Git LFS pointer, not the file itself; run `git lfs pull`"
    return None


def conversion_hint(filename: str, data: bytes) -> str | None:
    """How a file in another 3D format becomes glTF, going by its content and then by its name."""
    if data.startswith(b"glTF"):
        return None
    suffix = _suffix_by_content(data[:2048]) or posixpath.splitext(filename)[1].lower()
    if suffix not in _FIXES:
        suffix = ".zip" if data.startswith(b"PK\x03\x04") else ""
    if not suffix:
        return None
    kind, fix = _FIXES[suffix]
    return f"this is {kind}, not glTF; {fix}"


def _suffix_by_content(head: bytes) -> str | None:
    if head.lstrip().startswith(b"{"):
        return None
    for opening, suffix in _OPENINGS.items():
        if head.startswith(opening):
            return suffix
    if b"<COLLADA" in head:
        return ".dae"
    if any(line.startswith((b"mtllib ", b"v ")) for line in head.splitlines()):
        return ".obj"
    return None
