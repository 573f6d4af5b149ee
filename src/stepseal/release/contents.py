"""Judges what a pack holds by its names and tables. `origin` then proves each model's content."""

import io
import zipfile
from collections.abc import Container, Iterator

from stepseal.audit.coverage import BAKED, Baked, judge_baked
from stepseal.engines.godot.baked import BakedMesh, baked_meshes
from stepseal.engines.godot.game import SIDECAR, Game, join
from stepseal.engines.godot.pack import MAX_FILE
from stepseal.engines.godot.pack_files import IMPORTED, REMAP, PackFiles
from stepseal.engines.godot.variant import Unreadable
from stepseal.pipeline.game.installed import is_model_file
from stepseal.policy.project import Project
from stepseal.release import papers
from stepseal.release.refusal import Refusal
from stepseal.release.stage import composed
from stepseal.storage.paths import PIPELINE_FILE
from stepseal.wording import listing

LEAVE_OUT = "leave it out with the preset's exclude filter"
_PAPER = "it is one of stepseal's own files, which name reviewers"


class Contents:
    """`known` has the model files that may ship, and `saved` the files that their imports write.

    Those, and `models`, are by path from res://.
    """

    def __init__(
        self,
        project: Project,
        game: Game,
        files: PackFiles,
        known: Container[str],
        saved: Container[str] = (),
    ) -> None:
        self.files, self._project, self._game = files, project, game
        self.refusals: list[Refusal] = []
        self.models: list[str] = []
        self._names: dict[str, str] = {}  # what a game calls each file that it is sent to
        self._meshes: dict[str, list[BakedMesh]] = {}
        for name in files.redirected:
            try:
                self._names |= dict.fromkeys(files.files_of(name).values(), name)
            except Unreadable as error:
                self._refuse(name, str(error))
        if self.refusals:
            self.baked: list[Baked] = []
            return
        for name in sorted(filter(is_model_file, {*files.redirected, *files.pack.sizes})):
            if composed(name) in known:
                self.models.append(name)
            else:
                self._refuse(name, self._no_record(name))
        parts = {file for name in self.models for file in files.files_of(name).values()}
        for file in files.pack.sizes:
            name = self._names.get(file, file)
            try:
                for reason in self._faults(file, name, is_part=file in parts or name in saved):
                    self._refuse(name, reason)
            except Unreadable as error:
                self._refuse(name, str(error))
        self.baked = judge_baked(project, self._meshes.items())
        for each in self.baked:
            if each.is_refused(project):
                self.refusals.append(Refusal(each.path, f"it {each.reason}; {BAKED.fix}"))

    def path_of(self, name: str) -> str:
        return join(self._game.folder, name)

    def bytes_of(self, model: str) -> int:
        files = {
            f for name in self.files.needed_by(model) for f in self.files.files_of(name).values()
        }
        return sum(self.files.pack.sizes.get(file, 0) for file in files)

    def _refuse(self, name: str, reason: str) -> None:
        self.refusals.append(Refusal(self.path_of(name), reason))

    def _no_record(self, name: str) -> str:
        fix = f"seal it with `stepseal add`, or {LEAVE_OUT}"
        if "addons" in name.split("/") and not self._project.addons:
            fix = f"set addons: true in {PIPELINE_FILE} and seal or adopt it, or {LEAVE_OUT}"
        elif not self._project.game_dir:
            fix = f"set game_dir in {PIPELINE_FILE} and seal or adopt it, or {LEAVE_OUT}"
        return f"it is in the pack, and is neither sealed nor legacy; {fix}"

    def _faults(self, file: str, name: str, *, is_part: bool) -> Iterator[str]:
        pack = self.files.pack
        start = pack.first_bytes(file, 8)
        if papers.is_paper(name):
            yield f"{_PAPER}; export with `stepseal release`, which leaves them out"
        elif self.files.is_resource(file):
            yield from self._resource_faults(file, name, is_part=is_part)
        elif is_model_file(name) or file.endswith((SIDECAR, REMAP)):
            return
        elif start.startswith(b"glTF"):
            yield f"it is a model under another name, which no record covers; {LEAVE_OUT}"
        elif start.startswith(b"GDPC"):
            yield f"it is a pack inside the pack; {LEAVE_OUT}, and release it by itself"
        elif start.startswith(b"PK\3\4") and (models := self._models_in_zip(file)):
            yield f"it holds {listing(models, 3)}, which no record covers there; {LEAVE_OUT}"
        elif start.lstrip(b"\xef\xbb\xbf \r\n\t").startswith((b"{", b"[")):
            text = pack.first_bytes(file, papers.MAX_BYTES)
            if papers.holds_reviews(text):
                yield f"it is a copy of a record, which names reviewers; delete it, or {LEAVE_OUT}"
            elif all(word in text for word in (b'"asset"', b'"accessors"', b'"POSITION"')):
                yield f"it is a model under another name, which no record covers; {LEAVE_OUT}"

    def _resource_faults(self, file: str, name: str, *, is_part: bool) -> Iterator[str]:
        for used in self.files.uses(file):
            if is_model_file(used) and not self.files.has(used):
                reason = f"{self.path_of(name)} needs it, and it is not in the pack"
                self._refuse(used, f"{reason}; install it, and let the preset's filters take it")
        if is_part or is_model_file(name):
            return
        meshes = baked_meshes(self.files.pack.read(file), name)
        if meshes and (file.startswith(IMPORTED) or name + SIDECAR in self.files.pack.sizes):
            yield f"it is an imported model with no record; convert it to glTF, or {LEAVE_OUT}"
        elif meshes:
            self._meshes.setdefault(self.path_of(name), []).extend(meshes)

    def _models_in_zip(self, file: str) -> list[str]:
        try:
            with zipfile.ZipFile(
                io.BytesIO(self.files.pack.first_bytes(file, MAX_FILE))
            ) as archive:
                return [n for n in archive.namelist() if is_model_file(n.removesuffix(SIDECAR))]
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            return []
