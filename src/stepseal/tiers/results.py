"""A run's results, as they are shown, stored under .stepseal/runs/ and read back."""

import contextlib
import json
import os
import shutil
import time
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from stepseal.commands.junit import Case
from stepseal.policy.project import Project
from stepseal.storage.atomic import write_bytes

FAILED_RUNS_KEPT = 50
_RUN_FILE = "run.json"


@dataclass(frozen=True)
class CheckResult:
    name: str
    tier: str
    status: str  # passed, fresh, failed or blocked
    seconds: float = 0
    reason: str | None = None
    log: str | None = None  # from the project's root
    tail: str = ""  # the end of a failure's log
    why: str | None = None  # why it ran, and was not fresh
    tests: dict[str, int] | None = None  # passed, failed and skipped, for a check with `junit`
    cases: tuple[Case, ...] = field(default=(), compare=False)  # each test; never stored

    @property
    def holds(self) -> bool:
        return self.status in ("passed", "fresh")


@dataclass(frozen=True)
class TierResult:
    tier: str
    checks: list[CheckResult]
    started: str  # ISO 8601, in UTC
    seconds: float
    only: str | None = None  # set when one check ran, and not the whole tier
    notes: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return bool(self.checks) and all(check.holds for check in self.checks)

    @property
    def result(self) -> str:
        return "PASS" if self.passed else "FAIL"

    def part(self, tier: str, only: str | None, without: set[str]) -> "TierResult":
        """The result of one of several tiers or checks that ran together."""
        checks = [check for check in self.checks if check.name not in without]
        return replace(self, tier=tier, only=only, checks=checks)

    def as_json(self) -> dict[str, Any]:
        found = asdict(replace(self, checks=[replace(check, cases=()) for check in self.checks]))
        for check in found["checks"]:
            del check["cases"]
            if check["tests"] is None:
                del check["tests"]
        return {"format": 1, "tier": self.tier, "result": self.result, **found}


def stored_runs(project: Project) -> list[TierResult]:
    """Newest first: the latest run of each tier, and the failed runs."""
    return [run for folder in _folders(project) if (run := _read(folder))]


def latest_runs(project: Project) -> dict[str, TierResult]:
    """The latest whole run of each tier that has had one."""
    return {run.tier: run for run in reversed(stored_runs(project)) if run.only is None}


def new_run_folder(project: Project, tier: str) -> Path:
    """Numbered, so that order doesn't rest on the clock. Call it under the tiers' lock."""
    number = max(map(_number, _folders(project)), default=0) + 1
    folder = project.cache_dir / "runs" / f"{number:04}-{tier}"
    folder.mkdir(parents=True)
    return folder


def store_run(project: Project, folder: Path, result: TierResult) -> None:
    write_bytes(folder / _RUN_FILE, json.dumps(result.as_json(), indent=2).encode(), durable=False)
    seen, unsuccessful = set(), 0
    for each in _folders(project):
        run = _read(each)  # an interrupted run has logs and no result
        is_latest = run is not None and (run.tier, run.only) not in seen
        if run:
            seen.add((run.tier, run.only))
        unsuccessful += not (run and run.passed)
        if not is_latest and ((run and run.passed) or unsuccessful > FAILED_RUNS_KEPT):
            shutil.rmtree(each, ignore_errors=True)


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def _folders(project: Project) -> list[Path]:
    return sorted(filter(_number, project.cache_dir.glob("runs/*-*")), key=_number, reverse=True)


def _number(folder: Path) -> int:
    digits = os.path.basename(folder).partition("-")[0]
    return int(digits) if digits.isdecimal() else 0


def _read(folder: Path) -> TierResult | None:
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        stored = json.loads((folder / _RUN_FILE).read_bytes())
        if stored.pop("format") == 1 and stored.pop("result"):
            return TierResult(**stored | {"checks": [CheckResult(**c) for c in stored["checks"]]})
    return None
