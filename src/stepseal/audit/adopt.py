"""Puts the models that are in the game today on the legacy list."""

import contextlib
import os
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from stepseal.audit.coverage import baked_in_game, game_of
from stepseal.audit.game import LEGACY, UNRECORDED, audit
from stepseal.engines.godot.sidecars import SCENE, read_sidecar
from stepseal.errors import StepsealError
from stepseal.gltf.container import GltfError
from stepseal.gltf.foreign import lfs_hint
from stepseal.gltf.limits import FILE_BYTES
from stepseal.gltf.references import is_remote, references
from stepseal.pipeline.facts import Snapshot
from stepseal.pipeline.game.as_imported import names_under
from stepseal.pipeline.game.changes import scene_in
from stepseal.pipeline.game.imports import game_at
from stepseal.pipeline.game.installed import GLTF_SUFFIXES
from stepseal.pipeline.game.legacy import (
    Legacy,
    has_legacy_list,
    read_legacy,
    read_legacy_meshes,
    write_legacy,
)
from stepseal.pipeline.game.legacy_settings import legacy_settings
from stepseal.policy.project import Project
from stepseal.sources.imported import read_document
from stepseal.storage.files import FileFault, Files
from stepseal.storage.locks import locked
from stepseal.storage.paths import as_posix, case_fault, is_plain_relative

_POINTER_BYTES = 1024
_MOST_TRIANGLES_FOR_A_SHAPE = 200_000
_MATERIALS = re.compile(rb"^[ \t]*mtllib[ \t]+(.+)", re.MULTILINE)
# Options such as `-bm 0.5` or `-clamp on` stand before a map's name.
_MAPS = re.compile(
    rb"^[ \t]*(?:map_\w+|bump|disp|norm)(?:[ \t]+-\w+(?:[ \t]+(?:[-.\d]+|on|off))*)*[ \t]+(.+)",
    re.MULTILINE | re.IGNORECASE,
)
_COLLADA_IMAGES = re.compile(rb"<init_from>([^<]+\.\w+)</init_from>")


class _Unlistable(StepsealError):
    """One model stays off the list. The others go on."""


class Adoption(NamedTuple):
    added: list[str]
    removed: list[str]  # gone, edited, or under a record now
    left_out: dict[str, str]  # a path -> why it isn't listed
    total: int
    baked: list[str]  # the scenes and resources whose meshes are listed


def adopt(project: Project, add: bool = False) -> Adoption:
    """Only the first call adds to the list, unless `add` is given."""
    with locked(project.cache_dir, "install"):
        snapshot, before = Snapshot(project), read_legacy(project)
        may_add = add or not has_legacy_list(project)
        kept: dict[str, Legacy] = {}
        added, left_out = [], {}
        for finding in audit(snapshot):
            if finding.status == LEGACY:
                kept[finding.path] = before.get(finding.path) or _listing(
                    snapshot.files, finding.path
                )
            elif finding.cause in UNRECORDED and not finding.model:
                for path in before[finding.path].files if finding.path in before else ():
                    _refuse_pointer(snapshot.files, path)
                if not may_add:
                    left_out[finding.path] = "the list only shrinks; pass --add to list it anyway"
                    continue
                try:
                    kept[finding.path] = _listing(snapshot.files, finding.path)
                    added.append(finding.path)
                except (FileFault, _Unlistable) as error:
                    left_out[finding.path] = str(error)
            elif finding.cause:
                left_out[finding.path] = f"{finding.reason}; {finding.cause.fix}"
        kept = {path: _with_settings(snapshot, path, each, add) for path, each in kept.items()}
        meshes = _baked_meshes(snapshot, add)
        write_legacy(project, kept, meshes)
    return Adoption(
        added, sorted(before.keys() - kept.keys()), left_out, len(kept), sorted(meshes or ())
    )


def _with_settings(snapshot: Snapshot, path: str, listed: Legacy, add: bool) -> Legacy:
    if listed.settings is None or add:
        with contextlib.suppress(StepsealError):  # a release refuses it, and says why
            game = game_at(snapshot, posixpath.dirname(path))
            listed = listed._replace(settings=legacy_settings(game, path), imported=None)
            if listed.scene:
                sidecar = read_sidecar(game, path, SCENE)
                params = sidecar.watched | sidecar.params if sidecar else {}
                names = names_under(read_document(snapshot.files, path), params, path)
                return listed._replace(imported=None if names == listed.scene else names)
    return listed


