"""What the parent and a worker say to each other."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from stepseal.errors import StepsealError
from stepseal.storage.objects import ObjectStore


class ClusterError(StepsealError):
    """The cluster could not do a call. That says nothing about the model or check in question."""


class Unfit(StepsealError):
    """On a worker: this machine lacks a tool that the call needs, or has another version."""


class Lacking(StepsealError):
    """On a worker: the call can start once these files have been sent."""

    def __init__(self, digests: list[str]) -> None:
        super().__init__(f"{len(digests)} files are missing")
        self.digests = digests


@dataclass(frozen=True)
class Call:
    """A call of `target(slot, *arguments)` in a child process of a worker."""

    target: str  # module:function
    arguments: tuple[Any, ...]
    timeout: float | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    tools: str = ""  # a worker that is unfit for one call is unfit for all with the same `tools`
    enclosed: tuple[str, ...] = ()  # digests of files that go with it, unless they went before


@dataclass(frozen=True)
class Slot:
    """What a call has on the worker: the files that were sent, and a folder to itself."""

    store: ObjectStore
    folder: Path

    def require(self, digests: Iterable[str]) -> None:
        if lacking := sorted(digest for digest in set(digests) if self.store.get(digest) is None):
            raise Lacking(lacking)

    def read(self, digest: str) -> bytes:
        data = self.store.get(digest)
        if data is None:
            raise Lacking([digest])
        return data
