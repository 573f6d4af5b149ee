"""All that decides what Godot makes of a model, besides the model's own bytes."""

import contextlib
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from stepseal.engines.godot import sidecars
from stepseal.engines.godot.dependencies import (
    ATTACHED_SCRIPTS,
    MODELS,
    Dependencies,
    Use,
    uses_of_settings,
)
from stepseal.engines.godot.extracted import embedded_pictures, extracts, is_untouched, same_picture
from stepseal.engines.godot.game import GAME_FILE, MAX_BYTES, RES, SCRIPTS, SIDECAR, Game, join
from stepseal.engines.godot.images import extracted_names, extraction_prefix
from stepseal.engines.godot.sidecars import SCENE, SUBRESOURCES, TEXTURE, Params, Sidecar
from stepseal.engines.godot.variant import write_config
from stepseal.errors import StepsealError
from stepseal.gltf.container import document_in

SEPARATOR = ": "  # between a file and its key in a label; Windows allows it in no file's name
IMAGES = (".png", ".jpg", ".jpeg", ".webp", ".tga", ".bmp", ".exr", ".hdr", ".svg")
_MATERIAL_FORMATS = (".tres", ".res", ".material")

Document = Mapping[str, Any]


class ModelFiles(NamedTuple):
    """A model and where it goes in the game. Names are from `folder`, as in its record."""

    folder: str
    models: Sequence[str]  # the model itself, then its levels of detail and its collision shape
    names: Sequence[str]  # all of its files
    read: Callable[[str], bytes]
    document: Callable[[], Document]  # of the model itself


