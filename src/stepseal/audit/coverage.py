"""Where records and the game part ways: meshes that no record covers, and models nobody uses."""

import contextlib
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from stepseal.audit.game import REFUSED, SEALED, Cause, Finding
from stepseal.engines.godot.baked import BakedMesh, baked_meshes
from stepseal.engines.godot.binary import MAGIC, Resource
from stepseal.engines.godot.game import (
    BINARY_RESOURCES,
    GAME_FILE,
    MAX_BYTES,
    RES,
    SIDECAR,
    TEXT_RESOURCES,
    UID,
    Game,
    find_game,
)
from stepseal.engines.godot.sidecars import SCENE, parts, read_sidecar
from stepseal.engines.godot.variant import Unreadable
from stepseal.errors import StepsealError
from stepseal.pipeline.facts import Snapshot
from stepseal.pipeline.game.installed import is_model_file
from stepseal.pipeline.game.legacy import read_legacy_meshes
from stepseal.policy.project import Project
from stepseal.records.manifest import MANIFEST_SUFFIX
from stepseal.records.record import RECORD_SUFFIX
from stepseal.storage.files import FileFault
from stepseal.storage.paths import LEGACY_FILE, is_within
from stepseal.wording import listing

BAKED = Cause("a baked mesh", "use a sealed model instead, or list it with `stepseal adopt --add`")
DAMAGED = Cause("a damaged scene or resource", "if nothing uses it, delete it")
_RESOURCES = (*TEXT_RESOURCES, *BINARY_RESOURCES, ".meshlib")
_MAY_NAME_MODELS = (".gd", ".cs", ".json", ".cfg", GAME_FILE, *_RESOURCES)
_PAPERS = (
    RECORD_SUFFIX,
    MANIFEST_SUFFIX,
    LEGACY_FILE,
    ".tier.json",
    ".release.json",
    "presets.cfg",
)
_QUOTED = re.compile(rb"""["']\*?((?:res|uid)://[^"'\n]*|[^"'\n]{1,300}\.gl(?:b|tf))["']""")


class Baked(NamedTuple):
    path: str  # from the project's root
    meshes: list[BakedMesh]
    is_legacy: bool
    fault: str = ""  # why the file can't be read, so that nobody knows what it holds

    @property
    def triangles(self) -> int:
        return sum(mesh.triangles for mesh in self.meshes)

    @property
    def reason(self) -> str:
        meshes = "a mesh" if len(self.meshes) == 1 else f"{len(self.meshes)} meshes"
        return self.fault or f"holds {meshes} of {self.triangles:,} triangles that no record covers"

    def is_refused(self, project: Project) -> bool:
        if project.release.baked_meshes == "fail":
            return not self.is_legacy
        is_audited = is_within(self.path, project.game) and "/addons/" not in f"/{self.path}"
        return bool(self.fault) and is_audited

    @property
    def finding(self) -> Finding:
        return Finding(self.path, REFUSED, f"it {self.reason}", DAMAGED if self.fault else BAKED)

    def as_json(self) -> dict[str, Any]:
        counts = {"meshes": len(self.meshes), "triangles": self.triangles}
        return {"path": self.path, **counts, "legacy": self.is_legacy}


def coverage(snapshot: Snapshot, findings: Iterable[Finding]) -> tuple[list[Baked], list[str]]:
    """The baked meshes, and the sealed models that nothing uses."""
    game = game_of(snapshot)
    if game is None:
        return [], []
    sealed = ((each.model, each.path) for each in findings if each.status == SEALED)
    return baked_in_game(snapshot.project, game), unused_models(game, sealed)


def game_of(snapshot: Snapshot) -> Game | None:
    folder = find_game(snapshot.files, snapshot.project.game)
    return None if folder is None else Game(snapshot.files, folder)


def judge_baked(project: Project, found: Iterable[tuple[str, list[BakedMesh]]]) -> list[Baked]:
    listed = read_legacy_meshes(project) or {}
    return [
        Baked(path, meshes, all(mesh.digest in listed.get(path, ()) for mesh in meshes))
        for path, meshes in sorted(found)
        if meshes
    ]


def baked_in_game(project: Project, game: Game) -> list[Baked]:
    """Also each scene or resource of a Godot 4 game that can't be read."""
    paths, found, damaged = list(game.walk(game.folder)), {}, []
    for path in paths:
        if path.lower().endswith(_RESOURCES):
            try:
                if meshes := baked_meshes(game.files.read(path, MAX_BYTES), path):
                    found[path] = meshes
            except Unreadable as error:
                damaged.append(Baked(path, [], False, str(error).removeprefix(f"{path} ")))
            except FileFault:
                continue  # too large for us, which says nothing against it
    for path in saved_by_imports(game, filter(is_model_file, paths)) if found else ():
        found.pop(path, None)
    return judge_baked(project, found.items()) + (damaged if damaged and _is_godot4(game) else [])


def _is_godot4(game: Game) -> bool:
    with contextlib.suppress(StepsealError):  # step 15 names a damaged project.godot
        return game.settings.get("", {}).get("config_version") not in (3, 4)
    return True


def saved_by_imports(game: Game, models: Iterable[str]) -> Iterator[str]:
    """The files that these models' settings have Godot write. They are parts of the models."""
    for model in models:
        with contextlib.suppress(StepsealError):
            sidecar = read_sidecar(game, model, SCENE) if game.has(model + SIDECAR) else None
            for _, _, settings in parts(sidecar.params) if sidecar else ():
                saved = (v for key, v in settings.items() if key.endswith("save_to_file/path"))
                yield from filter(None, (game.resolve(str(each)) for each in saved))


def unused_models(game: Game, files: Iterable[tuple[str | None, str]]) -> list[str]:
    """Of each model and its files, those that nothing names.

    A path that a script builds counts for all that it may mean.
    """
    files_by_model: dict[str, list[str]] = {}
    for model, path in files:
        if model:
            files_by_model.setdefault(model, []).append(path)
    named: set[str] = set()
    for path in game.walk(game.folder) if files_by_model else ():
        if path.endswith(_MAY_NAME_MODELS) and not path.endswith(_PAPERS):
            with contextlib.suppress(StepsealError):
                named.update(_references(game, path))
    starts = tuple({re.split(r"[%{]", each)[0] for each in named if each.startswith(RES)} - {RES})
    endings = {posixpath.basename(each) for each in named if not each.startswith((RES, UID))}

    def is_named(path: str) -> bool:
        by_path = game.res(path).startswith(starts) or posixpath.basename(path) in endings
        return by_path or game.uid_of(path) in named

    return sorted(
        model
        for model, own in files_by_model.items()
        if not any(map(is_named, own)) and not any(map(is_named, saved_by_imports(game, own)))
    )


def coverage_notes(project: Project, baked: Sequence[Baked], unused: Sequence[str]) -> list[str]:
    notes = [
        f"{each.path} {each.reason}{' (legacy)' * each.is_legacy}"
        for each in baked
        if not each.is_refused(project)
    ]
    if unused:
        notes.append(f"sealed, but named by no scene, resource or script: {listing(unused, 20)}")
    return notes


def _references(game: Game, path: str) -> list[str]:
    data = game.files.read(path, MAX_BYTES)
    if data[:4] in MAGIC:
        return [each for use in Resource(data, path).uses for each in use if each]
    return [each.decode(errors="replace") for each in _QUOTED.findall(data)]
