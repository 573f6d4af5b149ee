"""Remembers which models had nothing to run, and every file that was looked at to find that out.

It is the stat cache one level up: while the policy and each of those files stand as they did, the
freshness function would say the same again. Only `build` uses it.
"""

import contextlib
import json
import os
from collections.abc import Mapping
from typing import Any

from stepseal.errors import StepsealError
from stepseal.gate import freshness
from stepseal.pipeline import STEPS
from stepseal.policy.project import Model, Project
from stepseal.storage.atomic import write_bytes
from stepseal.storage.digests import digest_bytes
from stepseal.storage.files import Files
from stepseal.storage.stat_cache import StatCache, signature

Unread = list[tuple[str, int, str]]  # model, step, picture


class UpToDate:
    def __init__(self, project: Project, stat_cache: StatCache, tools: Mapping[str, str]) -> None:
        self._path = project.cache_dir / "up-to-date.json"
        self._stat_cache = stat_cache
        self._changed = False
        revisions = [step.revision for step in STEPS.values()]
        this_install = signature(os.stat(freshness.__file__))
        rules = json.dumps([project.settings, revisions, this_install, tools])
        self._rules = digest_bytes(rules.encode())
        self._models: dict[str, Any] = {}
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            self._models = dict(json.loads(self._path.read_bytes())[self._rules])

    def recall(self, model: Model, files: Files) -> Unread | None:
        """What waits for a reader, if the model is still as it was remembered."""
        try:
            paths, signatures, unread = self._models[model.name]
            if model.source in paths and signatures == [signature(files.find(p)) for p in paths]:
                return [(model.name, number, picture) for number, picture in unread]
        except (StepsealError, LookupError, TypeError, ValueError, AttributeError):
            pass
        return None

    def remember(self, model: Model, seen: Mapping[str, os.stat_result], unread: Unread) -> None:
        # A kit's imports and a wearer's state are more than a list of files can hold.
        plain = model.source is not None and model.wearer is None
        if plain and all(map(self._stat_cache.may_remember, seen.values())):
            signatures = [signature(status) for status in seen.values()]
            self._models[model.name] = [list(seen), signatures, [item[1:] for item in unread]]
            self._changed = True

    def save(self) -> None:
        if self._changed:
            data = json.dumps({self._rules: self._models}).encode()
            with contextlib.suppress(OSError):
                write_bytes(self._path, data, durable=False)