class ImportSettings:
    """`sealed` is empty for a model that Godot imports in the default way.

    Its labels name a model's own files from the model's folder, so they survive a move.
    """

    def __init__(self, game: Game, model: ModelFiles) -> None:
        self.game = game
        self.folder = model.folder
        self.path = self.path_of(model.models[0])
        self.sealed: dict[str, str] = {}  # a setting's value, or a file's digest, by label
        self.watched: dict[str, str] = {}  # settings whose default isn't known
        self.sidecars: dict[str, tuple[Sidecar, str]] = {}  # by path, with the usual importer
        self.overrides: list[str] = []  # files that Godot draws in place of an embedded image
        self.swapped_meshes: dict[str, int] = {}  # the triangles of each that isn't the model's
        self.unextracted: list[str] = []  # materials that Godot has yet to write
        self.plugins: list[str] = []
        self._uses = Dependencies(game, map(self.path_of, model.names))
        for name in model.names:
            if name.lower().endswith(IMAGES):
                self._add_sidecar(name, self.path_of(name), TEXTURE)
        for name in model.models:
            self._add_model(model, name)
        self._add_plugins()
        for path, digest in sorted(self._uses.digests.items()):
            self.sealed[game.res(path)] = digest
            usual = SCENE if path.lower().endswith(MODELS) else TEXTURE
            if path.lower().endswith((*IMAGES, *MODELS)):
                self._add_sidecar(game.res(path), path, usual)

    def path_of(self, name: str) -> str:
        """From stepseal's root, for a name in a label."""
        if name.startswith(RES):
            return self.game.resolve(name) or name
        return posixpath.normpath(join(self.folder, name))

    def params_of(self, path: str) -> Params:
        sidecar = self.sidecars[path][0] if path in self.sidecars else None
        return sidecar.watched | sidecar.params if sidecar else {}

    def files(self) -> dict[str, bytes]:
        """What a scratch project needs beside the model's own files, by path in the game."""
        game = self.game
        found = game_files(game, [*self._uses.digests, *self.overrides], self._uses.autoloads)
        for path, (sidecar, usual) in self.sidecars.items():
            is_written = path in self._uses.digests or path in self.overrides
            if is_written or sidecar.params or sidecar.watched or sidecar.importer != usual:
                found[game.inner(path) + SIDECAR] = _written(
                    sidecar, usual, extracted=not is_written
                )
            for folder in _output_folders(sidecar.params):
                if inside := game.resolve(folder):
                    found[f"{game.inner(inside)}/"] = b""
        return found

    def _add_sidecar(self, name: str, path: str, usual: str) -> Sidecar | None:
        if path in self.sidecars:
            return self.sidecars[path][0]
        if sidecar := sidecars.read_sidecar(self.game, path, usual):
            self._keep(name, path, sidecar, usual)
        return sidecar

    def _keep(self, name: str, path: str, sidecar: Sidecar, usual: str) -> None:
        self.sidecars[path] = sidecar, usual
        self.sealed |= {label(key, name): text for key, text in sidecar.changed(usual)}
        self.watched |= {label(k, name): sidecars.as_text(v) for k, v in sidecar.watched.items()}

    def _add_model(self, model: ModelFiles, name: str) -> None:
        path = self.path_of(name)

        def document() -> Document:
            return model.document() if path == self.path else document_in(model.read(name))

        sidecar = sidecars.read_sidecar(self.game, path, SCENE)
        if sidecar:
            if sidecar.params.get("materials/extract"):
                self._use_extracted_materials(path, sidecar.params, document())
            self._keep(name, path, sidecar, SCENE)
            self._uses.add(uses_of_settings(sidecar.params), sidecar.origin)
            self._add_saved_meshes(model, name, sidecar.params, document)
        # Levels of detail mostly share the model's own files.
        main = self.sidecars.get(self.path, (None,))[0]
        shares = path != self.path and extraction_prefix(path) == extraction_prefix(self.path)
        if extracts(sidecar) and not (shares and extracts(main)) and model.document().get("images"):
            self._add_extracted(model, name, document())

    def _add_extracted(self, model: ModelFiles, name: str, document: Document) -> None:
        game, inner = self.game, posixpath.dirname(name)
        pictures: dict[str, bytes] = {}
        for file in extracted_names(document, name).values():
            path = self.path_of(join(inner, file))
            sidecar = self._add_sidecar(join(inner, file), path, TEXTURE)
            if not game.has(path):
                continue
            pictures = pictures or embedded_pictures(
                lambda each: model.read(posixpath.normpath(join(inner, each))),
                posixpath.basename(name),
            )
            data, digest = game.files.read_hashed(path, MAX_BYTES)
            if same_picture(data, pictures[file]):
                continue
            # An earlier version's picture goes at the next import, if one is due.
            is_old = sidecar and is_untouched(data, sidecar.remap)
            if not is_old or game.is_up_to_date(self.path_of(name), model.read(name)):
                self.overrides.append(path)
                self.sealed[join(inner, file)] = digest

    def _use_extracted_materials(self, path: str, params: Params, document: Document) -> None:
        """As Godot does at each import, whether or not it has noted that in the sidecar yet."""
        folder = params.get("materials/extract_path") or self.game.res(posixpath.dirname(path))
        ending = _MATERIAL_FORMATS[int(params.get("materials/extract_format", 0)) % 3]
        for index, material in enumerate(document.get("materials", ())):
            name = material.get("name") or f"material_{index}"
            file = re.sub(r'[:/\\?*"|%<>]', "_", name.strip()) + ending
            found = self.game.resolve(f"{folder.removesuffix('/')}/{file}")
            if name in params.get(SUBRESOURCES, {}).get("materials", {}) or not found:
                continue
            if self.game.has(found):
                external = {"use_external/enabled": True, "use_external/path": self.game.res(found)}
                params.setdefault(SUBRESOURCES, {}).setdefault("materials", {})[name] = external
            else:
                self.unextracted.append(found)

    def _add_saved_meshes(
        self, model: ModelFiles, name: str, params: Params, document: Callable[[], Document]
    ) -> None:
        game, scale = self.game, params.get("nodes/root_scale", 1)
        for kind, _, settings in sidecars.parts(params):
            path = kind == "meshes" and game.resolve(str(settings.get("save_to_file/path", "")))
            if not (path and game.has(path)):
                continue
            from stepseal.engines.godot.saved_meshes import is_from, saved_shape

            shape, place = game.parsed(path, saved_shape), self.path_of(name)
            if (
                is_from(shape, document(), scale)
                or game.is_up_to_date(place, model.read(name)) is False
            ):
                continue
            with contextlib.suppress(StepsealError, LookupError, TypeError, ValueError):
                installed = game.files.read(place, MAX_BYTES)
                if is_from(shape, document_in(installed), scale):
                    continue
            self.swapped_meshes[path] = shape.triangles
            self.sealed[game.res(path)] = str(shape)

    def _add_plugins(self) -> None:
        """An add-on may change every model that is imported while it is on."""
        game = self.game
        for config, scripts in game.import_plugins.items():
            self.plugins.append(config)
            uses = Dependencies(game)
            for script in scripts:
                with contextlib.suppress(StepsealError):  # the rest of it may still work
                    uses.add([Use(game.res(script))], config)
            self.sealed |= {
                game.res(p): digest for p, digest in uses.digests.items() if p.endswith(SCRIPTS)
            }


