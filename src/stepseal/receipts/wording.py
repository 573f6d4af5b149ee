"""The lines that tell how a qualification or a reproduction went."""

from typing import TYPE_CHECKING

from stepseal.receipts import store, timings
from stepseal.receipts.receipt import workload_of

if TYPE_CHECKING:
    from stepseal.receipts.qualify import Qualified
    from stepseal.receipts.reproduce import Reproduction


def qualified_lines(done: "Qualified") -> list[str]:
    receipt = done.receipt
    workload, speed = workload_of(receipt), receipt["measurements"]["speed"]
    counts = {
        "case": len(workload.cases),
        "setting": len(workload.settings) if workload.parameters.get("vary") else 0,
        "rejected control": len(workload.controls),
        "capture": len(receipt["captures"]),
        "timed pair": sum(len(timing["pairs"]) for timing in speed),
    }
    what = ", ".join(f"{n} {noun}{'s' * (n > 1)}" for noun, n in counts.items() if n)
    path = f"{store.FOLDER}/{workload.name}{store.RECEIPT_SUFFIX}"
    where = f"wrote {path}" if done.written else f"{path} already says so"
    details = [*map(timings.described, speed), *(f"warning: {each}" for each in done.warnings)]
    return [f"QUALIFIED {workload.name}: {what}; {where}", *(f"  {line}" for line in details)]


def failure_lines(workload: str, problems: list[str], kept_in: str | None) -> list[str]:
    lines = [f"FAILED {workload}: {problem}" for problem in problems]
    return lines + ([f"  logs: {kept_in}"] if kept_in else [])


def reproduction_lines(found: "Reproduction") -> list[str]:
    details = [*found.differences, *map(timings.described, found.speed)]
    details += [f"not judged: {line}" for line in found.context]
    details += [f"logs: {found.kept_in}"] if found.kept_in else []
    details += [found.fix] if found.fix else []
    return [f"{found.workload}: {found.outcome}", *(f"  {line}" for line in details)]
