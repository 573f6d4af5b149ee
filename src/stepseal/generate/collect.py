"""Takes in the file that a kit wrote, with all that it references."""

import posixpath
from pathlib import Path

from stepseal.errors import StepsealError
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.container import parse
from stepseal.gltf.references import references


def collect(output: Path, entry_name: str) -> Bundle:
    data = output.read_bytes()
    container = parse(data)
    files = {}
    for reference in references(container.document):
        path = posixpath.normpath(reference)
        if path.split("/")[0] in ("..", "") or ":" in path or not (output.parent / path).is_file():
            raise StepsealError(f"it refers to {reference}; write that file beside it, or embed it")
        files[path] = (output.parent / path).read_bytes()
    if container.is_glb != entry_name.lower().endswith(".gltf"):
        return Bundle(entry_name, {**files, entry_name: data})

    from stepseal.gltf.asset import load
    from stepseal.gltf.rewrite import rewrite

    written = Bundle(output.name, {**files, output.name: data})
    return rewrite(load(written), {}, entry=entry_name)
