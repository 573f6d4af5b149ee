"""Reads the `models` and `packs` sections into one table of models."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import Any

from msgspec.structs import replace

from stepseal.gltf.foreign import CONVERTED_SUFFIXES
from stepseal.policy.classes import WORN_KINDS
from stepseal.policy.looser import path_of
from stepseal.policy.project import Model, Project
from stepseal.policy.sections.pipeline import ProjectKeys
from stepseal.policy.typed_paths import project_path
from stepseal.policy.typed_yaml import Keys, TypedFile
from stepseal.records.manifest import MANIFEST_SUFFIX
from stepseal.records.record import RECORD_SUFFIX
from stepseal.storage.paths import folded, is_within, name_fault
from stepseal.storage.patterns import fixed_folder, matching_files
from stepseal.wording import suggestion

MODEL_SUFFIXES = (".glb", ".gltf")
_OTHER_FORMATS = (".dae", ".stl", ".ply", ".3ds", ".usd", ".usdz")
_MADE_BY_STEP_11 = re.compile(r"\.(lod\d|collision)\.glb$")


class ModelReader:
    def __init__(self, file: TypedFile, project: Project) -> None:
        self.file = file
        self.project = project
        self.by_folded_name: dict[str, Model] = {}
        self.places: dict[str, Keys] = {}
        self.pack_folders: dict[str, str] = {}  # a pack's base -> its folder in the game

    def read(self) -> dict[str, Model]:
        settings = self.project.settings
        for name, entry in settings.get("models", {}).items():
            self._add(("models", name), self._model(name, entry))
        for index, entry in enumerate(settings.get("packs", [])):
            for model in self._pack(("packs", index), entry):
                if not self._override(model):
                    self._add(("packs", index), model)
        models = {model.name: model for model in self.by_folded_name.values()}
        for model in models.values():
            if model.model_class.kind in WORN_KINDS:
                self._check_wearer(model, models)
        return models

    def _path(self, keys: Keys, typed: str) -> str:
        return project_path(self.file, self.project.root, keys, typed)

    def _add(self, keys: Keys, model: Model) -> None:
        origin = model.source or model.spec or ""
        if fault := name_fault(model.name):
            raise self.file.fault(keys, f"the name {model.name!r} ({origin}) {fault}; rename it")
        other = self.by_folded_name.setdefault(folded(model.name), model)
        if other is not model:
            same = "the name" if other.name == model.name else "but for letter case, the name"
            raise self.file.fault(
                keys,
                f"{other.source or other.spec} and {origin} share {same} {model.name}; "
                "rename one, or give its pack a prefix or an exclude",
            )
        own_folder = f"{self.project.work_dir}/{model.name}"
        if model.source and is_within(folded(model.source), folded(own_folder)):
            raise self.file.fault(
                keys, f"{origin} is where its built files go; move it, or set another work_dir"
            )
        self.places[model.name] = keys

    def _override(self, member: Model) -> bool:
        """An entry with a pack member's name and source takes its place in the pack."""
        own = self.by_folded_name.get(folded(member.name))
        if own is None or own.source != member.source or own.pack is not None:
            return False
        if "install_as" not in self.project.entry_of(own):
            placed = replace(own, folder=member.folder, pack_base=member.pack_base)
            self.by_folded_name[folded(own.name)] = placed
        return True

    def _description(self, keys: Keys, entry: dict[str, Any]) -> dict[str, Any]:
        model_class = self.project.classes.get(entry["class"])
        if model_class is None:
            fix = suggestion(entry["class"], self.project.classes)
            raise self.file.fault((*keys, "class"), f"no class is named {entry['class']}; {fix}")
        if "licence" in entry and "license" in entry:
            raise self.file.fault((*keys, "license"), "licence is given twice; keep one")
        if "clips" in entry and model_class.kind not in WORN_KINDS:
            raise self.file.fault((*keys, "clips"), "its class is not held or worn; remove it")
        replaces = dict(entry["replaces"])
        if len(replaces) != 1:
            raise self.file.fault(
                (*keys, "replaces"), "give one of {nothing: WHY}, {model: NAME} or {file: PATH}"
            )
        if "file" in replaces:
            replaces["file"] = self._path((*keys, "replaces", "file"), replaces["file"])
        return {
            "model_class": model_class,
            "brief": entry["brief"].strip(),
            "replaces": replaces,
            "author": entry.get("author"),
            "licence": entry.get("licence") or entry.get("license"),
            "fields": entry.get("fields", {}),
            "clips": entry.get("clips", {}),
        }

    def _install_as(self, keys: Keys, entry: dict[str, Any]) -> str | None:
        if "install_as" not in entry:
            return None
        place = self._path((*keys, "install_as"), entry["install_as"])
        if is_within(place, self.project.game):
            return posixpath.relpath(f"/{place}", f"/{self.project.install_to}")
        return place

    def _model(self, name: str, entry: dict[str, Any]) -> Model:
        keys = ("models", name)
        origin: dict[str, Any] = {
            key: self._path((*keys, key), entry[key]) for key in ("source", "spec") if key in entry
        }
        if len(origin) != 1:
            raise self.file.fault(keys, "give either source (a model file) or spec")
        if entry["replaces"].get("model") == name:
            raise self.file.fault((*keys, "replaces"), "it can't replace itself; name another")
        folder, entry_name = self._install_as(keys, entry) or name, None
        if "install_as" in entry and folder.lower().endswith(MODEL_SUFFIXES):
            folder, entry_name = posixpath.split(folder)
            suffix = posixpath.splitext(origin.get("source", ""))[1].lower()
            suffix = suffix if suffix in MODEL_SUFFIXES else ".glb"
            if not entry_name.lower().endswith(suffix):
                raise self.file.fault((*keys, "install_as"), f"must end in {suffix}, as it does")
        return Model(
            name=name,
            folder=folder or ".",
            entry_name=entry_name,
            **origin,
            **self._description(keys, entry),
        )

    def _pack(self, keys: Keys, entry: dict[str, Any]) -> Iterator[Model]:
        pattern = self._path((*keys, "match"), entry["match"])
        base = fixed_folder(self.project.root, pattern)
        description = self._description(keys, entry)
        description["pack"] = keys[1]
        members = {
            source: entry.get("prefix", "") + source.rpartition("/")[2].rpartition(".")[0]
            for source in self._pack_files(keys, entry, pattern, base)
        }
        folder = self._install_as(keys, entry) or self._pack_folder(base, members)
        for source, name in members.items():
            yield Model(name=name, source=source, folder=folder, pack_base=base, **description)

    def _pack_files(self, keys: Keys, entry: dict[str, Any], pattern: str, base: str) -> list[str]:
        project = self.project
        excluded = {
            path
            for index, typed in enumerate(entry.get("exclude", []))
            for path in matching_files(project.root, self._path((*keys, "exclude", index), typed))
        }
        paths = [path for path in matching_files(project.root, pattern) if path not in excluded]
        if models := pack_sources(project, entry, base, paths, self._exists):
            return models
        raise self.file.fault(
            (*keys, "match"),
            f"{entry['match']} matches no model file; correct or remove it",
        )

    def _exists(self, path: str) -> bool:
        return (self.project.root / path).exists()

    def _pack_folder(self, base: str, members: dict[str, str]) -> str:
        """The base's last name, with its parents' before it until no earlier entry has that."""
        if base not in self.pack_folders:
            taken = {folded(name) for name in self.pack_folders.values()}
            for name in self.project.settings.get("models", {}):
                if members.get(str(self.by_folded_name[folded(name)].source)) != name:
                    taken.add(folded(name))
            parents = ["pack"] * (len(taken) + 1) + ([] if base == "." else base.split("/"))
            name = parents.pop()
            while folded(name) in taken:
                name = f"{parents.pop()}_{name}"
            self.pack_folders[base] = name
        return self.pack_folders[base]

    def _check_wearer(self, model: Model, models: dict[str, Model]) -> None:
        keys, chain = self.places[model.name], [model.name]
        if model.wearer is None:
            raise self.file.fault(
                keys,
                f"a {model.model_class.kind} model is checked on its wearer; "
                "give it or its class `clips: {wearer: MODEL, socket: NODE}`",
            )
        while (wearer := model.wearer) is not None:
            if wearer not in models:
                fix = suggestion(wearer, models)
                raise self.file.fault(keys, f"its wearer {wearer} is not a model; {fix}")
            if wearer in chain:
                raise self.file.fault(keys, f"{wearer} would wear itself; name another wearer")
            chain.append(wearer)
            model = models[wearer]


