"""Makes the new state of one folder in the game, proves it, and swaps it in."""

import os
import posixpath
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from stepseal.errors import StepsealError
from stepseal.gate.verdict import Refusal, Verdict, judge_facts
from stepseal.gltf.bundle import Bundle
from stepseal.install import swap
from stepseal.install.journal import change_files, remove_file
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.pipeline.final import LOD_COLLISION, VALIDATE
from stepseal.pipeline.game.installed import Installed
from stepseal.pipeline.game.legacy import Legacy
from stepseal.storage.atomic import write_bytes
from stepseal.storage.backups import keep_a_copy
from stepseal.storage.files import FileFault, Files, remove_tree
from stepseal.storage.paths import is_within


class CopyRefused(Exception):
    def __init__(self, verdicts: list[Verdict]) -> None:
        self.verdicts = verdicts


class Delivery:
    """Paths are from the project's root unless they are called `name`."""

    def __init__(self, snapshot: Snapshot, folder: str, arriving: dict[str, Installed]) -> None:
        self.snapshot = snapshot
        self.project = snapshot.project
        self.folder = folder
        self.arriving = arriving
        self.notes: list[str] = []
        self._game = Files(self.project.root)

    def make(
        self, leaving: list[Installed], legacy: Mapping[str, Legacy], kept: set[str]
    ) -> set[str]:
        """Gives the models whose files were written."""
        copies: dict[str, str] = {}  # a path in the game -> its path in the work folder
        changed = set()
        for name in self.arriving:
            if differing := dict(self._differing(name)):
                copies |= differing
                changed.add(name)
        papers = {path for arriving in self.arriving.values() for path in arriving.papers}
        leftovers = [p for p in self._leftovers(leaving) if p not in kept and p not in papers]
        for path in self._legacy_leftovers(legacy):
            if path not in kept and path not in leftovers:
                leftovers.insert(0, path)
                self._save(path, "is no longer used, and was removed")
        if copies or leftovers:
            self._save_what_is_overwritten(copies, leaving)
            self._refuse_links(copies)
            if not self._swap(copies, leftovers, changed):
                self._file_by_file(copies, leftovers, changed)
        return changed

    def _digest_in_game(self, path: str) -> str | None:
        try:
            return self._game.digest(path)
        except FileFault:
            return None

    def _differing(self, name: str) -> Iterator[tuple[str, str]]:
        arriving, work = self.arriving[name], f"{self.project.work_dir}/{name}"
        for path in (*arriving.files, *arriving.papers):
            built = f"{work}/{path.removeprefix(arriving.path_of(''))}"
            if self._digest_in_game(path) != self.snapshot.files.digest(built):
                yield path, built

    def _leftovers(self, leaving: list[Installed]) -> Iterator[str]:
        """A file that somebody has changed since is theirs now, and stays."""
        sources = self._sources
        for old in leaving:
            # A model that came under the record in place was installed over its own sources.
            theirs = old.record.sources
            for path, digest in old.files.items():
                if not (path in sources or path in theirs) and self._digest_in_game(path) == digest:
                    yield path
            yield from filter(self._digest_in_game, reversed(old.papers))

    def _legacy_leftovers(self, legacy: Mapping[str, Legacy]) -> Iterator[str]:
        for new in self.arriving.values():
            old = legacy.get(str(new.model_path))
            for path, digest in old.files.items() if old else ():
                ours = self._is_in_the_game(path) and path not in self._sources
                if ours and digest and self._digest_in_game(path) == digest:
                    yield path

    def _is_in_the_game(self, path: str) -> bool:
        """Outside install_to, scenes are likely to use what a model does: only its folder's go."""
        is_beside = self.folder != "." and is_within(path, self.folder)
        return is_beside or is_within(path, self.project.install_to)

    @cached_property
    def _sources(self) -> set[str]:
        return {path for new in self.arriving.values() for path in new.record.sources}

    def _save_what_is_overwritten(self, copies: dict[str, str], leaving: list[Installed]) -> None:
        ours = {path: digest for old in leaving for path, digest in old.files.items()}
        papers = {path for old in leaving for path in old.papers}
        for path in copies:
            digest = self._digest_in_game(path)
            if digest is not None and path in self._sources:
                raise StepsealError(f"it would overwrite its own source {path}; move the source")
            if digest not in (None, ours.get(path)) and path not in papers:
                self._save(path, "was overwritten")

    def _save(self, path: str, fate: str) -> None:
        copy = keep_a_copy(self.project.root, posixpath.basename(path), self._game.read(path))
        self.notes.append(f"{path} {fate}; a copy is in {copy}")

    def _swap(self, copies: dict[str, str], leftovers: list[str], changed: set[str]) -> bool:
        """False, with nothing changed, if the folder can't be swapped whole."""
        target = Path(os.path.realpath(self.project.root / self.folder))
        is_plain = swap.SWAPS_FOLDERS or not (target.exists() or leftovers)
        if not is_plain or is_within(self.project.work_dir, self.folder):
            return False
        inside = [path for path in leftovers if is_within(path, self.folder)]
        if copies or inside:
            left_out = {self._name(path) for path in (*copies, *inside)}
            with swap.StagedFolder(self.project, target, left_out) as staged:
                for path, built in copies.items():
                    write_bytes(staged.path / self._name(path), self.snapshot.files.read(built))
                self._prove(staged.path, changed)
                try:
                    staged.swap_in()
                except swap.FolderBusy:
                    return False
        # What a model that has moved leaves behind. Its old record goes last.
        for path in leftovers:
            if not is_within(path, self.folder):
                remove_file(self.project, path)
        return True

    def _file_by_file(
        self, copies: dict[str, str], leftovers: list[str], changed: set[str]
    ) -> None:
        stage, models = self.project.cache_dir / "files", [self.arriving[name] for name in changed]
        remove_tree(stage)
        try:
            for path in {path for model in models for path in (*model.files, *model.papers)}:
                data = self.snapshot.files.read(copies.get(path, path))
                write_bytes(stage / self._name(path), data, durable=False)
            self._prove(stage, changed)
            wanted = {path: stage / self._name(path) for path in copies}
            change_files(self.project, self.folder, {**dict.fromkeys(leftovers), **wanted})
        finally:
            remove_tree(stage, ignore_errors=True)

    def _prove(self, copy: Path, changed: set[str]) -> None:
        files = Files(Path(os.path.realpath(copy)))
        verdicts = [self._judge_copy(name, files) for name in sorted(changed)]
        if refused := [verdict for verdict in verdicts if not verdict.passed]:
            raise CopyRefused(refused)

    def _name(self, path: str) -> str:
        return path if self.folder == "." else path[len(self.folder) + 1 :] or "."

    def _refuse_links(self, copies: dict[str, str]) -> None:
        """Writing through a link would change the live folder, or something that no audit sees."""
        root, top = self.project.root, self.project.install_to
        for folder in {posixpath.dirname(path) for path in copies}:
            while folder and not os.path.lexists(root / folder):
                folder = posixpath.dirname(folder)
            self._game.check_folder(folder, folder)
            while folder not in ("", top) and is_within(folder, self.project.game):
                if (root / folder).is_symlink():
                    raise StepsealError(f"{folder} is a link; make it a real folder")
                folder = posixpath.dirname(folder)

    def _judge_copy(self, name: str, files: Files) -> Verdict:
        from stepseal.gltf.validate import validate

        arriving = self.arriving[name]
        facts = Facts(self.snapshot, self.project.models[name], self._name(arriving.folder), files)
        verdict = judge_facts(facts)
        if not verdict.passed:
            return verdict
        if facts.record.files != arriving.record.files:
            reason = "it was rebuilt meanwhile; install it again"
            return Verdict(name, [Refusal(LOD_COLLISION.number, reason)])
        contents = {path: files.read(facts.path_of(path)) for path in facts.record.files}
        for entry in (str(facts.record.model_file), *sorted(facts.record.extra_files)):
            for error in validate(Bundle(entry, contents)).errors[:1]:
                reason = f"{entry}: {error.code}: {error.message}"
                verdict.refusals.append(Refusal(VALIDATE.number, reason))
        return verdict
