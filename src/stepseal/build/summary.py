"""What a build did, and who is told as it goes."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from stepseal.rules import Finding


@dataclass
class BuildSummary:
    ran: list[tuple[str, int]] = field(default_factory=list)
    failed: list[tuple[str, int, str]] = field(default_factory=list)
    warnings: list[tuple[str, int, str, str]] = field(default_factory=list)  # ..., text, rule
    unread: list[tuple[str, int, str]] = field(default_factory=list)  # model, step, picture

    def as_json(self) -> dict[str, Any]:
        def rows(items: list[Any], *keys: str) -> list[dict[str, Any]]:
            return [
                dict(zip(("model", "step", *keys), item, strict=True)) for item in sorted(items)
            ]

        return {
            "ran": rows(self.ran),
            "failed": rows(self.failed, "reason"),
            "warnings": rows(self.warnings, "warning", "rule"),
            "unread": rows(self.unread, "picture"),
        }


class Listener(Protocol):
    """Called from several threads."""

    def note(self, text: str) -> None: ...

    def compiling(self) -> None: ...

    def step_started(self, model: str, step: int) -> None: ...

    def step_ended(
        self, model: str, step: int, failure: str | None, warnings: list[Finding]
    ) -> None: ...

    def model_ended(self, model: str, steps_run: int, failed: bool) -> None: ...
