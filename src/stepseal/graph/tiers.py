"""A task for each check, and `fast`, `medium` and `full`, which depend on them.

Before anything runs, the checks that were asked for are put between two private tasks:

    _start (lock, guard) -> checks, stage by stage -> _end (guard, result, unlock) -> fast

A tier's task then counts the results itself, so nothing that doit skips can make a pass.
"""

import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from doit import get_initial_workdir

from stepseal.commands.command import RUNNING_VARIABLE, Runner
from stepseal.commands.runner import run_command
from stepseal.cores import every_core
from stepseal.errors import UsageError
from stepseal.graph.cluster import asked_of_doit, opened
from stepseal.graph.executors import cell_spread
from stepseal.graph.runner import run_tasks
from stepseal.graph.tasks import Schedule, Task
from stepseal.policy.project import Project
from stepseal.policy.sections.tiers import TIERS
from stepseal.storage.locks import locked
from stepseal.tiers import passes, plan
from stepseal.tiers.check import Check
from stepseal.tiers.evidence import (
    RECORD_HELP,
    RECORD_REUSES_NOTHING,
    Signer,
    find_signer,
    publish_run,
)
from stepseal.tiers.recorder import part_for
from stepseal.tiers.results import CheckResult, TierResult
from stepseal.tiers.run import TierRun
from stepseal.tiers.summary import progress_line, summary_lines, verdict_line, write_junit

if TYPE_CHECKING:
    from stepseal.graph.cluster.cluster import Cluster

_ABOUT = {
    "fast": "Run the fast checks.",
    "medium": "Run the fast checks, then the medium ones.",
    "full": "Run every check, reusing no earlier pass.",
}
_PARAMS = (
    {"name": "junit", "long": "junit", "default": "", "help": "Write JUnit XML here."},
    {"name": "cluster", "long": "cluster", "default": "", "help": "A Dask scheduler."},
    {"name": "record", "long": "record", "type": bool, "default": False, "help": RECORD_HELP},
    {"name": "key", "long": "key", "default": "", "help": "An SSH key to sign the record with."},
    {"name": "by", "long": "by", "default": "", "help": "Who signs; the key's owner if unset."},
    {
        "name": "check_inputs",
        "long": "check-inputs",
        "type": bool,
        "default": False,
        "help": "Run each check again, with only its declared files in reach.",
    },
)


@dataclass(frozen=True)
class Goal:
    """What was asked for: a tier, or `only` one check with what it needs."""

    task: str
    tier: str
    only: str | None
    checks: list[Check]


class TierTasks:
    """The tasks, for `doit` and `stepseal run` alike. `on_end` gets each goal's result."""

    def __init__(
        self,
        project: Project,
        on_result: Callable[[CheckResult], None],
        on_end: Callable[[TierResult, dict[str, TierResult]], None],
        cluster: str | None,
        runner: Runner = run_command,
    ) -> None:
        self.project, self.checks = project, plan.all_checks(project)
        self.on_result, self.on_end, self.cluster, self.runner = on_result, on_end, cluster, runner
        self.options: dict[str, Any] = {}  # from `stepseal run`, in place of doit's
        self._asked: set[str] = set()
        self._taken: set[str] = set()  # the checks' tasks that are part of a run
        self._ends: list[str] = []  # of the runs
        self.goals: dict[str, Callable[[], Goal]] = {}
        self.tasks: dict[str, Task] = {}
        self._freshness = passes.Freshness(project, self.checks)
        for tier in TIERS:
            checks = plan.checks_of_tier(self.checks, tier)
            self.goals[tier] = partial(Goal, tier, tier, None, checks)
            after = [check.address for check in checks]
            self._add(tier, _ABOUT[tier], after, checks, partial(self._why_tier, tier, checks))
        for check in self.checks.values():
            self.goals[check.address] = partial(self.goal_of, check.name, check.tier)
            origin = "built in" if check.built_in else check.origin
            about = f"Run only this check ({origin}), and what it needs."
            after = [self.checks[name].address for name in check.needs]
            why = partial(self._freshness.why, check, check.tier)
            self._add(check.address, about, after, [check], why)

    def goal_of(self, name: str, tier: str) -> Goal:
        check = plan.find_check(self.checks, name)
        if TIERS.index(check.tier) > TIERS.index(tier):
            raise UsageError(f"{name} is not in {tier}; run it with the tier {check.tier}")
        return Goal(check.address, tier, name, plan.with_needs(self.checks, check))

    def _add(
        self,
        name: str,
        about: str,
        after: list[str],
        checks: list[Check],
        why: Callable[[], str | None],
    ) -> None:
        self.tasks[name] = Task(
            name,
            lambda: False,  # until it is made part of a run
            after,
            why=why,
            forget=partial(passes.erase_passes, self.project, checks),
            remove_outputs=partial(passes.remove_outputs, self.project, checks),
            prepare=self._prepare,
            doc=about,
            params=_PARAMS,
        )
        self.tasks[name].prepare_late = self._prepare_late

    def _why_tier(self, tier: str, checks: list[Check]) -> str | None:
        reasons = ((check, self._freshness.why(check, tier)) for check in checks)
        stale = (f"{check.name}: {reason}" for check, reason in reasons if reason)
        return next(stale, None) if checks else "it has no checks"

    def _prepare(self, schedule: Schedule) -> None:
        """One run for each phase that asks for checks, by name or through another task."""
        seen = set(self.tasks)
        for phase in schedule.phases:
            lists = [phase]
            for task in schedule.reached(phase, seen):
                lists += [task.task_dep, task.setup_tasks]
            self._add_run(schedule, lists, [])

    def _prepare_late(self, schedule: Schedule, name: str) -> None:
        """It waits for the other runs: waiting for their lock could hold the only thread."""
        others = [
            end
            for end in self._ends
            if not any(task.name == name for task in schedule.reached([end], set()))
        ]
        task = schedule.tasks[name]
        self._add_run(schedule, [task.task_dep, task.setup_tasks], others)

    def _add_run(self, schedule: Schedule, lists: list[list[str]], after: list[str]) -> None:
        """For the tiers and checks in `lists` that nothing has asked for yet."""
        asked = dict.fromkeys(name for each in lists for name in each if name in self.tasks)
        if not (goals := [self.goals[name]() for name in asked if name not in self._asked]):
            return
        self._asked.update(asked)
        end = _Run(self, schedule, goals).add_tasks(len(self._ends) + 1, self._taken, after)
        self._ends.append(end)
        # A check that is asked for alone has passed only when the guard has had its look.
        alone = {goal.task for goal in goals if goal.only}
        for names in lists:
            if places := [place for place, name in enumerate(names) if name in alone]:
                names.insert(places[-1] + 1, end)


