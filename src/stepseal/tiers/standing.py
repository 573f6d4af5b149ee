"""Where each tier stands on today's source tree, going by its records. Runs no check."""

import contextlib
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from stepseal.errors import StepsealError
from stepseal.pipeline.tested import settings_digest
from stepseal.policy.project import Project
from stepseal.policy.sections.tiers import TIERS
from stepseal.records.tier import (
    INTERRUPTED,
    PASS,
    DamagedRecord,
    Outcome,
    TierRecord,
    evidence_path,
    local_path,
    outcomes_by_tree,
    read_record,
)
from stepseal.wording import listing

if TYPE_CHECKING:
    from stepseal.tiers.stamp import Stamp

PASSED, STALE, FAILED, CUT_SHORT, NOT_RUN = "passed", "stale", "failed", "interrupted", "not run"
MOST_NAMED = 8  # files in one reason


class Standing(NamedTuple):
    tier: str
    state: str  # one of the five above
    reason: str | None = None
    record: TierRecord | None = None  # the one that decides; it may be a higher tier's
    path: str | None = None  # of that record
    differences: Mapping[str, str] = {}  # path -> changed, was added or was removed

    @property
    def passed(self) -> bool:
        return self.state == PASSED

    @property
    def problem(self) -> str | None:
        """For the answer of `verify_tier`."""
        fix = f"run `stepseal run {self.tier} --record`"
        return None if self.passed else f"{self.state.upper()} {self.tier}: {self.reason}; {fix}"

    def as_json(self) -> dict[str, Any]:
        return {
            "tier": self.tier,
            "state": self.state,
            "reason": self.reason,
            "record": self.path,
            "signed_by": (self.record and self.record.by) or None,
            "differences": [{"path": path, "how": how} for path, how in self.differences.items()],
        }


def verify_tier(
    project: Project, tier: str, *, signed: bool = False, stamp: "Stamp | None" = None
) -> Standing:
    """Passed only if a record in evidence/, of this tier or a higher one, passed on this tree."""
    judge = _Judge(project, stamp, with_local=False)
    found = [judge.by_record(tier, path, whole=True) for path in judge.paths_for(tier)]
    for place, each in enumerate(found):
        if signed and each.passed and each.record and not each.record.by:
            found[place] = each._replace(state=FAILED, reason=f"{each.path} is not signed")
    if passed := next((each for each in found if each.passed), None):
        return passed
    if damage := [judge.damaged[each] for each in _from(tier) if each in judge.damaged]:
        return Standing(tier, FAILED, damage[0])
    return found[0] if found else Standing(tier, NOT_RUN, f"there is no {evidence_path(tier)}")


def tier_standings(project: Project) -> list[Standing]:
    """Of each tier that has checks or a record. The runs in this checkout count too."""
    judge, standings = _Judge(project, None, with_local=True), []
    for tier, declared in project.tiers.by_name().items():
        found = [judge.by_record(tier, path, whole=False) for path in judge.paths_for(tier)]
        # A higher tier that was cut short before this one ended says little about this one.
        found.sort(key=lambda each: each.state == CUT_SHORT and _tier_of(each) != tier)
        if found:
            standings.append(found[0])
        elif tier in judge.damaged:
            standings.append(Standing(tier, FAILED, judge.damaged[tier]))
        elif declared:
            standings.append(Standing(tier, NOT_RUN))
    return standings


def _tier_of(standing: Standing) -> str | None:
    return standing.record.tier if standing.record else None


def _from(tier: str) -> tuple[str, ...]:
    return TIERS[TIERS.index(tier) :]


