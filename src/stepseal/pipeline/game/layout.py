"""Where in the game each model's files go."""

import contextlib
import posixpath
from weakref import WeakKeyDictionary

from stepseal.errors import StepsealError
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.pipeline.game.installed import is_passed_over
from stepseal.policy.project import Model
from stepseal.sources.foreign import is_converted
from stepseal.sources.imported import (
    common_folder,
    folder_above,
    layout_root,
    read_document,
    referenced_paths,
)
from stepseal.storage.paths import is_within


def _stays_in_place(model: Model, folder: str) -> bool:
    """Whether it is told to go where its source is. Its references then stay where they are too."""
    if is_converted(model.source):
        return False
    if model.pack_base is not None:
        return model.pack_base == folder
    source_folder, source_name = posixpath.split(model.source or "")
    return source_folder == folder and model.entry_name in (None, source_name)


class Layout:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._pack_roots: dict[str | None, str] = {}

    def own_folder(self, model: Model) -> str:
        """The folder that the model or its pack installs into, from the project's root."""
        return posixpath.normpath(f"{self.snapshot.project.install_to}/{model.folder}")

    def record_folder(self, facts: Facts) -> str:
        """The folder that the record's paths are relative to."""
        model, folder = facts.model, self.own_folder(facts.model)
        if _stays_in_place(model, folder):
            shared = common_folder(facts.origin).rstrip("/") or "."
            if not is_within(shared, facts.project.game):
                raise StepsealError(
                    f"it references files outside {facts.project.game}; "
                    "move them into it, or widen install_to to hold them"
                )
            return self._check_place(shared)
        if model.pack_base is not None:
            self._check_place(folder)
            root = folder_above(str(model.source), str(facts.record.model_file).count("/"))
            inside = root[len(self._pack_root(model)) :]
            return posixpath.normpath(f"{folder}/{inside}")
        nested = posixpath.dirname(str(facts.record.model_file))
        if model.entry_name is None or not nested:
            return self._check_place(folder)
        above = folder[: -len(nested) - 1] or "."
        if f"/{folder}".endswith(f"/{nested}") and is_within(above, facts.project.game):
            return self._check_place(above)
        raise StepsealError(
            f"its references need it to be in a folder named {nested}; "
            f"end install_as with {nested}/{model.entry_name}"
        )

    def _check_place(self, folder: str) -> str:
        """It must be a folder that the audit looks in."""
        project = self.snapshot.project
        above = folder
        while above not in ("", project.game) and not is_within(folder, project.install_to):
            if is_passed_over(project, above):
                raise StepsealError(f"the audit doesn't look in {above}; give another install_as")
            above = posixpath.dirname(above)
        return folder

    def _pack_root(self, model: Model) -> str:
        """Where the pack's pattern starts, or higher when a member references files above it."""
        if model.pack_base not in self._pack_roots:
            base = "" if model.pack_base == "." else f"{model.pack_base}/"
            paths = [base]
            for member in self.snapshot.project.models.values():
                if member.pack_base == model.pack_base:
                    paths += self._references(str(member.source))
            self._pack_roots[model.pack_base] = common_folder(paths)
        return self._pack_roots[model.pack_base]

    def _references(self, source: str) -> list[str]:
        with contextlib.suppress(StepsealError):
            document = read_document(self.snapshot.files, source)
            for path in referenced_paths(document, source):
                self.snapshot.files.stat(path)
            return [posixpath.join(layout_root(document, source), "")]
        return []  # a broken member is never installed


_LAYOUTS: WeakKeyDictionary[object, Layout] = WeakKeyDictionary()


def layout_of(snapshot: Snapshot) -> Layout:
    """A build takes a snapshot for each model. They share their tools, and so this."""
    key = snapshot.tools or snapshot
    if key not in _LAYOUTS:
        _LAYOUTS[key] = Layout(Snapshot(snapshot.project))
    return _LAYOUTS[key]