class _Run:
    """The tasks of one `TierRun`, with the lock and the cluster that it holds."""

    def __init__(self, owner: TierTasks, schedule: Schedule, goals: list[Goal]) -> None:
        self._owner, self._schedule, self._goals = owner, schedule, goals
        wanted = {check.name for goal in goals for check in goal.checks}
        self._checks = [check for check in owner.checks.values() if check.name in wanted]
        self._run: TierRun | None = None
        self._results: dict[str, TierResult] = {}
        self._signers: dict[str, Signer | None] = {}  # for each tier that is to be recorded
        self._held = schedule.cleanup.enter_context(ExitStack())
        self._runner = owner.runner
        for goal in goals:
            owner.tasks[goal.task].init_options()
        addresses = (owner.tasks[goal.task].options["cluster"] for goal in goals)
        address = next(filter(None, addresses), owner.cluster)
        # Now, since doit starts its threads before the first task.
        self._cluster = self._held.enter_context(opened(address, schedule.jobs))
        if self._cluster:
            from stepseal.graph.cluster.commands import ClusterRunner

            self._runner = ClusterRunner(owner.project, self._cluster, schedule.jobs)
            schedule.jobs = max(schedule.jobs, self._cluster.slots())

    def add_tasks(self, number: int, taken: set[str], earlier: list[str]) -> str:
        """Returns the last task's name. It sets every dependency, so -s can't drop one."""
        barrier = self._place(Task(f"_start:{number}", self._start), earlier)
        task_of: dict[str, str] = {}
        for stage, checks in enumerate(plan.stages(self._checks)):
            for check in checks:
                task = self._owner.tasks[check.address]
                if task.name in taken:  # as in `doit fast install full`; doit runs a task once
                    task = Task(f"_again:{number}:{check.address}", task.work)
                taken.add(task.name)
                task.work = partial(self._attend, check)
                after = [barrier, *(task_of[name] for name in check.needs)]
                task_of[check.name] = self._place(task, after)
            members = [task_of[check.name] for check in checks]
            barrier = self._place(Task(f"_stage:{number}:{stage + 1}", None), members)
        end = self._place(Task(f"_end:{number}", self._end), [barrier])
        for goal in self._goals:
            if not goal.only:
                task = self._owner.tasks[goal.task]
                task.work = partial(self._count, goal)
                self._place(task, [*(task_of[check.name] for check in goal.checks), end])
        return end

    def _place(self, task: Task, after: list[str]) -> str:
        task.task_dep = after
        task.runs_anyway = lambda: self._run is not None
        self._schedule.tasks[task.name] = task
        return str(task.name)

    def _start(self) -> bool:
        project, goals = self._owner.project, self._goals
        if os.environ.get(RUNNING_VARIABLE) == str(project.root):
            raise UsageError(
                "a check can't run a tier of its own project; use `needs`, or a higher tier"
            )
        for goal in goals:
            if not goal.only:
                plan.require_checks(project, goal.checks, goal.tier)
        tier = max((goal.tier for goal in goals), key=TIERS.index)
        whole = any(goal.task == tier for goal in goals)
        options = {g.task: self._owner.tasks[g.task].options | self._owner.options for g in goals}
        check_inputs = any(each["check_inputs"] for each in options.values())
        for goal in goals:
            given = options[goal.task]
            if given["record"] and goal.only:
                raise UsageError(f"--record is for a whole tier; run {goal.tier} with no --only")
            if given["record"]:
                key = given["key"] or os.environ.get("STEPSEAL_KEY")
                self._signers[goal.tier] = find_signer(
                    project, Path(key) if key else None, given["by"]
                )
            elif given["key"] or given["by"]:
                raise UsageError("--key and --by sign a record; give --record too")
        always = "doit was given -a" if self._schedule.always else None
        with ExitStack() as lock:
            lock.enter_context(locked(project.cache_dir, "tiers"))
            self._run = TierRun(
                project,
                tier,
                self._checks,
                only=None if whole else ", ".join(goal.only or goal.tier for goal in goals),
                always=RECORD_REUSES_NOTHING if self._signers else always,
                check_inputs=check_inputs,
                runner=self._runner,
                built_in=partial(_built_in_problems, project, self._cluster),
                on_result=self._owner.on_result,
            )
            self._held.push(lock.pop_all())
            self._held.callback(self._run.end_early)
        return True

    def _attend(self, check: Check) -> bool:
        assert self._run
        return self._run.attend(check).holds

    def _end(self) -> bool:
        assert self._run
        with self._held:
            result, record = self._run.finish()
            for tier, signer in self._signers.items():
                result = publish_run(self._owner.project, result, part_for(record, tier), signer)
        others = {check.name for check in self._checks}
        parts = {
            goal.task: result.part(
                goal.tier, goal.only, without=others - {check.name for check in goal.checks}
            )
            for goal in self._goals
        }
        self._owner.on_end(result, parts)
        self._results = parts
        return result.passed

    def _count(self, goal: Goal) -> bool:
        return goal.task in self._results and self._results[goal.task].passed