class _Judge:
    def __init__(self, project: Project, stamp: "Stamp | None", with_local: bool) -> None:
        self._project, self._stamp = project, stamp
        self._records: dict[str, TierRecord] = {}  # by path
        self.damaged: dict[str, str] = {}  # by tier
        for tier in TIERS:
            if (project.root / evidence_path(tier)).exists():
                self._read_evidence(tier)
            with contextlib.suppress(DamagedRecord):
                if with_local and (record := read_record(project.root, local_path(tier))):
                    self._records[local_path(tier)] = record

    def paths_for(self, tier: str) -> list[str]:
        """The records that speak for a tier: those of today's tree first, then the newest."""
        records = self._records
        paths = [path for path, record in records.items() if record.tier in _from(tier)]
        paths.sort(key=lambda path: records[path].started, reverse=True)
        return sorted(paths, key=lambda path: bool(self._differences(records[path])))

    def by_record(self, tier: str, path: str, whole: bool) -> Standing:
        """Unless `whole`, what happened in the tiers above `tier` doesn't count."""
        record = self._records[path]
        differences = self._differences(record)
        state, reason = self._result(record.tier if whole else tier, record)
        if state == PASSED and (reason := self._why_stale(tier, record, differences)):
            state = STALE
        if state == PASSED and (failed := self._failed_since(tier, record)):
            state, reason = FAILED, f"{listing(failed)} failed in a later run on the same files"
        return Standing(tier, state, reason, record, path, differences)

    def _read_evidence(self, tier: str) -> None:
        from stepseal.tiers.evidence import read_evidence

        try:
            if record := read_evidence(self._project, tier):
                self._records[evidence_path(tier)] = record
        except StepsealError as error:
            self.damaged[tier] = str(error)

    @cached_property
    def _today(self) -> "Stamp | StepsealError":
        from stepseal.tiers.stamp import source_stamp

        try:
            return self._stamp or source_stamp(self._project)
        except StepsealError as error:
            return error

    def _differences(self, record: TierRecord) -> dict[str, str]:
        from stepseal.commands.inputs import differences
        from stepseal.tiers.stamp import outside_digests

        today = self._today
        if isinstance(today, StepsealError):
            return {}
        found = {} if record.stamp == today.digest else differences(record.files, today.files)
        found |= differences(record.outside, outside_digests(self._project, record.outside))
        fetched = sorted(set(record.not_fetched) - set(today.not_fetched))
        return dict.fromkeys(fetched, "was only a Git LFS pointer in the run") | found

    @staticmethod
    def _result(tier: str, record: TierRecord) -> tuple[str, str | None]:
        checks = [check for check in record.checks if tier in _from(check.tier)]
        if failed := [check.name for check in checks if check.status == "failed"]:
            return FAILED, f"{listing(failed)} failed"
        finished = bool(record.checks) and all(check.holds for check in checks)
        if record.result == INTERRUPTED and (tier == record.tier or not finished):
            return CUT_SHORT, f"the run of {record.tier} was interrupted, or has not ended yet"
        if record.only:
            return FAILED, f"only {record.only} ran"
        if not finished or (tier == record.tier and record.result != PASS):
            return FAILED, "not every check passed"
        return PASSED, None

    def _why_stale(self, tier: str, record: TierRecord, differences: dict[str, str]) -> str | None:
        if isinstance(self._today, StepsealError):
            return str(self._today)
        if differences:
            return listing((f"{path} {how}" for path, how in differences.items()), MOST_NAMED)
        if record.changed_during_run:
            return f"{listing(record.changed_during_run)} changed during the run"
        ran = {(check.tier, check.settings) for check in record.checks}
        for each, entries in self._project.tiers.by_name().items():
            for name in entries if tier in _from(each) else ():
                if (each, settings_digest(self._project, f"{each}:{name}")) not in ran:
                    return f"the record lacks the check {name}, as pipeline.yaml has it today"
        return None

    def _failed_since(self, tier: str, record: TierRecord) -> list[str]:
        latest = dict(self._outcomes.get(record.stamp, {}))
        for other in (each for each in self._records.values() if each.stamp == record.stamp):
            for check in (each for each in other.checks if each.status == "failed"):
                failure = Outcome(other.started, check.tier, False)
                latest[check.name] = max(failure, latest.get(check.name, failure))
        return [
            name
            for name, last in latest.items()
            if not last.passed and last.started > record.started and tier in _from(last.tier)
        ]

    @cached_property
    def _outcomes(self) -> dict[str, dict[str, Outcome]]:
        return outcomes_by_tree(self._project.root)
