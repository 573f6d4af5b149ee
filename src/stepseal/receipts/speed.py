"""Speed claims and cost pairs, from runs of two arms in turn."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from stepseal.errors import StepsealError
from stepseal.receipts import timings
from stepseal.receipts.campaign import Campaign, NotComparable, PassedRun, WorkloadFailed
from stepseal.receipts.inputs import workload_inputs
from stepseal.receipts.plan import ARMS, Claim, Variables, claim_label
from stepseal.receipts.receipt import ArmResults, RunMeasurements, Speedup, Timing
from stepseal.receipts.refs import commit_named
from stepseal.storage.locks import locked

_SHORTEST, _LONGEST = 1e-12, 1e9  # seconds


@dataclass
class Timed:
    timings: list[Timing] = field(default_factory=list)
    arms: list[ArmResults] = field(default_factory=list)
    measured: list[RunMeasurements] = field(default_factory=list)


def run_claims(campaign: Campaign, claims: Sequence[Claim]) -> Timed:
    timed, problems = Timed(), []
    for claim in claims:
        commits = _commits(campaign.project.root, claim)
        for size in claim.sizes:
            # Two workloads timed at once would each measure the other.
            with locked(campaign.workspace.cache_dir, "timed pairs"):
                runs = _run_pairs(campaign, claim, size, commits)
            timing = _timing(claim, size, runs, commits)
            if commits and _is_same_code(campaign, claim, commits):
                timing = replace(timing, same_code=True)
            timed.timings.append(timing)
            if broken := timings.broken_bound(timing, claim):
                problems.append(broken)
            _record_arms(campaign, timed, claim, size, runs)
    if problems:
        raise WorkloadFailed(*problems)
    return timed


def _commits(root: Path, claim: Claim) -> dict[str, str]:
    commits = {}
    for side in ARMS:
        if ref := claim.arms[side].ref:
            if not (commit := commit_named(root, ref)):
                raise NotComparable(
                    f"speed {claim.name}: git knows no commit called {ref}; fetch or correct it"
                )
            commits[side] = commit
    return commits


def _is_same_code(campaign: Campaign, claim: Claim, commits: dict[str, str]) -> bool:
    """Whether the two arms run one command on the same inputs."""
    workload = campaign.workload
    ways = [
        (arm.run or workload.entry.run, _defaults(campaign) | arm.env)
        for arm in claim.arms.values()
    ]
    try:
        files = [
            workload_inputs(campaign.checkout_at(commits[side]).root, workload).files
            if side in commits
            else campaign.inputs.files
            for side in ARMS
        ]
    except StepsealError:
        return False
    return ways[0] == ways[1] and files[0] == files[1]


def _run_pairs(
    campaign: Campaign, claim: Claim, size: Variables, commits: dict[str, str]
) -> dict[str, list[PassedRun]]:
    label = claim_label(claim.name, size)
    places = {side: campaign.checkout_at(commit) for side, commit in commits.items()}
    runs: dict[str, list[PassedRun]] = {side: [] for side in ARMS}
    for pair in range(1, claim.entry.pairs + 1):
        # The arms take turns to go first, so that neither always finds the machine warm.
        for side in ARMS if pair % 2 else reversed(ARMS):
            arm = claim.arms[side]
            variables = _defaults(campaign) | size | arm.env
            name = f"{label}, {side} {pair}"
            run = campaign.plan(name, variables, argv=arm.run, checkout=places.get(side))
            runs[side].append(campaign.perform(run))
            _require_same_results(campaign, claim, label, runs, side)
    return runs


def _defaults(campaign: Campaign) -> Variables:
    """A harness that reads its case's variables finds them set in a timed run too."""
    return campaign.workload.first_run[0] if campaign.workload.cases else {}


def _require_same_results(
    campaign: Campaign, claim: Claim, label: str, runs: dict[str, list[PassedRun]], side: str
) -> None:
    latest, first_side = runs[side][-1], "baseline" if claim.same_results else side
    if not latest.results and claim.entry.min_speedup:
        raise WorkloadFailed(
            f"{latest.label}: the results are empty, so nothing shows that the arms do the same "
            "work; write a digest of the output"
        )
    sides = (f"in {first_side} 1", f"in {side} {len(runs[side])}")
    what = f"{label} does not stand, as its outputs differ"
    if fault := campaign.mismatch(what, runs[first_side][0], latest, sides):
        raise WorkloadFailed(fault)


def _timing(
    claim: Claim, size: Variables, runs: dict[str, list[PassedRun]], commits: dict[str, str]
) -> Timing:
    clocks = {_clock(run) for side in ARMS for run in runs[side]}
    if len(clocks) > 1:
        raise WorkloadFailed(
            f"{claim_label(claim.name, size)}: only some runs report their own `seconds`, so the "
            "times can't be compared; report them in every run of both arms, or in none"
        )
    pairs = [[_seconds(run) for run in pair] for pair in zip(*runs.values(), strict=True)]
    speedup = Speedup(*timings.speedup(pairs))
    return Timing(claim.name, size, clocks.pop(), pairs, speedup, commits or None)


def _clock(run: PassedRun) -> str:
    return "harness" if "seconds" in (run.measurements or {}) else "process"


def _seconds(run: PassedRun) -> float:
    seconds = (run.measurements or {}).get("seconds", run.raw.seconds)
    if type(seconds) not in (int, float) or not _SHORTEST <= seconds <= _LONGEST:
        raise WorkloadFailed(
            f"{run.label}: `seconds` is {str(seconds)[:40]}; report a number above zero, "
            "and time more work if the clock is too coarse"
        )
    return float(f"{seconds:.6g}")


def _record_arms(
    campaign: Campaign,
    timed: Timed,
    claim: Claim,
    size: Variables,
    runs: dict[str, list[PassedRun]],
) -> None:
    for side in ARMS:
        # What a ref names moves on, so its results can't be held against a later run.
        if not claim.arms[side].ref:
            recorded = campaign.record(runs[side][0].results)
            timed.arms.append(ArmResults(claim.name, size, side, *recorded))
        for run in runs[side]:
            if run.measurements and run.measurements.keys() != {"seconds"}:
                timed.measured.append(
                    RunMeasurements(run.label, *campaign.record(run.measurements))
                )
