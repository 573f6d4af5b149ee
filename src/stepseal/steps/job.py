"""What a step is given and what it gives back.

A step is `run(job) -> Outcome` in the module named after it. It is a pure function: it reads no
project file, so it can run in any process on any machine. An expected fault may also be raised
as `StepsealError`, which fails the step with that message.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from stepseal.gltf.bundle import Bundle
from stepseal.rules import Finding


@dataclass(frozen=True)
class Job:
    model: str
    policy: Mapping[str, Any]  # its declaration's policy and options
    bundles: Mapping[str, Bundle]  # by role; "model" is the one under test

    @property
    def bundle(self) -> Bundle:
        return self.bundles["model"]


@dataclass
class Outcome:
    # Plain JSON for the record: no timings and no absolute paths, floats rounded to 6 places.
    numbers: dict[str, Any] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)  # one line each: cause, then fix
    findings: list[Finding] = field(default_factory=list)  # the class's `rules` judge these later
    made: Bundle | None = None  # steps 2, 5, 7 and 11; None passes the input on unchanged
    pictures: dict[str, bytes] = field(default_factory=dict)  # file name -> encoded picture
    outside: dict[str, str] = field(default_factory=dict)  # outside tool -> its version

    def warn(self, rule: str, message: str) -> None:
        """`rule` is an id from rules/catalogue.py."""
        self.findings.append(Finding(rule, message))