def pack_sources(
    keys: ProjectKeys,
    pack: dict[str, Any],
    base: str,
    paths: list[str],
    exists: Callable[[str], bool],
) -> list[str]:
    """The models among the files that a pack matches. What stepseal itself wrote is never one."""
    work_dir, install_to = path_of(keys.work_dir), path_of(keys.install_to)
    outputs = [folder for folder in (work_dir, install_to) if not is_within(base, folder)]
    game = path_of(keys.game_dir or install_to) if "install_as" in pack else install_to

    def is_built(path: str) -> bool:
        """In work_dir, sources may be kept beside the models' own folders."""
        name = path.removeprefix(f"{work_dir}/").partition("/")[0]
        return any(
            exists(f"{work_dir}/{name}/{name}{end}") for end in (RECORD_SUFFIX, MANIFEST_SUFFIX)
        )

    matched = [
        path
        for path in paths
        if not any(is_within(path, folder) for folder in outputs)
        and not (base == work_dir and is_built(path))
        and not (is_within(base, game) and _MADE_BY_STEP_11.search(path))
    ]
    if gltf := [path for path in matched if path.lower().endswith(MODEL_SUFFIXES)]:
        return gltf
    # Packs come with each model in several formats, of which one is taken.
    by_stem: dict[str, tuple[str, list[str]]] = {}
    for suffix in CONVERTED_SUFFIXES:
        for path in (path for path in matched if path.lower().endswith(suffix)):
            first, paths = by_stem.setdefault(
                posixpath.basename(path)[: -len(suffix)], (suffix, [])
            )
            paths += [path] if first == suffix else []
    converted = sorted(path for _, paths in by_stem.values() for path in paths)
    # With none of those either, other formats go on to be told how to become glTF.
    return converted or [path for path in matched if path.lower().endswith(_OTHER_FORMATS)]
