"""Speed claims and cost pairs, from runs of two arms in turn."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from stepseal.receipts import sites, timings
from stepseal.receipts.bench import Bench, NotComparable, Passed, WorkloadFailed
from stepseal.receipts.plan import ARMS, Claim, Variables, claim_label
from stepseal.storage.locks import locked

_SHORTEST, _LONGEST = 1e-12, 1e9  # seconds


@dataclass
class Timed:
    timings: list[dict[str, Any]] = field(default_factory=list)
    arms: list[dict[str, Any]] = field(default_factory=list)
    measured: list[dict[str, Any]] = field(default_factory=list)


def run_claims(bench: Bench, project_root: Path, claims: list[Claim]) -> Timed:
    timed, problems = Timed(), []
    for claim in claims:
        commits = _commits(project_root, claim)
        for size in claim.sizes:
            # Two workloads timed at once would each measure the other.
            with locked(bench.workspace.cache_dir, "timed pairs"):
                runs = _run_pairs(bench, project_root, claim, size, commits)
            timing = _timing(claim, size, runs) | ({"commits": commits} if commits else {})
            timed.timings.append(timing)
            if broken := timings.broken_bound(timing, claim.entry):
                problems.append(broken)
            _record_arms(bench, timed, claim, size, runs)
    if problems:
        raise WorkloadFailed(*problems)
    return timed


def _commits(root: Path, claim: Claim) -> dict[str, str]:
    commits = {}
    for side in ARMS:
        if ref := claim.arm(side).get("ref"):
            if not (commit := sites.commit_of(root, ref)):
                raise NotComparable(
                    f"speed {claim.name}: git knows no commit called {ref}; fetch or correct it"
                )
            commits[side] = commit
    return commits


def _run_pairs(
    bench: Bench, root: Path, claim: Claim, size: Variables, commits: dict[str, str]
) -> dict[str, list[Passed]]:
    label = claim_label(claim.name, size)
    places = {side: sites.site_at(bench, root, commit) for side, commit in commits.items()}
    runs: dict[str, list[Passed]] = {side: [] for side in ARMS}
    for pair in range(1, claim.pairs + 1):
        # The arms take turns to go first, so that neither always finds the machine warm.
        for side in ARMS if pair % 2 else reversed(ARMS):
            arm = claim.arm(side)
            variables = _defaults(bench) | size | arm.get("env", {})
            name = f"{label}, {side} {pair}"
            run = bench.plan(name, variables, argv=arm.get("run"), site=places.get(side))
            runs[side].append(bench.perform(run))
            _require_same_results(bench, claim, label, runs, side)
    return runs


def _defaults(bench: Bench) -> Variables:
    """A harness that reads its case's variables finds them set in a timed run too."""
    return bench.workload.first_run[0] if bench.workload.cases else {}


def _require_same_results(
    bench: Bench, claim: Claim, label: str, runs: dict[str, list[Passed]], side: str
) -> None:
    latest, first_side = runs[side][-1], "baseline" if claim.same_results else side
    if not latest.results and "min_speedup" in claim.entry:
        raise WorkloadFailed(
            f"{latest.label}: the results are empty, so nothing shows that the arms do the same "
            "work; write a digest of the output"
        )
    sides = (f"in {first_side} 1", f"in {side} {len(runs[side])}")
    what = f"{label} does not stand, as its outputs differ"
    if fault := bench.mismatch(what, runs[first_side][0], latest, sides):
        raise WorkloadFailed(fault)


def _timing(claim: Claim, size: Variables, runs: dict[str, list[Passed]]) -> dict[str, Any]:
    clocks = {_clock(run) for side in ARMS for run in runs[side]}
    if len(clocks) > 1:
        raise WorkloadFailed(
            f"{claim_label(claim.name, size)}: only some runs report their own `seconds`, so the "
            "times can't be compared; report them in every run of both arms, or in none"
        )
    pairs = [[_seconds(run) for run in pair] for pair in zip(*runs.values(), strict=True)]
    return {
        "claim": claim.name,
        "size": size,
        "clock": clocks.pop(),
        "pairs": pairs,
        "speedup": timings.speedup(pairs),
    }


def _clock(run: Passed) -> str:
    return "harness" if "seconds" in (run.measurements or {}) else "process"


def _seconds(run: Passed) -> float:
    seconds = (run.measurements or {}).get("seconds", run.result.seconds)
    if type(seconds) not in (int, float) or not _SHORTEST <= seconds <= _LONGEST:
        raise WorkloadFailed(
            f"{run.label}: `seconds` is {str(seconds)[:40]}; report a number above zero, "
            "and time more work if the clock is too coarse"
        )
    return float(f"{seconds:.6g}")


def _record_arms(
    bench: Bench, timed: Timed, claim: Claim, size: Variables, runs: dict[str, list[Passed]]
) -> None:
    for side in ARMS:
        # What a ref names moves on, so its results can't be held against a later run.
        if "ref" not in claim.arm(side):
            entry = {"claim": claim.name, "size": size, "arm": side}
            timed.arms.append(entry | bench.record(runs[side][0].results))
        for run in runs[side]:
            if run.measurements and run.measurements.keys() != {"seconds"}:
                timed.measured.append({"run": run.label, **bench.record(run.measurements)})