def run_tier(
    project: Project,
    tier: str,
    jobs: int | None = None,
    *,
    only: str | None = None,
    always: bool = False,
    check_inputs: bool = False,
    record: bool = False,
    key: Path | None = None,
    by: str | None = None,
    on_result: Callable[[CheckResult], None] = lambda result: None,
    runner: Runner = run_command,
    cluster: str | None = None,
) -> TierResult:
    """Run a tier, or `only` one of its checks with what that needs. A second run waits its turn.

    With `always`, as in `full`, no earlier pass is reused.
    """
    results: list[TierResult] = []
    tiers = TierTasks(project, on_result, lambda result, _: results.append(result), cluster, runner)
    tiers.options = {"check_inputs": check_inputs, "record": record, "key": key, "by": by}
    goal = tiers.goal_of(only, tier) if only else tiers.goals[tier]()
    tiers.goals[goal.task] = lambda: goal
    run_tasks(list(tiers.tasks.values()), [goal.task], jobs or every_core(), always=always)
    return results[0]


def tiers_for_doit(project: Project) -> TierTasks:
    def report(result: TierResult, parts: dict[str, TierResult]) -> None:
        *details, verdict = summary_lines(result)
        lower = [verdict_line(part) for part in parts.values() if part != result]
        for text, _ in (*details, *lower, verdict):
            print(text, flush=True)
        for name, part in parts.items():
            if file := tiers.tasks[name].options["junit"]:
                write_junit(Path(get_initial_workdir() or "", file), part)

    def show(check: CheckResult) -> None:
        # One write, so that another thread's line can't land inside it.
        print(f"{progress_line(check)[0]}\n", end="", flush=True)

    tiers = TierTasks(project, show, report, asked_of_doit())
    return tiers


def _built_in_problems(
    project: Project,
    cluster: "Cluster | None",
    built_in: str,
    log: Callable[[str], None],
    note: Callable[[str], None],
) -> list[str]:
    kind, _, workload = built_in.partition(":")
    if kind == "audit":
        from stepseal.audit.game import audit_problems

        return audit_problems(project)
    if kind == "verify":
        from stepseal.receipts.pins import pin_problems
        from stepseal.receipts.verify import verify_problems

        return [*verify_problems(project), *pin_problems(project)]
    from stepseal.receipts.reproduce import full_tier_problems

    spread = cell_spread(project, cluster)
    return full_tier_problems(project, workload, log=log, note=note, spread=spread)
