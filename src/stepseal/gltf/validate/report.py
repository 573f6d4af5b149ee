"""What the validator finds."""

from dataclasses import dataclass, field
from typing import NamedTuple

from stepseal.gltf.count import Triangles

MOST_ISSUES = 1000  # of each severity


class Issue(NamedTuple):
    code: str
    message: str
    pointer: str = ""  # a JSON pointer into the model

    def __str__(self) -> str:
        return f"{self.code} {self.pointer}".rstrip() + f": {self.message}"


@dataclass
class Report:
    errors: list[Issue] = field(default_factory=list)
    warnings: list[Issue] = field(default_factory=list)
    # Faults that the Khronos validator lets through, but that no game should be given.
    blockers: list[Issue] = field(default_factory=list)
    references: list[str] = field(default_factory=list)
    triangles: Triangles | None = None  # of a valid model

    @property
    def valid(self) -> bool:
        return not self.errors


class Stop(Exception):
    """There is no use in checking further. The report holds an error that says why."""


def shown(value: object) -> str:
    """A value from the file, short enough for a message."""
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."
