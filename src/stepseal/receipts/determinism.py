"""Determinism cells: each case under each setting, with equal results inside a case."""

import random
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from decimal import Decimal
from typing import Any

from stepseal.process.parallel import every_core
from stepseal.receipts import plan
from stepseal.receipts.bench import Bench, NotComparable, Passed, Run, WorkloadFailed
from stepseal.receipts.plan import Variables, Workload

_MOST_PROBLEMS = 10


def run_cases(
    bench: Bench, cases: Sequence[Variables], *, capturing: bool = False
) -> Iterator[tuple[Variables, list[Passed]]]:
    """Yields each case with its runs. In the end raises for those that failed or disagreed."""
    settings = bench.workload.settings
    cells = [(case, setting) for case in cases for setting in settings]
    runs = [
        bench.plan(
            _label(case, setting), case | setting, capturing=capturing and index == 0, is_cell=True
        )
        for index, (case, setting) in enumerate(cells)
    ]
    problems: list[str] = []
    with closing(_performed(bench, runs)) as outcomes:
        for case in cases:
            passed: list[Passed] = []
            for setting, outcome in zip(settings, outcomes, strict=False):
                if isinstance(outcome, WorkloadFailed):
                    raise WorkloadFailed(*problems, _with_replay(bench, case, str(outcome)))
                sides = [f"under {plan.spelled(each)}" for each in (settings[0], setting)]
                passed.append(outcome)
                if fault := bench.mismatch(plan.case_label(case), passed[0], outcome, sides):
                    problems.append(_with_replay(bench, case, fault))
            if len(problems) >= _MOST_PROBLEMS:
                break
            yield case, passed
    if problems:
        raise WorkloadFailed(*problems)


def drawn_cases(workload: Workload, chance: random.Random | None = None) -> list[Variables]:
    """New cases. A variable with no range takes one of its listed values."""
    draw, chance = workload.parameters.get("draw"), chance or random.SystemRandom()
    if not draw:
        return []
    listed = plan.combinations(workload.parameters.get("cases", {}))
    return [
        chance.choice(listed)
        | {name: _drawn(span, chance) for name, span in draw["ranges"].items()}
        for _ in range(draw.get("count", 3))
    ]


def replay_command(workload: str, case: Variables) -> str:
    options = (word for name in sorted(case) for word in ("--case", f"{name}={case[name]}"))
    return plan.qualify_command(workload, *options)


def _with_replay(bench: Bench, case: Variables, problem: str) -> str:
    return (
        f"{problem}; replay it with `{replay_command(bench.workload.name, case)}`"
        if case
        else problem
    )


def _drawn(span: Mapping[str, Any], chance: random.Random) -> str:
    units = plan.drawable(span)
    return (
        f"{Decimal(chance.randrange(units.start, units.stop)).scaleb(-span.get('decimals', 0)):f}"
    )


def _label(case: Variables, setting: Variables) -> str:
    return plan.case_label(case) + (f" under {plan.spelled(setting)}" if setting else "")


def _performed(bench: Bench, runs: list[Run]) -> Generator[Passed | WorkloadFailed, None, None]:
    def outcome(run: Run) -> Passed | WorkloadFailed:
        try:
            return bench.perform(run)
        except NotComparable:
            raise
        except WorkloadFailed as failure:
            return failure

    # The first goes alone: it fills any caches, and a broken harness then fails only once.
    yield from map(outcome, runs[:1])
    if not bench.elsewhere and not bench.workload.parameters.get("parallel"):
        yield from map(outcome, runs[1:])
        return
    pool = ThreadPoolExecutor(bench.elsewhere.slots if bench.elsewhere else every_core())
    try:
        yield from pool.map(outcome, runs[1:])
    finally:
        pool.shutdown(cancel_futures=True)
