"""Models that the audit judged at a commit, and can't see today."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from stepseal.audit.versions import Commit, WorkingTree, matched_models
from stepseal.pipeline.game.installed import GDIGNORE, game_entries, is_foreign, is_model_file
from stepseal.policy.keys import attributes_from
from stepseal.policy.looser import Loosening, path_of
from stepseal.policy.sections.pipeline import ProjectKeys
from stepseal.records.record import RECORD_SUFFIX
from stepseal.storage.paths import CACHE_FOLDER, PIPELINE_FILE, is_within


def left_the_view(then: Commit, now: WorkingTree) -> Iterator[Loosening]:
    """Deleting a file that has no record is a fix. Hiding it is not, nor is losing a sealed one."""
    seen = set(game_entries(now.project))
    installed = {_model_of(path) for path in seen if path.endswith(RECORD_SUFFIX)}
    heirs = {old.name: name for name, old, _ in matched_models(then, now)}
    heirs |= {name: name for name in now.models}
    gone = sorted(_seen_at(then) - seen)
    unseen = sorted(set(_project_files(now)) - seen)
    # The game's copies may never have been committed, so look for them on disk too.
    lost = {_model_of(path): path for path in (*unseen, *gone) if path.endswith(RECORD_SUFFIX)}
    for name, path in lost.items():
        is_old = path in gone or (name in then.models and path not in then.paths)
        if is_old and name in heirs and heirs[name] not in installed:
            yield Loosening(f"sealed: {name}", posixpath.dirname(path), None)
    yield from _hidden_files(then, now, [*filter(is_model_file, gone)], unseen)


def _hidden_files(
    then: Commit, now: WorkingTree, gone: list[str], unseen: list[str]
) -> Iterator[Loosening]:
    if not gone:
        return
    listed = {model.origin for model in now.models.values()}
    places = {path: path for path in gone if os.path.lexists(now.root / path)}
    by_content = defaultdict(list)  # several files may have the same bytes
    for path, content in then.content_ids(gone).items():
        by_content[content].append(path)
    for path in filter(is_model_file, unseen):
        if path not in then.paths and path not in listed:
            found = [old for each in now.content_ids(path) for old in by_content.get(each, ())]
            name = posixpath.basename(path)
            for old in [old for old in found if posixpath.basename(old) == name] or found:
                places.setdefault(old, path)
    for path in gone:
        if path in places and places[path] not in listed:
            yield Loosening(f"out of the audit's view: {path}", path, places[path])


def _seen_at(then: Commit) -> set[str]:
    keys = ProjectKeys(**attributes_from(ProjectKeys, then.settings))
    install_to, work_dir = path_of(keys.install_to), path_of(keys.work_dir)
    game = path_of(keys.game_dir or install_to)

    def is_seen(path: str) -> bool:
        if is_within(path, install_to) or not is_within(path, game):
            return is_within(path, install_to)
        while (path := posixpath.dirname(path)) not in (game, ""):
            hidden = path == work_dir or f"{path}/{GDIGNORE}" in then.paths
            if hidden or is_foreign(posixpath.basename(path), keys.addons):
                return False
        return True

    models = (path for path in then.paths if is_model_file(path) or path.endswith(RECORD_SUFFIX))
    return set(filter(is_seen, models))


def _project_files(now: WorkingTree) -> Iterator[str]:
    """All but the built files, caches, Python environments and other projects inside this one."""
    for folder, folders, names in os.walk(now.root):
        here = Path(folder).relative_to(now.root).as_posix()
        is_other = here != "." and not {PIPELINE_FILE, "pyvenv.cfg"}.isdisjoint(names)
        is_built = posixpath.dirname(here) == now.project.work_dir and (
            posixpath.basename(here) in now.models
        )
        if is_other or is_built or posixpath.basename(here) in (".git", ".godot", CACHE_FOLDER):
            folders.clear()
        else:
            yield from (f"{here}/{name}".removeprefix("./") for name in names)


def _model_of(record: str) -> str:
    return posixpath.basename(record).removesuffix(RECORD_SUFFIX)
