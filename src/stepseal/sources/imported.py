"""An imported model's files: the source, and all that it references."""

import posixpath
from collections.abc import Iterable, Mapping
from typing import Any

from stepseal.errors import StepsealError
from stepseal.gltf.container import GltfError, document_in
from stepseal.gltf.limits import FILE_BYTES
from stepseal.gltf.references import is_remote, references
from stepseal.storage.files import FileFault, FileMissing, Files
from stepseal.storage.paths import is_plain_relative


def read_document(files: Files, path: str) -> dict[str, Any]:
    data, _ = files.read_hashed(path, FILE_BYTES)
    try:
        return document_in(data, path)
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


def source_digest(files: Files, source: str) -> str:
    try:
        return files.digest(source, FILE_BYTES)
    except FileMissing as error:
        raise FileMissing(f"{error}; put it back, or correct its path in pipeline.yaml") from None


def source_digests(files: Files, source: str, referenced: Iterable[str]) -> dict[str, str]:
    digests = {source: source_digest(files, source)}
    for path in referenced:
        try:
            digests[path] = files.digest(path, FILE_BYTES)
        except FileMissing:
            raise FileMissing(
                f"{path} is missing, and {source} references it; put it there, or export again"
            ) from None
        except FileFault as error:
            raise FileFault(f"{source} references a file that can't be used: {error}") from None
    return digests


def common_folder(paths: Iterable[str]) -> str:
    """The deepest folder that holds every path; "" is the root."""
    return "/".join(posixpath.commonprefix([path.split("/")[:-1] for path in paths]))


def layout_root(document: Mapping[str, Any], path: str) -> str:
    """The highest folder that the model's references pass through; "" is the root.

    It is the files' common folder, unless a URI such as `../art/a.png` leaves that and comes back.
    """
    climbs = [posixpath.normpath(uri).split("/").count("..") for uri in references(document)]
    return folder_above(path, max(climbs, default=0))


def folder_above(path: str, levels: int) -> str:
    """At 0 levels, the file's own folder."""
    return "/".join(path.split("/")[: -1 - levels])


def built_layout(
    document: Mapping[str, Any], source: str, paths: Iterable[str], entry_name: str | None
) -> dict[str, str]:
    """Each source path's key in the record, laid out so that every reference still resolves."""
    folder = layout_root(document, source)
    layout = {path: path[len(folder) :].lstrip("/") for path in paths}
    if entry_name:
        layout[source] = posixpath.join(posixpath.dirname(layout[source]), entry_name)
    return layout