def label(key: str, name: str) -> str:
    return f"{name}{SEPARATOR}{key}"


def is_override(label: str) -> bool:
    """Whether a label names an extracted image that was painted over."""
    return SEPARATOR not in label and not label.startswith(RES)


def scene_files(game: Game, path: str) -> dict[str, bytes]:
    """A scene or resource and all that it needs, for a scratch project, by path in the game."""
    uses = Dependencies(game)
    uses.add([Use(game.res(path))], join(game.folder, GAME_FILE))
    found = game_files(game, list(uses.digests), uses.autoloads)
    for each in uses.digests:
        usual = SCENE if each.lower().endswith(MODELS) else TEXTURE
        is_imported = each.lower().endswith((*IMAGES, *MODELS))
        if is_imported and (sidecar := sidecars.read_sidecar(game, each, usual)):
            found[game.inner(each) + SIDECAR] = _written(sidecar, usual, extracted=False)
    return found


def game_files(game: Game, paths: Sequence[str], autoloads: Params) -> dict[str, bytes]:
    beside = [path + ending for path in paths for ending in (".uid", SIDECAR)]
    wanted = [*paths, *filter(game.has, beside)]
    found = {game.inner(path): game.files.read(path, MAX_BYTES) for path in wanted}
    return found | ({GAME_FILE: write_config({"autoload": autoloads})} if autoloads else {})


def _written(sidecar: Sidecar, usual: str, *, extracted: bool) -> bytes:
    """A short sidecar with only what was sealed. Godot fills in the rest."""

    def for_scratch(settings: Params) -> Params:
        return {key: value for key, value in settings.items() if key not in ATTACHED_SCRIPTS}

    params = for_scratch(sidecar.watched | sidecar.params)
    if SUBRESOURCES in params:
        params[SUBRESOURCES] = {}
        for kind, name, settings in sidecars.parts(sidecar.params):
            params[SUBRESOURCES].setdefault(kind, {})[name] = for_scratch(settings)
    remap: Params = {"importer": sidecar.importer}
    if isinstance(uid := sidecar.remap.get("uid"), str):
        remap["uid"] = uid
    if usual == SCENE:
        remap["importer_version"] = 1
    else:
        params = {"mipmaps/generate": True} | params
        if extracted:  # with no MD5, Godot would take the file for the user's, and not write it
            remap["generator_parameters"] = {"md5": ""}
    return write_config({"remap": remap, "params": params})


def _output_folders(params: Params) -> Iterator[str]:
    """Godot doesn't make the folders that it is told to save in."""
    yield str(params.get("materials/extract_path", ""))
    for _, _, settings in sidecars.parts(params):
        paths = (str(value) for key, value in settings.items() if key.endswith("save_to_file/path"))
        yield from (path.rpartition("/")[0] + "/" for path in paths)
