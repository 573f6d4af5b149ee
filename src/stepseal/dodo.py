"""What a project's dodo.py imports: `from stepseal.dodo import DOIT_CONFIG, task_stepseal`."""

import atexit
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from stepseal.build.builder import Builder
from stepseal.build.plan import Plan
from stepseal.cli.build_summary import print_build_summary
from stepseal.cli.gate import print_verdicts
from stepseal.cli.install import print_install_summary
from stepseal.cli.output import note
from stepseal.cli.progress import BuildDisplay
from stepseal.errors import StepsealError
from stepseal.gate.verdict import judge_all
from stepseal.graph.cluster import asked_of_doit, cluster_at
from stepseal.graph.dodo import all_tasks, config
from stepseal.graph.executors import project_executor
from stepseal.install.installer import install
from stepseal.policy.load import load_project, select_models
from stepseal.policy.project import Project
from stepseal.process import end_all_on_signals
from stepseal.storage.text import one_line, print_any_text

__all__ = ["DOIT_CONFIG", "task_stepseal"]

DOIT_CONFIG = config()


def task_stepseal() -> Iterator[dict[str, Any]]:
    """Every task of the project, from pipeline.yaml and tasks/."""
    print_any_text()
    end_all_on_signals()
    sys.excepthook = partial(_quiet_on_ctrl_c, sys.excepthook)
    try:
        yield from _tasks(load_project())
    except StepsealError as error:
        note(f"stepseal: {one_line(str(error))}")
        sys.exit(error.exit_code)


def _quiet_on_ctrl_c(hook: Callable[..., None], kind: type[BaseException], *details: Any) -> None:
    if issubclass(kind, KeyboardInterrupt):
        note("stepseal: interrupted")
    else:
        hook(kind, *details)


def _tasks(project: Project) -> Iterator[dict[str, Any]]:
    display = BuildDisplay(len(project.models))
    executor = project_executor(project, DOIT_CONFIG["num_process"], cluster_at(asked_of_doit()))
    plan = Plan(project, list(project.models.values()))
    builder = Builder(plan, executor, display)

    def build_all() -> bool:
        with display:
            summary = builder.finish([model.name for model in select_models(project, ())])
        print_build_summary(summary, len(plan.models), lambda: project)
        return not summary.failed

    def gate_all() -> bool:
        verdicts = judge_all(project, select_models(project, ()))
        print_verdicts(verdicts, "passed")
        return all(verdict.passed for verdict in verdicts)

    def install_all() -> bool:
        summary = install(project, select_models(project, ()))
        print_install_summary(summary)
        return all(verdict.passed for verdict in summary.verdicts)

    atexit.register(display.__exit__)
    return all_tasks(builder, build_all, gate_all, install_all)
