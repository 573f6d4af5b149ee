"""Whether the game holds a model as it stands in the work folder today."""

from stepseal.pipeline import LEVELS
from stepseal.pipeline.game.installed import Installed, installed_models
from stepseal.policy.project import Project
from stepseal.records.entry import FAILED
from stepseal.records.record import Record
from stepseal.storage.files import FileFault, Files


class InGame:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._proofs: dict[str, dict[int, str]] = {}

    @classmethod
    def of(cls, project: Project, files: Files) -> "InGame":
        in_game = cls(files)
        for installed in installed_models(project):
            in_game.add(installed)
        return in_game

    def add(self, installed: Installed) -> None:
        try:
            for path in installed.papers:
                self._files.stat(path)
            if all(self._files.digest(path) == digest for path, digest in installed.files.items()):
                self._proofs[installed.record.model] = _proof(installed.record)
        except FileFault:
            pass

    def holds(self, record: Record) -> bool:
        """A rejection takes nothing out of the game, so it is left out of the comparison."""
        there, here = self._proofs.get(record.model), _proof(record)
        for number, entry in record.steps.items():
            if there and number in here and "by" in entry and entry["status"] == FAILED:
                here[number] = there.get(number, "")
        return there == here


def _proof(record: Record) -> dict[int, str]:
    """The audit judges a copy by the record beside it, so a new brief needs an install too."""
    return {n: entry["digest"][:16] for n, entry in record.steps.items() if n <= LEVELS["install"]}
