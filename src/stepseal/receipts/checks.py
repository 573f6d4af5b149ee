"""What the tiers ask of receipts. Each answer is a list of lines, empty when all is well."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from stepseal.policy.project import Project
from stepseal.receipts import plan, timings, verify
from stepseal.receipts.plan import workload_names
from stepseal.receipts.store import Evidence
from stepseal.storage.text import one_line

if TYPE_CHECKING:
    from stepseal.receipts.bench import Spread
    from stepseal.receipts.cell import Executor

__all__ = ["full_tier_problems", "verify_problems", "workload_names"]


def verify_problems(project: Project) -> list[str]:
    return [problem for standing in verify.standings(project) if (problem := standing.problem)]


def full_tier_problems(
    project: Project,
    workload: str,
    *,
    log: Callable[[str], None] = lambda line: None,
    execute: "Executor | None" = None,
    spread: "Spread | None" = None,
) -> list[str]:
    """Reproduce it, claims included, and run newly drawn cases. Writes nothing that is tracked.

    `log` is told what was measured and drawn. The tier's own guard watches the user's folders.
    """
    from stepseal.receipts import cell, determinism, reproduce
    from stepseal.receipts.campaign import Options

    plan.workload_named(project, workload)
    options = Options(execute or cell.run_cell, guarded=False, spread=spread)
    found = reproduce.reproduce(project, Evidence.of(project.root, workload), options, draw=True)
    for line in (*found.context, *map(timings.described, found.speed)):
        log(one_line(line))
    for case in found.drawn:
        log(
            one_line(
                f"drew a new case; replay it with `{determinism.replay_command(workload, case)}`"
            )
        )
    problems = [f"{found.outcome.upper()} {workload}: {line}" for line in found.differences]
    if found.fix:
        problems[-1] += f"; run `{plan.qualify_command(workload)}`"
    if found.kept_in:
        problems[0] += f" (logs: {found.kept_in})"
    return [one_line(problem) for problem in problems]
