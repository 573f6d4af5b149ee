"""Where in the game each model's files go."""

import contextlib
import posixpath

from stepseal.errors import StepsealError
from stepseal.gate.facts import Facts, Look
from stepseal.project.policy import Model
from stepseal.project.sources import common_folder, read_document, referenced_paths


class Layout:
    def __init__(self, look: Look) -> None:
        self.look = look
        self._pack_roots: dict[str | None, str] = {}

    def own_folder(self, model: Model) -> str:
        """The folder that the model or its pack installs into, from the project's root."""
        return posixpath.normpath(f"{self.look.project.install_to}/{model.folder}")

    def record_folder(self, facts: Facts) -> str:
        """The folder that the record's paths are relative to."""
        model, folder = facts.model, self.own_folder(facts.model)
        if model.pack_base is not None:
            inside = common_folder(facts.origin)[len(self._pack_root(model)) :]
            return posixpath.normpath(f"{folder}/{inside}")
        nested = posixpath.dirname(str(facts.record.model_file))
        if model.entry_name is None or not nested:
            return folder
        if not f"/{model.folder}".endswith(f"/{nested}"):
            if model.source == f"{folder}/{model.entry_name}":
                raise StepsealError(
                    f"it references files outside {facts.project.install_to}; "
                    "move them into it, or widen install_to to hold them"
                )
            raise StepsealError(
                f"its references need it to be in a folder named {nested}; "
                f"end install_as with {nested}/{model.entry_name}"
            )
        return folder[: -len(nested) - 1]

    def _pack_root(self, model: Model) -> str:
        """Where the pack's pattern starts, or higher when a member references files above it."""
        if model.pack_base not in self._pack_roots:
            base = "" if model.pack_base == "." else f"{model.pack_base}/"
            paths = [base]
            for member in self.look.project.models.values():
                if member.pack_base == model.pack_base:
                    paths += self._references(str(member.source))
            self._pack_roots[model.pack_base] = common_folder(paths)
        return self._pack_roots[model.pack_base]

    def _references(self, source: str) -> list[str]:
        with contextlib.suppress(StepsealError):
            paths = referenced_paths(read_document(self.look.files, source), source)
            for path in paths:
                self.look.files.stat(path)
            return paths
        return []  # a broken member is never installed
