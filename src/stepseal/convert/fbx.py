"""FBX, read by Godot 4, since that is what the game would use."""

import os
import posixpath
import re
import tempfile
from importlib.resources import files
from pathlib import Path

from msgspec.structs import replace

from stepseal.convert import Converted, finder
from stepseal.engines.godot.program import Godot, find_godot
from stepseal.errors import StepsealError
from stepseal.gltf.bundle import Bundle
from stepseal.policy.sections.engine import Engine
from stepseal.process.output import plain
from stepseal.sources.foreign import fbx_textures
from stepseal.storage.atomic import write_bytes
from stepseal.storage.paths import as_posix, is_plain_relative

VARIABLE = "STEPSEAL_GODOT"
_OLDEST = (4, 3)  # the first that reads FBX by itself
_DEPTH = "/".join("abcdefgh")  # room for a texture's name to climb
_MISSING = re.compile(r"couldn't be loaded from path: (.+) because")
_ERROR = re.compile(r"^ERROR: (.+)", re.MULTILINE)


def version(engine: Engine, root: Path) -> dict[str, str]:
    return {"godot": _godot(engine, root).version}


def convert(source: Bundle, engine: Engine) -> Converted:
    with tempfile.TemporaryDirectory(prefix="stepseal-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        godot, model = _godot(engine, folder), _lay_out(source, folder)
        write_bytes(folder / "fbx.gd", files(__package__).joinpath("fbx.gd").read_bytes())
        write_bytes(folder / "project.godot", b"config_version=5\n")
        paths = (folder / model).as_posix(), (folder / "made.glb").as_posix()
        finished = godot.run(["--headless", "--path", name, "-s", "fbx.gd", "--", *paths])
        output = plain(finished.output).replace(folder.as_posix(), ".")
        if finished.timed_out:
            raise StepsealError(f"Godot timed out after {engine.timeout:g} s; raise engine.timeout")
        if not (folder / "made.glb").is_file() or "SCRIPT ERROR" in output:
            said = "".join(f" ({line.strip()[:160]})" for line in _ERROR.findall(output)[:1])
            raise StepsealError(f"Godot can't read it as FBX{said}; export it again")
        missing = [posixpath.basename(path) for path in _MISSING.findall(output)]
        return Converted((folder / "made.glb").read_bytes(), {"godot": godot.version}, missing)


def _lay_out(source: Bundle, folder: Path) -> str:
    """Outside the editor Godot looks for a texture in one place only, so each is put there."""
    model = f"{_DEPTH}/{posixpath.basename(source.entry)}"
    write_bytes(folder / model, source.data, durable=False)
    for name, path in fbx_textures(source.entry, source.data, finder(source)):
        for place in (posixpath.basename(as_posix(name)), name) if path else ():
            target = as_posix(f"{_DEPTH}/{place}")
            if path and is_plain_relative(target) and ":" not in target and target != model:
                write_bytes(folder / target, source.files[path], durable=False)
    return model


def _godot(engine: Engine, root: Path) -> Godot:
    if engine.kind == "builtin" and (named := os.environ.get(VARIABLE)):
        engine = replace(engine, command=(named,))
    needed = (
        "FBX needs Godot 4.3 or later; get it from https://godotengine.org/download, and put it on "
        f"PATH as godot, or name it in engine.command or {VARIABLE}"
    )
    try:
        godot = find_godot(engine, root)
    except StepsealError:
        raise StepsealError(needed) from None
    if tuple(map(int, godot.version.split(".")[:2])) < _OLDEST:
        raise StepsealError(f"{engine.command[0]} is Godot {godot.version}, and {needed}")
    return godot
