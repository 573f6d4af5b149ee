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
    entry: Mapping[str, Any]

    @property
    def sizes(self) -> list[Variables]:
        return combinations(self.entry.get("sizes", {}))

    @property
    def pairs(self) -> int:
        return self.entry.get("pairs", 5)

    @property
    def same_results(self) -> bool:
        # An older commit may well give other results, and its cost is still worth knowing.
        across_commits = any("ref" in self.arm(side) for side in ARMS)
        return self.entry.get("same_results", "min_speedup" in self.entry or not across_commits)

    def arm(self, side: str) -> Mapping[str, Any]:
        return self.entry.get(side, {})


@dataclass(frozen=True)
class Workload:
    name: str
    parameters: Mapping[str, Any]

    @property
    def cases(self) -> list[Variables]:
        only_arms = self.claims and not (
            self.parameters.get("cases") or self.parameters.get("vary")
        )
        return [] if only_arms else combinations(self.parameters.get("cases", {}))

    @property
    def settings(self) -> list[Variables]:
        return combinations(self.parameters.get("vary", {}))

    @property
    def claims(self) -> list[Claim]:
        return [Claim(*item) for item in sorted(self.parameters.get("speed", {}).items())]

    @property
    def controls(self) -> dict[str, Any]:
        return dict(sorted(self.parameters.get("controls", {}).items()))

    @property
    def first_run(self) -> tuple[Variables, list[str] | None]:
        """The variables and command of the run that captures and controls are based on."""
        if self.cases:
            return self.cases[0] | self.settings[0], None
        claim = self.claims[0]
        arm = claim.arm("candidate")
        return claim.sizes[0] | arm.get("env", {}), arm.get("run")


def workload_names(project: Project) -> list[str]:
    return list(project.settings.get("workloads", {}))


def workload_named(project: Project, name: str) -> Workload:
    names = workload_names(project)
    if name not in names:
        known = f"it has {', '.join(names)}" if names else "add one under `workloads`"
        raise UsageError(f"{PIPELINE_FILE} has no workload called {name}; {known}")
    workload = Workload(name, project.settings["workloads"][name])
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
    entry = workload.parameters
    if not _NAME.fullmatch(workload.name):
        return "its name must suit a file: up to 80 letters, digits, spaces, '.', '-' and '_'"
    checks = (_variable_faults, _pattern_faults, _choice_faults, _claim_faults)
    return next((fault for check in checks for fault in check(entry)), None)


def _variable_faults(entry: Mapping[str, Any]) -> Iterator[str]:
    claims = entry.get("speed", {}).values()
    arms = [claim.get(side, {}) for claim in claims for side in ARMS]
    runners = [entry, *arms, *entry.get("controls", {}).values()]
    tables = [runner.get("env", {}) for runner in runners]
    tables += [claim.get("sizes", {}) for claim in claims]
    tables += [entry.get("cases", {}), entry.get("vary", {}), _ranges(entry)]
    for name in itertools.chain.from_iterable(tables):
        if not _VARIABLE.fullmatch(name):
            yield f"{name!r} can't name an environment variable; use letters, digits and '_'"
    for name in entry.get("vary", {}):
        if name in entry.get("cases", {}) or name in _ranges(entry):
            yield f"{name} is under `vary` and also makes cases; keep it in one place"


def _pattern_faults(entry: Mapping[str, Any]) -> Iterator[str]:
    patterns = [entry.get("expect", ""), entry.get("forbid", "")]
    patterns += [control["expect"] for control in entry.get("controls", {}).values()]
    for pattern in patterns:
        try:
            re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            yield f"{pattern!r} is not a regular expression ({error}); put \\ before ( [ * + ?"


def _choice_faults(entry: Mapping[str, Any]) -> Iterator[str]:
    def count(choices: Mapping[str, list[str]]) -> int:
        return math.prod(map(len, choices.values()))

    claims = [Claim(*item) for item in entry.get("speed", {}).items()]
    sizes = [claim.entry.get("sizes", {}) for claim in claims]
    for choices in (entry.get("cases", {}), entry.get("vary", {}), *sizes):
        for name, values in choices.items():
            if len(set(values)) < len(values):
                yield f"{name} lists a value twice; list each once"
    cases = count(entry.get("cases", {})) + entry.get("draw", {}).get("count", 0)
    runs = cases * count(entry.get("vary", {}))
    runs += sum(2 * claim.pairs * count(size) for claim, size in zip(claims, sizes, strict=True))
    if runs > MAX_RUNS:
        yield f"it asks for {runs:,} runs, and the limit is {MAX_RUNS:,}; split it"
    for name, span in _ranges(entry).items():
        if not drawable(span):
            yield f"the range of {name} holds no value; check its min, max and decimals"


def _claim_faults(entry: Mapping[str, Any]) -> Iterator[str]:
    for name, claim in entry.get("speed", {}).items():
        if "min_speedup" in claim and not claim.get("same_results", True):
            yield f"speed {name}: a speed-up needs equal results; drop `same_results: false`"
        arm_variables = {key for side in ARMS for key in claim.get(side, {}).get("env", {})}
        for key in sorted(arm_variables & set(claim.get("sizes", {}))):
            yield f"speed {name}: {key} is a size and is also set by an arm; keep it in one place"


def _ranges(entry: Mapping[str, Any]) -> Mapping[str, Any]:
    return entry.get("draw", {}).get("ranges", {})


def drawable(span: Mapping[str, Any]) -> range:
    """A declared range in units of its last decimal."""
    from decimal import Decimal

    low, high = (Decimal(str(span[end])).scaleb(span.get("decimals", 0)) for end in ("min", "max"))
    return range(math.ceil(low), math.floor(high) + 1)
