"""What `build --watch` and `workbench --watch` print: the first build, then only what changed."""

import time
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import closing, suppress

from stepseal.build.compiled_code import must_compile
from stepseal.build.executor import LocalExecutor
from stepseal.build.saves import saves
from stepseal.cli.advice import note_outcomes
from stepseal.cli.build_summary import print_build_summary
from stepseal.cli.output import note, say
from stepseal.cli.progress import BuildDisplay
from stepseal.cores import every_core
from stepseal.errors import StepsealError, describe_os_error
from stepseal.graph.cluster import opened
from stepseal.graph.executors import project_executor
from stepseal.graph.watch import Rebuilder, Round
from stepseal.pipeline.step import Step
from stepseal.policy.project import Project
from stepseal.process import end_all_on_signals
from stepseal.records.names import step_label
from stepseal.rules import Finding
from stepseal.storage.paths import PIPELINE_FILE
from stepseal.storage.text import one_line
from stepseal.wording import counted


def watch(
    project: Project,
    names: Sequence[str],
    jobs: int | None = None,
    address: str | None = None,
) -> None:
    """Goes on until a signal, which is the usual way to stop, and no failure."""
    end_all_on_signals()
    with suppress(KeyboardInterrupt, SystemExit), opened(address, jobs) as cluster:
        jobs = jobs or (2 * cluster.slots() if cluster else every_core())
        with closing(project_executor(project, jobs, cluster)) as executor:
            rebuilder, news = Rebuilder(project.root, names, executor, jobs), News()
            for turn, changed in enumerate(saves(project.root)):
                rebuild(rebuilder, changed, news, is_first=turn == 0)
                if turn == 0:
                    if isinstance(executor, LocalExecutor):
                        _warm(executor, project)
                    note("watching for changes; press Ctrl-C to stop")


def _warm(executor: LocalExecutor, project: Project) -> None:
    if must_compile(project):
        BuildDisplay(0).compiling()
        executor.prepare()
    executor.warm()


def rebuild(rebuilder: Rebuilder, changed: Collection[str], news: "News", is_first: bool) -> None:
    began = time.monotonic()
    try:
        plan = rebuilder.plan(changed)
        news.fault(None)
        with BuildDisplay(len(plan.through), quiet=not is_first) as display:
            done = rebuilder.run(plan, display)
    except (StepsealError, OSError) as error:
        news.fault(describe_os_error(error) if isinstance(error, OSError) else str(error))
        return
    failures = {name: f"{step_label(n)}: {why}" for name, n, why in reversed(done.summary.failed)}
    note_outcomes(done.project, Step.next_command, {n: failures.get(n) for n in done.tried})
    lines = news.lines(done, changed, time.monotonic() - began)
    if is_first:
        print_build_summary(done.summary, len(plan.models), lambda: done.project)
    else:
        for text, style in lines:
            say(one_line(text), style)


class News:
    """Remembers what has been said of each model."""

    def __init__(self) -> None:
        self._fault: str | None = None
        self._models: list[str] = []
        self._warnings: dict[tuple[str, int], list[str]] = {}
        self._failures: dict[str, list[str]] = {}
        self._unread: set[tuple[str, int, str]] = set()

    def fault(self, fault: str | None) -> None:
        """One that stops the whole build, such as a broken pipeline.yaml."""
        if fault and fault != self._fault:
            say(one_line(f"FAILED {fault}"), "red")
        elif self._fault and not fault:
            say(f"the build goes on with {PIPELINE_FILE} as it is now", "green")
        self._fault = fault

    def lines(
        self, done: Round, changed: Collection[str], seconds: float
    ) -> list[tuple[str, str | None]]:
        """Each with its style."""
        summary, gone = done.summary, set(self._models).difference(done.selected)
        lines: list[tuple[str, str | None]] = [(f"{name} is gone", None) for name in sorted(gone)]
        self._models = done.selected
        warnings: dict[tuple[str, int], list[str]] = {ran: [] for ran in summary.ran}
        for name, step, text, rule in summary.warnings:
            line = f"warning {name}: {step_label(step)}: {Finding(rule, text)}"
            warnings.setdefault((name, step), []).append(line)
            lines += [(line, "yellow")] * (line not in self._warnings.get((name, step), ()))
        self._warnings |= warnings
        failures: dict[str, list[str]] = {name: [] for name in done.tried}
        for name, step, why in summary.failed:
            failures.setdefault(name, []).append(f"FAILED {name}: {step_label(step)}: {why}")
        steps = Counter(name for name, _ in summary.ran)
        for name, failed in failures.items():
            model = done.project.models[name]
            if failed != self._failures.get(name) or (model.source or model.spec) in changed:
                lines += [(line, "red") for line in failed]
            if steps[name] and not failed and name not in done.overtaken:
                lines += [
                    (f"built {name} ({counted(steps[name], 'step')}, {seconds:.1f} s)", "green")
                ]
        self._failures |= failures
        for name, step, picture in sorted(set(summary.unread) - self._unread):
            lines.append((f"to read {name}: {step_label(step)}: {picture}", None))
        self._unread = set(summary.unread)
        return lines
