"""Runs a workload's cases and its negative controls.

A determinism cell is one case under one setting. All the cells of a case must give equal results.
A control plants a fault, which the harness must reject for the declared reason.
"""

import random
import re
import signal
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from decimal import Decimal

from stepseal.commands.command import CommandResult
from stepseal.cores import every_core
from stepseal.policy.sections.workloads import Control, DrawRange
from stepseal.process.output import plain
from stepseal.process.running import describe_exit
from stepseal.receipts import plan
from stepseal.receipts.campaign import (
    Campaign,
    NotComparable,
    PassedRun,
    Run,
    WorkloadFailed,
    last_line,
)
from stepseal.receipts.plan import Variables, Workload

_MOST_PROBLEMS = 10
# A Python traceback quotes source lines, which may hold the reason without having given it.
_QUOTED_SOURCE = re.compile(r'^([ |]*File ".*", line \d+.*\n)(?:[ |]{4,}.*\n)+', re.MULTILINE)
# What abort() ends in: SIGABRT, also as a shell reports it, or Windows' fast fail.
_FAILED_ASSERT = (-signal.SIGABRT, 134, 0xC0000409)


def run_cases(
    campaign: Campaign, cases: Sequence[Variables], *, capturing: bool = False
) -> Iterator[tuple[Variables, list[PassedRun]]]:
    """Yields each case with its runs. In the end raises for those that failed or disagreed."""
    settings = campaign.workload.settings
    cells = [(case, setting) for case in cases for setting in settings]
    runs = [
        campaign.plan(
            _label(case, setting), case | setting, capturing=capturing and index == 0, is_cell=True
        )
        for index, (case, setting) in enumerate(cells)
    ]
    problems: list[str] = []
    with closing(_performed(campaign, runs)) as done:
        for case in cases:
            passed: list[PassedRun] = []
            for setting, outcome in zip(settings, done, strict=False):
                if isinstance(outcome, WorkloadFailed):
                    raise WorkloadFailed(*problems, _with_replay(campaign, case, str(outcome)))
                sides = [f"under {plan.spelled(each)}" for each in (settings[0], setting)]
                passed.append(outcome)
                if fault := campaign.mismatch(plan.case_label(case), passed[0], outcome, sides):
                    problems.append(_with_replay(campaign, case, fault))
            if len(problems) >= _MOST_PROBLEMS:
                break
            yield case, passed
    if problems:
        raise WorkloadFailed(*problems)


def run_controls(campaign: Campaign, healthy: PassedRun) -> list[str]:
    """The names of the controls, all rejected. `healthy` is the same run with nothing planted."""
    variables, argv = campaign.workload.first_run
    problems = []
    for name, control in sorted(campaign.workload.entry.controls.items()):
        planted = {**variables, **control.env, "STEPSEAL_CONTROL": name}
        run = campaign.plan(
            f"control {name}",
            planted,
            argv=control.run or argv,
            exit_only=bool(control.run),
            is_control=True,
        )
        if fault := _control_fault(campaign, control, healthy, run):
            problems.append(f"control {name} {fault}")
    if problems:
        raise WorkloadFailed(*problems)
    return sorted(campaign.workload.entry.controls)


def drawn_cases(workload: Workload, chance: random.Random | None = None) -> list[Variables]:
    """New cases. A variable with no range takes one of its listed values."""
    draw, chance = workload.entry.draw, chance or random.SystemRandom()
    if not draw:
        return []
    listed = plan.combinations(workload.entry.cases)
    return [
        chance.choice(listed) | {name: _drawn(span, chance) for name, span in draw.ranges.items()}
        for _ in range(draw.count)
    ]


def replay_command(workload: str, case: Variables) -> str:
    options = (word for name in sorted(case) for word in ("--case", f"{name}={case[name]}"))
    return plan.qualify_command(workload, *options)


def _with_replay(campaign: Campaign, case: Variables, problem: str) -> str:
    return (
        f"{problem}; replay it with `{replay_command(campaign.workload.name, case)}`"
        if case
        else problem
    )


def _drawn(span: DrawRange, chance: random.Random) -> str:
    units = plan.drawable(span)
    return f"{Decimal(chance.randrange(units.start, units.stop)).scaleb(-span.decimals):f}"


def _label(case: Variables, setting: Variables) -> str:
    return plan.case_label(case) + (f" under {plan.spelled(setting)}" if setting else "")


def _performed(
    campaign: Campaign, runs: list[Run]
) -> Generator[PassedRun | WorkloadFailed, None, None]:
    def outcome(run: Run) -> PassedRun | WorkloadFailed:
        try:
            return campaign.perform(run)
        except NotComparable:
            raise
        except WorkloadFailed as failure:
            return failure

    # The first goes alone: it fills any caches, and a broken harness then fails only once.
    yield from map(outcome, runs[:1])
    if not campaign.remote and not campaign.workload.entry.parallel:
        yield from map(outcome, runs[1:])
        return
    pool = ThreadPoolExecutor(campaign.remote.slots if campaign.remote else every_core())
    try:
        yield from pool.map(outcome, runs[1:])
    finally:
        pool.shutdown(cancel_futures=True)


def _control_fault(
    campaign: Campaign, control: Control, healthy: PassedRun, run: Run
) -> str | None:
    reason = control.expect
    if _says(healthy.raw, reason):
        return (
            f"proves nothing: a healthy run prints {reason!r} too; "
            "make `expect` the words that only a rejection prints"
        )
    result = campaign.attempt(run)
    if result.timed_out:
        return f"timed out after {run.command.timeout:g} s, which is not a rejection"
    if _crashed(result.code):
        return f"crashed, which is not a rejection: it {describe_exit(result.code)}"
    if not result.failure:
        return (
            "was not rejected: the run passed with the fault planted, so the harness can't see it"
        )
    if not _says(result, reason):
        return f"failed for another reason: it never printed {reason!r}{last_line(result)}"
    return None


def _says(result: CommandResult, reason: str) -> bool:
    output = plain(result.output).replace("\r\n", "\n")
    if not re.search(reason, output, re.MULTILINE):
        return reason in result.found  # in another encoding, or in a part that was not kept
    return re.search(reason, _QUOTED_SOURCE.sub(r"\1", output), re.MULTILINE) is not None


def _crashed(code: int) -> bool:
    """By a signal, as a shell reports one or a missing program, or by a Windows exception."""
    if code in _FAILED_ASSERT:
        return False
    return code < 0 or code in (126, 127) or 128 < code < 160 or code >> 28 == 0xC
