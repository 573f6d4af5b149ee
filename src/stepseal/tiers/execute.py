"""Runs one check's command and judges it: plain data in, plain data out."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from stepseal import process
from stepseal.process.running import describe_exit
from stepseal.tiers.priming import prime_home

# Names a file that a task's child makes last of all, which no early exit does.
FINISHED_VARIABLE = "STEPSEAL_FINISHED"


@dataclass(frozen=True)
class Request:
    argv: tuple[str, ...]
    cwd: str
    env: dict[str, str]
    home: str
    timeout: float
    expect: str | None = None
    forbid: str | None = None
    is_task: bool = False
    live_log: str | None = None  # where to follow the output while it runs, if anywhere
    # For another machine: the files that it says it reads, and the patterns of its outputs.
    reads: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Outcome:
    failure: str | None  # None when it passed
    output: str


Executor = Callable[[Request], Outcome]


def execute(request: Request) -> Outcome:
    cwd, home = Path(request.cwd), Path(request.home)
    last_act = {FINISHED_VARIABLE: str(_finished_file(request))} if request.is_task else {}
    try:
        prime_home(request.argv, cwd, request.env, home)
        finished = process.run(
            request.argv,
            cwd=cwd,
            env=request.env | last_act,
            timeout=request.timeout,
            home=home,
            log=Path(request.live_log) if request.live_log else None,
            look_for=[pattern for pattern in (request.expect, request.forbid) if pattern],
        )
    except process.MissingProgram as error:
        return Outcome(str(error), "")
    return Outcome(_failure(request, finished), finished.output)


def _finished_file(request: Request) -> Path:
    return Path(request.home, "actions-finished")


def _failure(request: Request, finished: process.Finished) -> str | None:
    faults = []
    if finished.timed_out:
        faults.append(f"timed out after {request.timeout:g} s, and was ended")
    elif finished.code != 0:
        faults.append(describe_exit(finished.code))
    elif request.is_task and not _finished_file(request).exists():
        faults.append("ended before its actions had finished")
    elif request.expect and request.expect not in finished.found:
        faults.append(f"the output lacks the expected '{request.expect}'")
    if request.forbid in finished.found:
        line = finished.found[request.forbid]
        faults.append(f"the output holds the forbidden '{request.forbid}': {line}")
    return "; ".join(faults) or None
