"""A list of what builds have put in each model's folder. Only those files are ever cleared away.

The record names the last build's files, but git can swap it while ignored files stay behind.
"""

import contextlib
import json
from collections.abc import Mapping
from pathlib import Path

from stepseal.policy.project import Project
from stepseal.storage.atomic import write_bytes


def written_files(project: Project, model: str) -> set[tuple[str, str]]:
    """Names with their digests. The list is a cache: without it, nothing is removed."""
    with contextlib.suppress(OSError, ValueError, TypeError):
        return {(name, digest) for name, digest in json.loads(_path(project, model).read_bytes())}
    return set()


def note_written(project: Project, model: str, files: Mapping[str, str]) -> None:
    before = written_files(project, model)
    if not before.issuperset(files.items()):
        data = json.dumps([*before.union(files.items())]).encode()
        write_bytes(_path(project, model), data, durable=False)


def _path(project: Project, model: str) -> Path:
    return project.cache_dir / "written" / f"{model}.json"
