"""`stepseal build`, and `twice` and `godot`, which run one of its steps again."""

from typing import TYPE_CHECKING

import click

from stepseal.build.no_op import recall_no_op, remember_no_op
from stepseal.build.summary import BuildSummary
from stepseal.cli.build_summary import print_build_summary
from stepseal.cli.output import (
    cluster_option,
    emit_json,
    jobs_option,
    json_option,
    models_argument,
)
from stepseal.errors import UsageError
from stepseal.records.names import STEP_NUMBERS, step_label
from stepseal.storage.paths import find_root

if TYPE_CHECKING:
    from stepseal.build.plan import Plan
    from stepseal.policy.project import Project


@click.command()
@models_argument
@jobs_option
@cluster_option
@json_option
@click.option("--watch", "watching", is_flag=True, help="Build again whenever a file is saved.")
def command(
    names: tuple[str, ...], jobs: int | None, cluster: str | None, as_json: bool, watching: bool
) -> int:
    """Run every stale step that a machine can do."""
    if not watching:
        return _build(names, jobs, cluster, as_json, None)
    if as_json:
        raise UsageError("--watch never ends, so it has no JSON value to print; leave --json out")
    from stepseal.cli.watch import watch
    from stepseal.policy.load import select_models

    project = _project()
    if names:
        select_models(project, names)
    watch(project, names, jobs, cluster)
    return 0


@click.command()
@models_argument
@jobs_option
@cluster_option
@json_option
def twice(names: tuple[str, ...], jobs: int | None, cluster: str | None, as_json: bool) -> int:
    """Step 12 again: build afresh and compare the bytes."""
    return _build(names, jobs, cluster, as_json, "twice")


@click.command()
@models_argument
@jobs_option
@cluster_option
@json_option
def godot(names: tuple[str, ...], jobs: int | None, cluster: str | None, as_json: bool) -> int:
    """Step 15 again: import into the engine."""
    return _build(names, jobs, cluster, as_json, "godot_import")


def _build(
    names: tuple[str, ...], jobs: int | None, address: str | None, as_json: bool, again: str | None
) -> int:
    is_whole = not (names or again) and address is None
    recalled = recall_no_op(find_root()) if is_whole else None
    summary, selected = recalled or _plan_and_run(names, jobs, address, as_json, again)
    if as_json:
        emit_json(summary.as_json())
    else:
        print_build_summary(summary, selected, _project)
    return 1 if summary.failed else 0


def _project() -> "Project":
    from stepseal.policy.load import load_project

    return load_project()


def _plan_and_run(
    names: tuple[str, ...], jobs: int | None, address: str | None, quiet: bool, again: str | None
) -> tuple[BuildSummary, int]:
    from stepseal.build.plan import Plan
    from stepseal.cli.advice import note_outcomes
    from stepseal.pipeline import STEPS
    from stepseal.pipeline.step import Step
    from stepseal.policy.load import select_models

    project = _project()
    models = select_models(project, names)
    if address is not None:
        from stepseal.graph.cluster import cluster_at

        cluster_at(address)  # a wrong call is wrong even with nothing to build

    step = STEPS[STEP_NUMBERS[again]] if again else None
    plan = Plan(project, models, step, [step]) if step else Plan(project, models)
    if names:  # the gate's advice must work, whatever has been remembered
        plan.up_to_date.forget(models)
    plan.decide()
    if plan.through:
        summary = _schedule(plan, jobs, address, quiet)
    else:
        summary = BuildSummary(unread=plan.unread)
        plan.save()
        if not names:
            remember_no_op(plan)
    failures = {name: f"{step_label(step)}: {why}" for name, step, why in reversed(summary.failed)}
    note_outcomes(project, Step.next_command, {m.name: failures.get(m.name) for m in models})
    return summary, len(models)


def _schedule(plan: "Plan", jobs: int | None, address: str | None, quiet: bool) -> BuildSummary:
    from stepseal.cli.progress import BuildDisplay
    from stepseal.cores import every_core
    from stepseal.graph.cluster import opened
    from stepseal.graph.executors import project_executor
    from stepseal.graph.models import build
    from stepseal.process import end_all_on_signals

    end_all_on_signals()
    with opened(address, jobs) as cluster, BuildDisplay(len(plan.through), quiet) as display:
        # Two a slot, so that a worker has its next step at hand while a result is on its way.
        jobs = jobs or (2 * cluster.slots() if cluster else every_core())
        return build(plan, project_executor(plan.project, jobs, cluster), display, jobs)
