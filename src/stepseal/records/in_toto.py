"""Evidence as in-toto v1 Statements."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

STATEMENT_TYPE = "https://in-toto.io/Statement/v1"


class Export(NamedTuple):
    """A Statement, or the reasons why none can be made today."""

    kind: str  # such as receipt, record or tier
    name: str
    statement: dict[str, Any] | None = None
    refusals: Sequence[str] = ()

    @property
    def file_name(self) -> str:
        return f"{self.name}.{self.kind}.intoto.json"


def statement(kind: str, subjects: Mapping[str, str], predicate: Any) -> dict[str, Any]:
    """`subjects` has SHA-256 by name."""
    return {
        "_type": STATEMENT_TYPE,
        "subject": [{"name": name, "digest": {"sha256": sha}} for name, sha in subjects.items()],
        "predicateType": f"urn:stepseal:{kind}:v1",
        "predicate": predicate,
    }
