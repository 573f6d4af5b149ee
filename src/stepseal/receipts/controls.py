"""Negative controls: a planted fault must be rejected, and for the declared reason."""

import re
import signal
from collections.abc import Mapping
from typing import Any

from stepseal.process.running import describe_exit
from stepseal.receipts.bench import Bench, Passed, Run, WorkloadFailed, last_words
from stepseal.receipts.cell import Result

# A Python traceback quotes source lines, which may hold the reason without having given it.
_QUOTED_SOURCE = re.compile(r'^([ |]*File ".*", line \d+.*\n)(?:[ |]{4,}.*\n)+', re.MULTILINE)
_FAILED_ASSERT = (-signal.SIGABRT, 128 + signal.SIGABRT)


def run_controls(bench: Bench, healthy: Passed) -> list[str]:
    """The names of the controls, all rejected. `healthy` is the same run with nothing planted."""
    variables, argv = bench.workload.first_run
    problems = []
    for name, control in bench.workload.controls.items():
        planted = {**variables, **control.get("env", {}), "STEPSEAL_CONTROL": name}
        run = bench.plan(f"control {name}", planted, argv=control.get("run", argv))
        if fault := _fault(bench, control, healthy, run):
            problems.append(f"control {name} {fault}")
    if problems:
        raise WorkloadFailed(*problems)
    return list(bench.workload.controls)


def _fault(bench: Bench, control: Mapping[str, Any], healthy: Passed, run: Run) -> str | None:
    reason = control["expect"]
    if _says(healthy.result, reason):
        return (
            f"proves nothing: a healthy run prints {reason!r} too; "
            "make `expect` the words that only a rejection prints"
        )
    result = bench.attempt(run)
    if result.timed_out:
        return f"timed out after {run.request.timeout:g} s, which is not a rejection"
    if _crashed(result.code):
        return f"crashed, which is not a rejection: it {describe_exit(result.code)}"
    # `expect` and `forbid` describe the workload's own command, and no other.
    if not result.code and ("run" in control or not bench.output_fault(result)):
        return (
            "was not rejected: the run passed with the fault planted, so the harness can't see it"
        )
    if not _says(result, reason):
        return f"failed for another reason: it never printed {reason!r}{last_words(result)}"
    return None


def _says(result: Result, reason: str) -> bool:
    output = _QUOTED_SOURCE.sub(r"\1", result.output.replace("\r\n", "\n"))
    return re.search(reason, output, re.MULTILINE) is not None


def _crashed(code: int) -> bool:
    """By a signal, as a shell reports one or a missing program, or by a Windows exception."""
    if code in _FAILED_ASSERT:
        return False
    return code < 0 or code in (126, 127) or 128 < code < 160 or code >> 28 == 0xC