def _baked_meshes(snapshot: Snapshot, add: bool) -> dict[str, list[str]] | None:
    """They are listed once the policy refuses them. After that, this list too only shrinks."""
    project, game = snapshot.project, game_of(snapshot)
    before = read_legacy_meshes(project)
    if game is None or (before is None and project.release.baked_meshes != "fail"):
        return before
    listed = {}
    for baked in baked_in_game(project, game):
        digests = {mesh.digest for mesh in baked.meshes}
        if before is not None and not add:
            digests.intersection_update(before.get(baked.path, ()))
        if digests:
            listed[baked.path] = sorted(digests)
    return listed


def _refuse_pointer(files: Files, path: str) -> None:
    """In a checkout without its large files, every entry would be wrong."""
    with contextlib.suppress(FileFault):
        if hint := lfs_hint(files.read(path, _POINTER_BYTES)):
            raise StepsealError(f"{path}: {hint}")


def _listing(files: Files, model: str) -> Legacy:
    if not is_plain_relative(model):
        raise _Unlistable("not every system can open its name; rename it")
    digests: dict[str, str | None] = {}
    waiting = [model]
    for path in waiting:
        if path in digests:
            continue
        if path != model and not os.path.exists(files.root / path):
            digests[path] = None
            continue
        waiting += [_resolved(files, path, name) for name in _named_by(files, path, model)]
        digests[path] = files.digest(path)
        _refuse_pointer(files, path)
    is_gltf = model.lower().endswith(GLTF_SUFFIXES)
    scene = scene_in(files.read(model, FILE_BYTES)) if is_gltf else None
    return Legacy(digests, _shape(files, model, digests), scene)


def _named_by(files: Files, path: str, model: str) -> Iterator[str]:
    """A model that can't be parsed names nothing, and is listed by its own bytes."""
    suffix = posixpath.splitext(path)[1].lower()
    if path == model and suffix in GLTF_SUFFIXES:
        with contextlib.suppress(GltfError):
            for name in references(read_document(files, path)):
                if is_remote(name) or not is_plain_relative(_joined(path, name)):
                    raise _Unlistable(
                        f"it references {name[:200]}, which is outside the project; "
                        "copy that file in, and give a relative URI"
                    )
                yield name
    elif pattern := {".obj": _MATERIALS, ".mtl": _MAPS, ".dae": _COLLADA_IMAGES}.get(suffix):
        for found in pattern.findall(files.read(path, FILE_BYTES)):
            name = found.decode(errors="replace").strip()
            # These formats often keep a path on the artist's machine, which the game never sees.
            if not is_remote(name) and is_plain_relative(_joined(path, name)):
                yield name


def _joined(path: str, name: str) -> str:
    return as_posix(f"{posixpath.dirname(path)}/{name}")


def _resolved(files: Files, path: str, name: str) -> str:
    """As it is spelt on disk, since that is the file that Windows and macOS load."""
    target = _joined(path, name)
    return target if _exists(files, target) else case_fault(files.root, target) or target


def _exists(files: Files, path: str) -> bool:
    try:
        return bool(files.stat(path))
    except FileFault:
        return False


def _shape(files: Files, model: str, digests: dict[str, str | None]) -> str | None:
    if not model.lower().endswith(GLTF_SUFFIXES):
        return None
    from stepseal.geometry.signature import shape_signature
    from stepseal.geometry.topology import joined
    from stepseal.gltf import scene
    from stepseal.gltf.asset import load
    from stepseal.gltf.bundle import Bundle
    from stepseal.gltf.count import count_triangles

    with contextlib.suppress(StepsealError):
        if max(count_triangles(read_document(files, model))) <= _MOST_TRIANGLES_FOR_A_SHAPE:
            contents = {path: files.read(path) for path, digest in digests.items() if digest}
            drawn = scene.surfaces(load(Bundle(model, contents)), textures=False)
            return shape_signature(*joined(drawn)[:2])
    return None
