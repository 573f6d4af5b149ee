"""`stepseal build`, and `twice` and `godot`, which run one of its steps again."""

import click

from stepseal.build.plan import Plan
from stepseal.build.summary import BuildSummary
from stepseal.cli.advice import note_outcomes
from stepseal.cli.output import (
    cluster_option,
    emit_json,
    jobs_option,
    json_option,
    models_argument,
)
from stepseal.cli.progress import BuildDisplay, print_build_summary
from stepseal.errors import UsageError
from stepseal.pipeline.engine import GODOT_IMPORT
from stepseal.pipeline.source import TWICE
from stepseal.pipeline.step import Step
from stepseal.policy.load import load_project, select_models
from stepseal.records.names import step_label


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

    project = load_project()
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
    return _build(names, jobs, cluster, as_json, TWICE)


@click.command()
@models_argument
@jobs_option
@cluster_option
@json_option
def godot(names: tuple[str, ...], jobs: int | None, cluster: str | None, as_json: bool) -> int:
    """Step 15 again: import into the engine."""
    return _build(names, jobs, cluster, as_json, GODOT_IMPORT)


def _build(
    names: tuple[str, ...], jobs: int | None, address: str | None, as_json: bool, again: Step | None
) -> int:
    project = load_project()
    models = select_models(project, names)
    if address is not None:
        from stepseal.graph.cluster import cluster_at

        cluster_at(address)  # a wrong call is wrong even with nothing to build

    plan = Plan(project, models, again, [again]) if again else Plan(project, models)
    plan.decide()
    summary = _schedule(plan, jobs, address, as_json) if plan.through else _nothing_to_run(plan)
    failures = {name: f"{step_label(step)}: {why}" for name, step, why in reversed(summary.failed)}
    note_outcomes(project, Step.next_command, {m.name: failures.get(m.name) for m in models})
    if as_json:
        emit_json(summary.as_json())
    else:
        print_build_summary(summary, len(plan.models), project)
    return 1 if summary.failed else 0


def _nothing_to_run(plan: Plan) -> BuildSummary:
    plan.save()
    return BuildSummary(unread=plan.unread)


def _schedule(plan: Plan, jobs: int | None, address: str | None, quiet: bool) -> BuildSummary:
    from stepseal.graph.cluster import opened
    from stepseal.graph.executors import project_executor
    from stepseal.graph.models import build
    from stepseal.process import end_all_on_signals
    from stepseal.process.parallel import every_core

    end_all_on_signals()
    with opened(address, jobs) as cluster, BuildDisplay(len(plan.through), quiet) as display:
        # Two a slot, so that a worker has its next step at hand while a result is on its way.
        jobs = jobs or (2 * cluster.slots() if cluster else every_core())
        return build(plan, project_executor(plan.project, jobs, cluster), display, jobs)
