"""What stops a release."""

from collections.abc import Iterable
from typing import NamedTuple

from stepseal.storage.text import one_line


class Refusal(NamedTuple):
    path: str  # from the project's root
    reason: str  # the cause, then the fix

    @property
    def line(self) -> str:
        return one_line(f"REFUSED {self.path}: {self.reason}")


class Refused(Exception):
    def __init__(self, *refusals: Refusal) -> None:
        self.refusals = list(dict.fromkeys(refusals))


def stop_at(refusals: Iterable[Refusal]) -> None:
    if found := list(refusals):
        raise Refused(*found)
