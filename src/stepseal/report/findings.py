"""All that a report says, gathered once, and the phrases that its two forms share.

It judges as the gate does, and runs no check.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from stepseal.errors import StepsealError
from stepseal.gate.status import ModelStatus, StepStatus, status_of
from stepseal.gate.verdict import Verdict, judge_facts
from stepseal.install.presence import InGame
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.policy.project import Model, Project
from stepseal.receipts.timings import rounded
from stepseal.receipts.viewing import Pairs, ReceiptView, load_receipts
from stepseal.records.names import step_label
from stepseal.records.release import ReleaseRecord, recorded_releases
from stepseal.release.evidence import read_evidence
from stepseal.tiers.results import TierResult, latest_runs, now, stored_runs
from stepseal.tiers.stamp import source_stamp
from stepseal.tiers.standing import FAILED, NOT_RUN, PASSED, Standing, tier_standings


class Judged(NamedTuple):
    facts: Facts
    verdict: Verdict
    status: ModelStatus


class TierView(NamedTuple):
    standing: Standing
    run: TierResult | None  # the run in this checkout that made the deciding record

    @property
    def is_good(self) -> bool | None:
        return None if self.standing.state == NOT_RUN else self.standing.passed

    @property
    def headline(self) -> str:
        state = self.standing.state
        return f"{self.standing.tier} {({PASSED: 'PASS', FAILED: 'FAIL'}).get(state, state)}"


class ReleaseView(NamedTuple):
    name: str
    record: ReleaseRecord | None
    problem: str | None = None  # why there is no record to show
    is_current: bool = False  # whether it was made from today's files


@dataclass(frozen=True)
class Findings:
    name: str
    date: str
    level: str
    models: list[Judged]  # the refused first
    tiers: list[TierView]
    failed_runs: list[TierResult]  # newest first, but for those in `tiers`
    receipts: list[ReceiptView]
    releases: Sequence[ReleaseView] = ()

    @property
    def refused(self) -> list[Judged]:
        return [each for each in self.models if not each.verdict.passed]

    def headlines(self) -> list[tuple[str, str, bool | None]]:
        """A topic, where it stands, and whether that is good: None if there is nothing to judge."""
        passing = len(self.models) - len(self.refused)
        current = sum(view.status == "current" for view in self.receipts)
        runs = [view.is_good for view in self.tiers if view.is_good is not None]
        tiers = [view.headline for view in self.tiers]
        releases = _share(sum(v.is_current for v in self.releases), len(self.releases), "current")
        is_whole = not any(view.problem for view in self.releases)
        return [
            ("Models", *_share(passing, len(self.models), f"pass the gate at level {self.level}")),
            ("Tiers", ", ".join(tiers) or "none", all(runs) if runs else None),
            ("Receipts", *_share(current, len(self.receipts), "current")),
            # Work goes on after a release, so an older one is no fault.
            *[("Releases", releases[0], is_whole and (releases[1] or None))] * bool(self.releases),
        ]


def gather(
    project: Project, models: Sequence[Model], level: str, against: str | None = None
) -> Findings:
    snapshot, judged = Snapshot(project), []
    in_game = InGame.of(project, snapshot.files)
    for model in models:
        facts = Facts(snapshot, model)
        verdict = judge_facts(facts, level)
        judged.append(Judged(facts, verdict, status_of(facts, in_game.holds(facts.record))))
    latest = latest_runs(project)
    tiers = [TierView(each, _run_of(each, latest)) for each in tier_standings(project)]
    shown = [view.run for view in tiers]
    return Findings(
        name=project.root.name,
        date=now(),
        level=level,
        models=sorted(judged, key=lambda each: each.verdict.passed),
        tiers=tiers,
        failed_runs=[run for run in stored_runs(project) if not run.passed and run not in shown],
        receipts=load_receipts(project, against),
        releases=[_release(project, name) for name in recorded_releases(project.root)],
    )


def _release(project: Project, name: str) -> ReleaseView:
    try:
        record = read_evidence(project, name)
        is_current = record is not None and record.stamp == source_stamp(project).digest
    except StepsealError as error:
        return ReleaseView(name, None, str(error))
    return ReleaseView(name, record, None, is_current)


def _run_of(standing: Standing, latest: dict[str, TierResult]) -> TierResult | None:
    record = standing.record
    run = latest.get(record.tier) if record else None
    return run if record and run and run.started[:19] == record.started[:19] else None


def when(date: str) -> str:
    return f"{date[:10]} {date[11:16]} UTC" if date.endswith("Z") else date


def _share(good: int, total: int, what: str) -> tuple[str, bool | None]:
    return (f"{good:,} of {total:,} {what}", good == total) if total else ("none", None)


def refusal_lines(verdict: Verdict) -> list[tuple[str, str]]:
    """(steps, reason). One cause often stales many steps, and is said once."""
    steps = defaultdict(list)
    for refusal in verdict.refusals:
        steps[refusal.reason].append(refusal.step)
    return [(_steps(numbers), reason) for reason, numbers in steps.items()]


def caveats(step: StepStatus) -> list[str]:
    return ["agent"] * bool(step.agent) + ["signed" if step.signed else "unsigned"]


def speed_line(pairs: Pairs) -> str:
    median, least, most = (rounded(pairs.speedup[key]) for key in ("median", "least", "most"))
    claims = [
        f"; claimed at least {pairs.min_speedup:g}" if pairs.min_speedup else "",
        f"; claimed a slowdown of at most {pairs.max_slowdown:g}" if pairs.max_slowdown else "",
        f"; {pairs.caveat}" if pairs.caveat else "",
    ]
    spread = f"{least} to {most} over {len(pairs.seconds)} pairs"
    return f"median speed-up {median} ({spread}){''.join(claims)}"


def _steps(numbers: list[int]) -> str:
    if len(numbers) <= 3:
        return ", ".join(map(step_label, numbers))
    if numbers == list(range(numbers[0], numbers[-1] + 1)):
        return f"steps {numbers[0]} to {numbers[-1]}"
    return f"steps {', '.join(map(str, numbers))}"
