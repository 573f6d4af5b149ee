""".blend, exported by Blender with the file's own scripts off."""

import contextlib
import os
import tempfile
from pathlib import Path
from typing import Any

from stepseal import process
from stepseal.convert import Converted
from stepseal.errors import StepsealError
from stepseal.generate.blender import Blender, blender_version
from stepseal.gltf.bundle import Bundle
from stepseal.policy.sections.engine import Engine
from stepseal.storage.atomic import write_bytes
from stepseal.storage.paths import inside


def version(engine: Engine, root: Path) -> dict[str, str]:
    return {"blender": blender_version()}


def referenced_files(root: Path, source: str) -> list[str]:
    """The project's files that it links to. If that can't be learnt, `convert` will say why."""
    with contextlib.suppress(StepsealError):
        reply, _ = _call({"blend": str(root / source)}, Engine().timeout)
        paths = (inside(root, path) for path in reply["files"] if os.path.isfile(path))
        return sorted({path for path in paths if path and path != source})
    return []


def convert(source: Bundle, engine: Engine) -> Converted:
    with tempfile.TemporaryDirectory(prefix="stepseal-", ignore_cleanup_errors=True) as name:
        copy, output = Path(name).resolve() / "project", Path(name, "made.glb")
        for path, data in source.files.items():
            write_bytes(copy / path, data, durable=False)
        call = {"blend": str(copy / source.entry), "output": str(output)}
        reply, blender = _call(call, engine.timeout)
        missing = []
        for path in reply["files"]:
            if not os.path.isfile(path):
                missing.append(os.path.basename(path))
            elif inside(copy, path) is None:
                raise StepsealError(
                    f"it names {os.path.basename(path)} by an absolute path, which other machines "
                    "lack; in Blender, use File > External Data > Make Paths Relative, or Pack"
                )
        return Converted(output.read_bytes(), {"blender": blender}, missing, reply["hidden"])


def _call(call: dict[str, str], timeout: float) -> tuple[dict[str, Any], str]:
    """In a Blender of its own, so that one file leaves nothing behind for the next."""
    with contextlib.closing(Blender()) as blender:
        try:
            reply = blender.call(call, timeout)
        except process.WorkerDied as error:
            raise StepsealError(f"{error} on it; save it again, or use a newer Blender") from None
    if "error" in reply:
        raise StepsealError(reply["error"])
    return reply, blender.version
