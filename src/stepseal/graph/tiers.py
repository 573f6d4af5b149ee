"""Schedules a tier's checks.

`doit fast` is one task whose action runs the whole tier, as `stepseal run fast` does. So no option
of doit's can leave a check out, and the exit code comes from the checks' own results.
"""

import os
import re
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from doit.exceptions import BaseFail, TaskFailed

from stepseal.errors import StepsealError, UsageError, describe_os_error
from stepseal.graph.cluster import asked_of_doit, opened
from stepseal.graph.executors import cell_spread
from stepseal.graph.runner import TaskDict, failure_for, run_tasks
from stepseal.policy.project import Project
from stepseal.process.parallel import every_core
from stepseal.storage.locks import locked
from stepseal.storage.text import one_line
from stepseal.tiers import plan
from stepseal.tiers.check import TIERS, Check
from stepseal.tiers.execute import Executor, execute
from stepseal.tiers.results import CheckResult, TierResult
from stepseal.tiers.run import RUNNING_VARIABLE, TierRun
from stepseal.tiers.summary import progress_line, summary_lines, write_junit

if TYPE_CHECKING:
    from stepseal.graph.cluster.cluster import Cluster

_ABOUT = {
    "fast": "Run the fast checks.",
    "medium": "Run the fast checks, then the medium ones.",
    "full": "Run every check, reusing no earlier pass.",
}


def run_tier(
    project: Project,
    tier: str,
    jobs: int | None = None,
    *,
    only: str | None = None,
    always: bool = False,
    on_result: Callable[[CheckResult], None] = lambda result: None,
    executor: Executor = execute,
    cluster: str | None = None,
) -> TierResult:
    """Run a tier, or `only` one of its checks with what that needs. A second run waits its turn.

    With `always`, as in `full`, no earlier pass is reused.
    """
    if os.environ.get(RUNNING_VARIABLE) == str(project.root):
        raise UsageError(
            "a check can't run a tier of its own project; use `needs`, or a higher tier"
        )
    known = plan.all_checks(project)
    checks = plan.with_needs(known, only) if only else plan.checks_of_tier(project, known, tier)
    if higher := [check for check in checks if TIERS.index(check.tier) > TIERS.index(tier)]:
        raise UsageError(f"{only} is not in {tier}; run it with the tier {higher[-1].tier}")
    jobs = jobs or every_core()
    with locked(project.cache_dir, "tiers"), opened(cluster, jobs) as workers:
        if workers:
            from stepseal.graph.cluster.checks import ClusterChecks

            executor, jobs = ClusterChecks(project, workers, jobs), max(jobs, workers.slots())
        run = TierRun(
            project,
            tier,
            checks,
            only=only,
            reuse=tier != "full" and not always,
            executor=executor,
            problems_of=partial(_built_in_problems, project, workers),
            on_result=on_result,
        )
        tasks = _scheduled(checks, run.attend)
        run_tasks(tasks, [tasks[-1]["basename"]], jobs)
        return run.finish()


def _built_in_problems(
    project: Project, workers: "Cluster | None", built_in: str, log: Callable[[str], None]
) -> list[str]:
    kind, _, workload = built_in.partition(":")
    if kind == "audit":
        from stepseal.audit.game import audit_problems

        return audit_problems(project)
    from stepseal.receipts.checks import full_tier_problems, verify_problems

    if kind == "verify":
        return verify_problems(project)
    return full_tier_problems(project, workload, log=log, spread=cell_spread(project, workers))


def _scheduled(checks: list[Check], attend: Callable[[Check], None]) -> list[TaskDict]:
    """A task for each check, and after each stage an empty one that the next stage waits for."""
    task_of = {check.name: f"check {number}" for number, check in enumerate(checks)}
    tasks: list[TaskDict] = []
    previous: list[str] = []
    for number, stage in enumerate(plan.stages(checks)):
        for check in stage:
            tasks.append(
                {
                    "basename": task_of[check.name],
                    "actions": [partial(attend, check)],
                    "task_dep": previous + [task_of[name] for name in check.needs],
                    "io": {"capture": False},
                }
            )
        previous = [f"stage {number}"]
        members = [task_of[check.name] for check in stage]
        tasks.append({"basename": previous[0], "actions": None, "task_dep": members})
    return tasks


def tier_tasks(project: Project) -> list[TaskDict]:
    """`fast`, `medium` and `full`, and a task such as `fast:smoke` to run one check."""
    tasks = [_doit_task(project, tier, _ABOUT[tier], tier, None) for tier in TIERS]
    for check in plan.all_checks(project).values():
        origin = "built in" if check.built_in else check.origin
        about = f"Run only this check ({origin}), and what it needs."
        tasks.append(_doit_task(project, check.address, about, check.tier, check.name))
    return tasks


def _doit_task(project: Project, name: str, about: str, tier: str, only: str | None) -> TaskDict:
    junit = {"name": "junit", "long": "junit", "default": "", "help": "Write JUnit XML here."}
    cluster = {"name": "cluster", "long": "cluster", "default": "", "help": "A Dask scheduler."}
    return {
        "basename": name,
        "doc": about,
        "actions": [partial(_run_for_doit, project, tier, only)],
        "params": [junit, cluster],
        "uptodate": [False],
        "io": {"capture": False},
    }


def _run_for_doit(
    project: Project, tier: str, only: str | None, junit: str, cluster: str
) -> BaseFail | None:
    from doit import get_initial_workdir

    def show(check: CheckResult) -> None:
        _print(progress_line(check)[0])

    try:
        jobs, address = _jobs_asked_of_doit(), cluster or asked_of_doit()
        always = not {"-a", "--always-execute"}.isdisjoint(sys.argv)
        result = run_tier(
            project, tier, jobs, only=only, always=always, on_result=show, cluster=address
        )
        for text, _ in summary_lines(result):
            _print(text)
        if junit:
            write_junit(Path(get_initial_workdir() or "", junit), result)
    except (StepsealError, OSError) as error:
        cause = describe_os_error(error) if isinstance(error, OSError) else str(error)
        print(f"stepseal: {one_line(cause)}", file=sys.stderr, flush=True)
        return failure_for(error, cause, report=False)
    return None if result.passed else TaskFailed(f"{only or tier}: FAIL", report=False)


def _jobs_asked_of_doit() -> int | None:
    """doit doesn't tell an action its -n."""
    asked = re.search(r" (?:-n ?|--process[ =])(\d+)\b", " ".join(sys.argv))
    return max(1, int(asked[1])) if asked else None


def _print(text: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
