"""A step's work as plain data, with files named by digest, so that any process can do it."""

from typing import Any, NamedTuple, Protocol


class Ref(NamedTuple):
    """A bundle whose bytes are in an object store."""

    entry: str
    files: dict[str, str]


class Request(NamedTuple):
    step: int
    model: str
    policy: dict[str, Any]
    bundles: dict[str, Ref]


class Result(NamedTuple):
    numbers: dict[str, Any]
    failures: list[str]
    warnings: list[str]
    made: Ref | None
    pictures: dict[str, str]  # file name -> digest
    outside: dict[str, str]

    @classmethod
    def failed(cls, reason: str) -> "Result":
        return cls({}, [reason], [], None, {}, {})


class Executor(Protocol):
    """Does requests, from any thread. A result's files are in the project's store on return."""

    def run(self, request: Request) -> Result: ...

    def close(self) -> None: ...
