"""The project as it is now. Its pipeline.yaml may be edited, or broken, at any time."""

from pathlib import Path

from stepseal.errors import StepsealError
from stepseal.policy.load import parse_project
from stepseal.policy.project import Project
from stepseal.storage.paths import PIPELINE_FILE


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._last: tuple[bytes, Project] | None = None

    def project(self, *, rescan: bool = False) -> Project:
        """Parsed again when the file has changed. `rescan` also finds the packs' files anew."""
        data, last = (self.root / PIPELINE_FILE).read_bytes(), self._last
        if rescan or last is None or last[0] != data:
            last = self._last = data, parse_project(self.root, data)
        return last[1]


def inside(root: Path, path: str) -> Path:
    """A place to read or write, unless a link takes it out of the project."""
    if not (root / path).resolve().is_relative_to(root):
        raise StepsealError(f"{path} leads outside the project; put a real file or folder there")
    return root / path
