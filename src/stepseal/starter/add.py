"""`stepseal add`: lists model files in pipeline.yaml, each in a class that fits it."""

import os
import posixpath
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from stepseal.errors import UsageError
from stepseal.pipeline.game.installed import (
    GLTF_SUFFIXES,
    game_entries,
    installed_models,
    is_model_file,
)
from stepseal.policy.editing import PolicyText
from stepseal.policy.models import pack_sources
from stepseal.policy.project import ModelClass, Project
from stepseal.sources.foreign import is_converted
from stepseal.starter.suggest import class_entry, suggest_budgets
from stepseal.starter.survey import Measured, Survey, measure
from stepseal.storage.locks import locked
from stepseal.storage.paths import case_fault, folded, inside, is_within, name_fault
from stepseal.storage.patterns import matching_files
from stepseal.wording import listing, suggestion

Entry = dict[str, Any]


class Credit(NamedTuple):
    author: str
    licence: str
    model_class: str | None
    brief: str | None


@dataclass
class Added:
    project: Project  # as it is afterwards
    models: list[str] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)  # those that had to be made
    notes: list[str] = field(default_factory=list)


def add_models(project: Project, paths: list[Path], credit: Credit) -> Added:
    """Writes pipeline.yaml only if all of it can be done."""
    if credit.model_class and credit.model_class not in project.classes:
        fix = suggestion(credit.model_class, project.classes)
        raise UsageError(f"no class is named {credit.model_class}; {fix}")
    with locked(project.cache_dir, "policy"):
        lister = _Lister(project, credit)
        for path in paths:
            lister.add(_from_root(project, path))
        return lister.save()


