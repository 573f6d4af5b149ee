"""Remembers which models had nothing to run, and every file that was looked at to find that out.

It is the stat cache one level up: while the policy and each of those files stand as they did, the
freshness function would say the same again. Only `build` uses it.
"""

import contextlib
import json
import os
from collections.abc import Mapping
from typing import Any

import msgspec

from stepseal.errors import StepsealError
from stepseal.gate import freshness
from stepseal.pipeline import STEPS
from stepseal.pipeline.facts import Facts, Tools
from stepseal.policy.project import Model, Project
from stepseal.storage.atomic import write_bytes
from stepseal.storage.digests import digest_bytes
from stepseal.storage.files import Files
from stepseal.storage.stat_cache import SIGNATURE, StatCache, signature

Unread = list[tuple[str, int, str]]  # model, step, picture
_Stored = dict[str, tuple[dict[str, str], dict[str, Any]]]


class UpToDate:
    def __init__(self, project: Project, stat_cache: StatCache, tools: Tools) -> None:
        self._path = project.cache_dir / "up-to-date.json"
        self._project, self._stat_cache, self._tools = project, stat_cache, tools
        self._changed = False
        self._standing: set[str] = set()  # the models recalled or remembered in this run
        revisions = [step.revision for step in STEPS.values()]
        this_install = signature(os.stat(freshness.__file__))
        rules = json.dumps([project.settings, revisions, this_install, tools.engine])
        self._rules = digest_bytes(rules.encode())
        self._models: dict[str, Any] = {}
        self._shared: dict[str, str] = {}  # the signatures of what all of them may depend on
        with contextlib.suppress(OSError, msgspec.DecodeError, ValueError, LookupError):
            shared, models = msgspec.json.decode(self._path.read_bytes(), type=_Stored)[self._rules]
            if Files(project.root).signatures(shared) == "".join(shared.values()):
                self._shared, self._models = shared, models

    def forget(self, models: list[Model]) -> None:
        for model in models:
            self._models.pop(model.name, None)

    def recall(self, model: Model, files: Files) -> Unread | None:
        """What waits for a reader, if the model is still as it was remembered."""
        try:
            identity, paths, signatures, unread = self._models[model.name]
            if identity == self._identity(model) and signatures == files.signatures(paths):
                self._standing.add(model.name)
                return [(model.name, number, picture) for number, picture in unread]
        except (StepsealError, LookupError, TypeError, ValueError, AttributeError):
            pass
        return None

    def remember(self, facts: Facts, seen: Mapping[str, os.stat_result], unread: Unread) -> None:
        """`seen` is the table that the facts' files fill in."""
        model = facts.model
        held_by = [facts.snapshot.other(model.wearer)] if model.wearer else []
        self._take_shared()
        with contextlib.suppress(StepsealError):
            is_listed = all(map(_looks_in_kit_folders, (facts, *held_by)))
            if is_listed and all(map(self._stat_cache.may_remember, seen.values())):
                signatures = "".join(map(signature, seen.values()))
                waiting = [item[1:] for item in unread]
                self._models[model.name] = [self._identity(model), list(seen), signatures, waiting]
                self._standing.add(model.name)
                self._changed = True

    def files_behind(self, models: list[Model]) -> dict[str, str] | None:
        """The signatures by path, if nothing else decides that these models have no work."""
        files = dict(self._shared)
        for model in models:
            if model.name not in self._standing or self._tools.of_converter(model):
                return None
            _, paths, signatures, _ = self._models[model.name]
            for path, each in zip(paths, SIGNATURE.findall(signatures), strict=True):
                if files.setdefault(path, each) != each:
                    return None  # it changed between two models' turns
        return files

    def _take_shared(self) -> None:
        """One that may still change unseen gets a signature that nothing matches."""
        cache = self._stat_cache
        while cache.shared:
            path, status = cache.shared.popitem()
            self._shared.setdefault(path, signature(status) if cache.may_remember(status) else "")

    def _identity(self, model: Model) -> str:
        """What neither pipeline.yaml nor a file says: a pack's match, and a converter's version."""
        wearer = self._project.models.get(model.wearer) if model.wearer else None
        own = f"{model.source} {self._tools.of_converter(model)}"
        return f"{own} {wearer.source} {self._tools.of_converter(wearer)}" if wearer else own

    def save(self) -> None:
        if self._changed:
            data = json.dumps({self._rules: (self._shared, self._models)}).encode()
            with contextlib.suppress(OSError):
                write_bytes(self._path, data, durable=False)


def _looks_in_kit_folders(facts: Facts) -> bool:
    """False if more decides a model's kit than a list of files and folders can hold."""
    if facts.model.spec is None:
        return True
    from stepseal.sources.kits import folders_searched

    folders = folders_searched(facts.project, facts.recipe)
    for folder in folders or ():
        facts.snapshot.files.names_in(folder)
    return folders is not None
