"""An imported model's files: the source, and all that it references."""

import posixpath
from collections.abc import Iterable, Mapping
from typing import Any

from stepseal.errors import StepsealError
from stepseal.gltf.container import GltfError, parse
from stepseal.gltf.limits import FILE_BYTES
from stepseal.gltf.references import is_remote, references
from stepseal.project.files import FileFault, Files
from stepseal.storage.paths import is_plain_relative


def read_document(files: Files, path: str) -> dict[str, Any]:
    data, _ = files.read_hashed(path, FILE_BYTES)
    try:
        return parse(data, path).document
    except GltfError as error:
        raise GltfError(f"{path}: {error}", error.code) from None


def referenced_paths(document: Mapping[str, Any], path: str) -> list[str]:
    """What the model at `path` references, as paths from the same folder as `path` is."""
    try:
        named = references(document)
    except GltfError as error:
        raise GltfError(f"{path}: {error}", error.code) from None
    paths = []
    for reference in named:
        if is_remote(reference):
            raise StepsealError(
                f"{path} references {reference[:200]}, which is never fetched; "
                "put the file beside the model and give a relative URI"
            )
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), reference))
        if "\\" in reference or not (is_plain_relative(target) or target.startswith("../")):
            raise StepsealError(
                f"{path} references {reference[:200]!r}, which not every system can open; "
                "give a relative URI with / between folders"
            )
        paths.append(target)
    return paths


def source_digests(files: Files, source: str, referenced: Iterable[str]) -> dict[str, str]:
    digests = {source: files.digest(source, FILE_BYTES)}
    for path in referenced:
        try:
            digests[path] = files.digest(path, FILE_BYTES)
        except FileFault as error:
            raise FileFault(f"{source} references a file that can't be used: {error}") from None
    return digests


def common_folder(paths: Iterable[str]) -> str:
    """The deepest folder that holds every path; "" is the root."""
    return "/".join(posixpath.commonprefix([path.split("/")[:-1] for path in paths]))


def built_layout(source: str, paths: Iterable[str], entry_name: str | None) -> dict[str, str]:
    """Each source path's key in the record, which keeps the layout from their common folder."""
    paths = list(paths)
    folder = common_folder(paths)
    layout = {path: path[len(folder) :].lstrip("/") for path in paths}
    if entry_name:
        layout[source] = posixpath.join(posixpath.dirname(layout[source]), entry_name)
    return layout