class _Lister:
    def __init__(self, project: Project, credit: Credit) -> None:
        self._project, self._credit = project, credit
        self._text, self._notes = PolicyText(project.root), list[str]()
        self._in_game = set(game_entries(project))
        self._names = {folded(name) for name in project.models}
        # Files that have an entry, or that an install put there.
        self._known = {str(model.source) for model in project.models.values()}
        for old in installed_models(project):
            if old.record.model in project.models:
                self._known.update(old.files)
        self._found = Survey()
        self._sections: dict[str, Entry] = {"classes": {}, "models": {}}
        self._packs: list[Entry] = []

    def add(self, path: str) -> None:
        is_folder = (self._project.root / path).is_dir()
        sources = self._under(path) if is_folder else [path]
        if not is_folder and not is_model_file(path):
            raise UsageError(f"{path} is not a model file; name a .glb, or a folder of models")
        new = [source for source in sources if source not in self._known]
        if not new:
            if not self._override(path):
                self._notes.append(f"{path} is listed already")
            return
        self._known.update(new)
        measure(self._project.root, new, self._found)
        if is_folder and new == sources and self._in_game.isdisjoint(new) and path != ".":
            self._add_pack(path, new)
        else:
            for source in new:
                self._add_model(self._free_name(source), source, self._class_for(source))

    def _override(self, source: str) -> bool:
        """Gives a pack's member its own entry, if the call says something else than the pack."""
        models, credit = self._project.models.values(), self._credit
        member = next((m for m in models if m.source == source and m.pack is not None), None)
        if member is None:
            return False
        own = {
            "class": credit.model_class or member.model_class.name,
            "brief": credit.brief or member.brief,
            "author": credit.author,
            "licence": credit.licence,
        }
        if [*own.values()] == [
            member.model_class.name,
            member.brief,
            member.author,
            member.licence,
        ]:
            return False
        of_pack = self._project.entry_of(member).items()
        kept = {key: value for key, value in of_pack if key in ("replaces", "fields", "clips")}
        self._sections["models"][member.name] = {"source": source, **own, **kept}
        return True

    def save(self) -> Added:
        for section, entries in self._sections.items():
            self._text.add((section,), entries)
        self._text.add(("packs",), self._packs)
        project = self._text.project()
        names = [
            name
            for name in project.models
            if name not in self._project.models or name in self._sections["models"]
        ]
        if names:
            self._text.save()
        for path, why in self._found.unreadable.items():
            self._notes.append(f"{path} can't be read ({why}); `stepseal inspect` says more")
        return Added(project, names, list(self._sections["classes"]), self._notes)

    def _under(self, folder: str) -> list[str]:
        """A folder of the game gives the models that Godot sees, and any other gives a pack."""
        project = self._project
        files = sorted(path for path in self._in_game if is_within(path, folder))
        if seen := list(filter(is_model_file, files)):
            sources = [path for path in seen if path.lower().endswith(GLTF_SUFFIXES)]
            sources = sources or list(filter(is_converted, seen))
            if others := [path for path in seen if path not in sources]:
                self._notes.append(
                    f"left out {listing(others, 3)}, since only glTF can be sealed where it is; "
                    "`stepseal adopt` lets them stay, or add one by name to install it as glTF"
                )
        else:
            found = matching_files(project.root, _pattern(folder))
            sources = pack_sources(
                project, {}, folder, found, lambda p: (project.root / p).exists()
            )
        if not sources:
            raise UsageError(f"{folder} holds no model that can be listed; name another folder")
        return sources

    def _add_pack(self, folder: str, sources: list[str]) -> None:
        """One entry, so that its models share their textures. Those that differ get their own."""
        classes = {source: self._class_for(source) for source in sources}
        usual = Counter(classes.values()).most_common(1)[0][0]
        stems = Counter(folded(_stem(source)) for source in sources)
        apart = [s for s in sources if stems[folded(_stem(s))] > 1 or name_fault(_stem(s))]
        members = [source for source in sources if source not in apart]
        prefix = ""
        while any(folded(prefix + _stem(source)) in self._names for source in members):
            prefix += f"{posixpath.basename(folder)}_"
        if members:
            pack: Entry = {"match": _pattern(folder)}
            pack |= {"exclude": list(map(_escaped, apart))} if apart else {}
            pack |= {"prefix": prefix} if prefix else {}
            self._packs.append(pack | self._description(folder, usual))
        for source in members:
            self._names.add(folded(prefix + _stem(source)))
            if classes[source] != usual:
                self._add_model(prefix + _stem(source), source, classes[source])
        for source in apart:
            self._add_model(self._free_name(source), source, classes[source])

    def _add_model(self, name: str, source: str, model_class: str) -> None:
        entry: Entry = {"source": source}
        if source in self._in_game and source.lower().endswith(GLTF_SUFFIXES):
            entry["install_as"] = source
        elif source in self._in_game:
            self._notes.append(
                f"Godot imports {source} itself, unchecked; once your scenes use {name}.glb, "
                "move it to a folder of sources, with an empty .gdignore"
            )
        self._names.add(folded(name))
        self._sections["models"][name] = entry | self._description(source, model_class)

    def _description(self, path: str, model_class: str) -> Entry:
        credit, was_there = self._credit, path in self._in_game
        words = re.sub(r"[\W_]+", " ", _stem(path)).strip() or "a model"
        return {
            "class": model_class,
            "brief": credit.brief or f"{words[0].upper()}{words[1:]}.",
            "author": credit.author,
            "licence": credit.licence,
            "replaces": {"nothing": "It was in the game already." if was_there else "It is new."},
        }

    def _free_name(self, source: str) -> str:
        """Its stem, with its folders' names before it until no other model has that."""
        *folders, _ = source.split("/")
        name = _stem(source).strip(". ")
        while folded(name) in self._names or name_fault(name):
            if len(name) > len(source) + 99:
                raise UsageError(f"{source}: its name {name_fault(_stem(source))}; rename it")
            name = f"{folders.pop() if folders else 'other'}_{name}"
        return name

    def _class_for(self, source: str) -> str:
        """The strictest class that admits it. A class is made only if there is none of its kind."""
        if self._credit.model_class:
            return self._credit.model_class
        model = self._found.measured.get(source, Measured(0, False, frozenset()))
        kind = "character" if model.skinned else "scenery"
        fitting = [each for each in self._project.classes.values() if _suits(each, kind, model)]
        if not fitting:
            return self._new_class(kind, model)
        admitting = [each for each in fitting if each.cap >= model.triangles]
        if admitting:
            return min(admitting, key=lambda each: (each.target < model.triangles, each.cap)).name
        widest = max(fitting, key=lambda each: each.cap)
        self._notes.append(
            f"{source} has {model.triangles} triangles, over {widest.name}'s cap of {widest.cap}; "
            "reduce the model, or raise the cap"
        )
        return widest.name

    def _new_class(self, kind: str, model: Measured) -> str:
        budgets = [each for each in suggest_budgets(self._found) if each.kind == kind]
        budget = next((each for each in budgets if each.cap >= model.triangles), budgets[-1])
        name, made = budget.name, self._sections["classes"]
        while name in self._project.classes:
            name = f"other_{name}"
        made[name] = class_entry(budget, in_godot=self._project.engine.kind == "godot")
        return name


def _suits(model_class: ModelClass, kind: str, model: Measured) -> bool:
    """Leaves out classes that are plainly for something else."""
    has_sockets = all(
        rule["or_origin"] or not model.node_names.isdisjoint((socket, *rule["aliases"]))
        for socket, rule in model_class.sockets.items()
    )
    return model_class.kind == kind and has_sockets and not model_class.fields


def _from_root(project: Project, typed: Path) -> str:
    if not os.path.exists(typed):
        spelt = case_fault(Path.cwd(), typed.as_posix())
        raise UsageError(f"{typed} is missing; {f'it is spelt {spelt}' if spelt else 'check it'}")
    path = inside(project.root, os.path.abspath(typed))
    if path is None:
        raise UsageError(f"{typed} is outside the project; copy it in, and name the copy")
    return case_fault(project.root, path) or path


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _pattern(folder: str) -> str:
    return f"{folder}/**".removeprefix("./")


def _escaped(path: str) -> str:
    return re.sub(r"[\[{*?]", r"[\g<0>]", path)
