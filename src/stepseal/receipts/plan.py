"""A workload's entry in pipeline.yaml, and the runs that it asks for."""

import itertools
import math
import os
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from stepseal.errors import UsageError
from stepseal.policy.project import Project
from stepseal.policy.sections.workloads import Arm, DrawRange, SpeedClaim, WorkloadEntry
from stepseal.storage.paths import PIPELINE_FILE

Variables = dict[str, str]

MAX_RUNS = 10_000
ARMS = ("baseline", "candidate")
_NAME = re.compile(r"\w[\w.\- ]{0,79}")
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


@dataclass(frozen=True)
class Claim:
    """Two arms to time. With neither bound it is a cost pair, which is not judged."""

    name: str
    entry: SpeedClaim

    @property
    def sizes(self) -> list[Variables]:
        return combinations(self.entry.sizes)

    @property
    def arms(self) -> dict[str, Arm]:
        return dict(zip(ARMS, (self.entry.baseline, self.entry.candidate), strict=True))

    @property
    def same_results(self) -> bool:
        if self.entry.same_results is not None:
            return self.entry.same_results
        # An older commit may well give other results, and its cost is still worth knowing.
        across_commits = any(arm.ref for arm in self.arms.values())
        return bool(self.entry.min_speedup) or not across_commits


@dataclass(frozen=True)
class Workload:
    name: str
    entry: WorkloadEntry
    parameters: dict[str, Any]  # the entry as a receipt holds it: as typed, with no defaults

    @property
    def cases(self) -> list[Variables]:
        only_arms = self.claims and not (self.entry.cases or self.entry.vary)
        return [] if only_arms else combinations(self.entry.cases)

    @property
    def settings(self) -> list[Variables]:
        return combinations(self.entry.vary)

    @property
    def ranges(self) -> dict[str, DrawRange]:
        return self.entry.draw.ranges if self.entry.draw else {}

    @property
    def claims(self) -> list[Claim]:
        return [Claim(*item) for item in sorted(self.entry.speed.items())]

    @property
    def first_run(self) -> tuple[Variables, list[str] | None]:
        """The variables and command of the run that captures and controls are based on."""
        if self.cases:
            return self.cases[0] | self.settings[0], None
        claim = self.claims[0]
        return claim.sizes[0] | claim.entry.candidate.env, claim.entry.candidate.run

    def unset_in_prepare(self, output: str = "") -> list[str]:
        """A line for each run's own variable that `prepare` uses, or that its output names."""
        entry = self.entry
        command = " ".join(entry.prepare or ())
        return [
            f"`prepare` runs once for all runs, so it can't use {name}, which is under `{key}`; "
            "have it build every variant, or build in `run`"
            for key, names in (("vary", entry.vary), ("cases", entry.cases))
            for name in names
            if name not in entry.env
            and (re.search(rf"[$%]\{{?{name}\b", command) or re.search(rf"\b{name}\b", output))
        ]


def workload_named(project: Project, name: str) -> Workload:
    names = project.workloads
    if name not in names:
        known = f"it has {', '.join(names)}" if names else "add one under `workloads`"
        raise UsageError(f"{PIPELINE_FILE} has no workload called {name}; {known}")
    # Drawn cases shape no recorded result.
    typed = {k: value for k, value in project.settings["workloads"][name].items() if k != "draw"}
    workload = Workload(name, project.workloads[name], typed)
    twins = [other for other in names if other != name and other.casefold() == name.casefold()]
    fault = f"its name differs only in case from {twins[0]}; rename one" if twins else None
    if fault := fault or first_fault(workload):
        raise UsageError(f"{PIPELINE_FILE}: workload {name}: {fault}")
    return workload


def combinations(choices: Mapping[str, list[str]]) -> list[Variables]:
    names = sorted(choices)
    rows = itertools.product(*(choices[name] for name in names))
    return [dict(zip(names, row, strict=True)) for row in rows]


def spelled(variables: Mapping[str, str]) -> str:
    return " ".join(f"{name}={value}" for name, value in sorted(variables.items()))


def case_label(case: Mapping[str, str]) -> str:
    return f"case {spelled(case)}" if case else "the only case"


def claim_label(name: str, size: Mapping[str, str]) -> str:
    return f"speed {name}" + (f" at {spelled(size)}" if size else "")


def qualify_command(name: str, *options: str) -> str:
    """The command as a user would type it in this system's shell."""
    words = ["stepseal", "qualify", name, *options]
    if os.name == "nt":
        import subprocess

        return subprocess.list2cmdline(words)
    return shlex.join(words)


def first_fault(workload: Workload) -> str | None:
    """What the schema can't say about an entry."""
    if not _NAME.fullmatch(workload.name):
        return "its name must suit a file: up to 80 letters, digits, spaces, '.', '-' and '_'"
    checks = (_variable_faults, _pattern_faults, _choice_faults, _claim_faults)
    return next((fault for check in checks for fault in check(workload)), None)


def _variable_faults(workload: Workload) -> Iterator[str]:
    entry = workload.entry
    tables: list[Mapping[str, object]] = [entry.env, entry.cases, entry.vary, workload.ranges]
    tables += [control.env for control in entry.controls.values()]
    for claim in entry.speed.values():
        tables += [claim.baseline.env, claim.candidate.env, claim.sizes]
    for name in itertools.chain.from_iterable(tables):
        if not _VARIABLE.fullmatch(name):
            yield f"{name!r} can't name an environment variable; use letters, digits and '_'"
    for name in entry.vary:
        if name in entry.cases or name in workload.ranges:
            yield f"{name} is under `vary` and also makes cases; keep it in one place"


def _pattern_faults(workload: Workload) -> Iterator[str]:
    entry = workload.entry
    reasons = (control.expect for control in entry.controls.values())
    for pattern in filter(None, (entry.expect, entry.forbid, *reasons)):
        try:
            re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            yield f"{pattern!r} is not a regular expression ({error}); put \\ before ( [ * + ?"


def _choice_faults(workload: Workload) -> Iterator[str]:
    def count(choices: Mapping[str, list[str]]) -> int:
        return math.prod(map(len, choices.values()))

    entry, claims = workload.entry, workload.entry.speed.values()
    for choices in (entry.cases, entry.vary, *(claim.sizes for claim in claims)):
        for name, values in choices.items():
            if len(set(values)) < len(values):
                yield f"{name} lists a value twice; list each once"
    runs = (count(entry.cases) + (entry.draw.count if entry.draw else 0)) * count(entry.vary)
    runs += sum(2 * claim.pairs * count(claim.sizes) for claim in claims)
    if runs > MAX_RUNS:
        yield f"it asks for {runs:,} runs, and the limit is {MAX_RUNS:,}; split it"
    for name, span in workload.ranges.items():
        if not drawable(span):
            yield f"the range of {name} holds no value; check its min, max and decimals"


def _claim_faults(workload: Workload) -> Iterator[str]:
    for name, claim in workload.entry.speed.items():
        if claim.min_speedup and claim.same_results is False:
            yield f"speed {name}: a speed-up needs equal results; drop `same_results: false`"
        for key in sorted({*claim.baseline.env, *claim.candidate.env} & claim.sizes.keys()):
            yield f"speed {name}: {key} is a size and is also set by an arm; keep it in one place"


def drawable(span: DrawRange) -> range:
    """A declared range in units of its last decimal."""
    from decimal import Decimal

    low, high = (Decimal(str(end)).scaleb(span.decimals) for end in (span.min, span.max))
    return range(math.ceil(low), math.floor(high) + 1)
