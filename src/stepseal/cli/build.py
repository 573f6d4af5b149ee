"""`stepseal build`, and `twice` and `godot`, which run one of its steps again."""

import click

from stepseal.cli.output import emit_json, jobs_option, json_option, models_argument
from stepseal.cli.progress import BuildDisplay, print_build_summary
from stepseal.project.load import load_project, select_models
from stepseal.steps.plan import LAST_BUILT, Plan
from stepseal.steps.summary import BuildSummary


@click.command()
@models_argument
@jobs_option
@json_option
def command(names: tuple[str, ...], jobs: int | None, as_json: bool) -> int:
    """Run every stale step that a machine can do."""
    return _build(names, jobs, as_json, None)


@click.command()
@models_argument
@jobs_option
@json_option
def twice(names: tuple[str, ...], jobs: int | None, as_json: bool) -> int:
    """Step 12 again: build afresh and compare the bytes."""
    return _build(names, jobs, as_json, 12)


@click.command()
@models_argument
@jobs_option
@json_option
def godot(names: tuple[str, ...], jobs: int | None, as_json: bool) -> int:
    """Step 15 again: import into the engine."""
    return _build(names, jobs, as_json, 15)


def _build(names: tuple[str, ...], jobs: int | None, as_json: bool, again: int | None) -> int:
    project = load_project()
    plan = Plan(
        project, select_models(project, names), again or LAST_BUILT, [again] if again else []
    )
    plan.decide()
    if plan.through:
        summary = _run(plan, jobs, as_json)
    else:
        summary = BuildSummary(unread=plan.unread)
        plan.stat_cache.save()
    if as_json:
        emit_json(summary.as_json())
    else:
        print_build_summary(summary, len(plan.models))
    return 1 if summary.failed else 0


def _run(plan: Plan, jobs: int | None, quiet: bool) -> BuildSummary:
    from stepseal.graph.models import build
    from stepseal.graph.runner import every_core
    from stepseal.process import end_all_on_signals
    from stepseal.steps.local import LocalExecutor

    end_all_on_signals()
    jobs = jobs or every_core()
    with BuildDisplay(len(plan.through), quiet) as display:
        return build(plan, LocalExecutor(plan.project, jobs), display, jobs)
