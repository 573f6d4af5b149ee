"""`stepseal move`: another folder in the game for an installed model, with the same bytes."""

import os
import posixpath
import re
from collections.abc import Iterator

from stepseal.engines.godot.images import extracted_names
from stepseal.errors import StepsealError, UsageError
from stepseal.pipeline.game.installed import Installed, installed_models, is_passed_over
from stepseal.pipeline.game.legacy import read_legacy
from stepseal.policy.editing import PolicyText
from stepseal.policy.project import Model, Project
from stepseal.sources.imported import read_document
from stepseal.storage.atomic import write_bytes
from stepseal.storage.files import Files
from stepseal.storage.paths import is_within

_SIDECAR = ".import"
_UID = re.compile(rb"^uid=.*\n", re.MULTILINE)


class Move:
    """`begin` moves the files and edits pipeline.yaml. `undo` puts both back."""

    def __init__(self, project: Project, model: Model, folder: str) -> None:
        self._project, self._model, self._root = project, model, project.root
        self._installed = list(installed_models(project))
        old = next((each for each in self._installed if each.record.model == model.name), None)
        if old is None or old.model_path is None:
            raise StepsealError(f"{model.name} is not in the game; install it first")
        self._old, self.old_path = old, old.model_path
        self.new_path = f"{_checked(project, folder, self.old_path)}/{_name(self.old_path)}"
        self._text = PolicyText(self._root)
        self._renamed: list[tuple[str, str]] = []
        self._copied: list[str] = []

    def begin(self) -> Project:
        pairs = list(self._pairs())
        for old, new, _ in pairs:
            is_taken = self._has(old) and self._has(new) and not new.endswith(_SIDECAR)
            if is_taken and self._read(old) != self._read(new):
                raise StepsealError(f"{new} is there already; choose another folder")
        self._edit_policy()
        for old, new, is_shared in pairs:
            # One that is at its new place already was moved in Godot, or is another model's too.
            if self._has(old) and not self._has(new):
                self._copy(old, new) if is_shared else self._rename(old, new)
        project = self._text.project()
        self._text.save()
        return project

    def undo(self) -> None:
        self._text.restore()
        for path in self._copied:
            (self._root / path).unlink()
        for old, new in self._renamed:
            os.renames(self._root / new, self._root / old)

    def _pairs(self) -> Iterator[tuple[str, str, bool]]:
        """Each file's old and new path, and whether another model needs it at the old one."""
        old, model_file = self._old, str(self._old.record.model_file)
        if not self.new_path.endswith(f"/{model_file}"):
            raise StepsealError(
                f"its references need it to be in a folder named {posixpath.dirname(model_file)}; "
                "end FOLDER with that"
            )
        new = Installed(self.new_path.removesuffix(f"/{model_file}"), old.record)
        others = [each.files for each in self._installed if each is not old]
        shared = set[str]().union(*others, *(m.files for m in read_legacy(self._project).values()))
        for path in (*old.files, *old.papers, *self._extracted()):
            target = new.path_of(path.removeprefix(old.path_of("")))
            for end in ("", _SIDECAR):
                yield path + end, target + end, path in shared

    def _extracted(self) -> list[str]:
        """The textures that Godot takes out of it, which may have settings and UIDs too."""
        path = self.old_path if self._has(self.old_path) else self.new_path
        names = extracted_names(read_document(Files(self._root), path), _name(path)).values()
        return [posixpath.join(posixpath.dirname(self.old_path), name) for name in names]

    def _edit_policy(self) -> None:
        model, keys = self._model, ("models", self._model.name)
        source = self.new_path if model.source == self.old_path else model.source
        if model.pack is None:
            self._text.set((*keys, "install_as"), self.new_path)
            if source and source != model.source:
                self._text.set((*keys, "source"), source)
            return
        of_pack = self._project.entry_of(model).items()
        entry = {key: value for key, value in of_pack if key not in ("match", "exclude", "prefix")}
        entry = {"source": source, **entry, "install_as": self.new_path}
        self._text.add(("models",), {model.name: entry})

    def _rename(self, old: str, new: str) -> None:
        os.renames(self._root / old, self._root / new)
        self._renamed.append((old, new))

    def _copy(self, old: str, new: str) -> None:
        data = self._read(old)
        # Godot gives the copy a UID of its own.
        write_bytes(self._root / new, _UID.sub(b"", data) if old.endswith(_SIDECAR) else data)
        self._copied.append(new)

    def _has(self, path: str) -> bool:
        return os.path.lexists(self._root / path)

    def _read(self, path: str) -> bytes:
        return (self._root / path).read_bytes()


def _checked(project: Project, folder: str, model_path: str) -> str:
    """The folder, also where it was typed with the model's file name after it."""
    if _name(folder) == _name(model_path):
        folder = posixpath.dirname(folder)
    elif posixpath.splitext(folder)[1] == posixpath.splitext(model_path)[1]:
        raise UsageError(
            f"{folder}: a model keeps its file name, which was reviewed; name a folder"
        )
    if not is_within(folder, project.game) or folder in ("", "."):
        raise UsageError(f"{folder or '.'} is not a folder in {project.game}; name one that is")
    above = folder
    while not is_within(folder, project.install_to) and above not in ("", project.game):
        if is_passed_over(project, above):
            raise UsageError(f"the audit doesn't look in {above}; name another folder")
        above = posixpath.dirname(above)
    return folder


def _name(path: str) -> str:
    return posixpath.basename(path)
