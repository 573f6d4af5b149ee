"""One build of many models. A scheduler calls `advance` for each model and step, then `finish`."""

import threading
from collections import Counter
from collections.abc import Callable

from stepseal.build.compiled_code import must_compile
from stepseal.build.execute import import_together
from stepseal.build.local import project_store
from stepseal.build.model_run import ModelRun, lacks_picture
from stepseal.build.plan import LAST_BUILT, Plan
from stepseal.build.request import Executor, Result
from stepseal.build.summary import BuildSummary, Listener
from stepseal.errors import StepsealError
from stepseal.gate.table import LAST_SEALED

_IMPORTS_A_BATCH = 100
_COMPILED_STEPS = (3, 13)


class Session:
    def __init__(self, plan: Plan, executor: Executor, listener: Listener) -> None:
        self.plan = plan
        self.project = plan.project
        self.summary = BuildSummary(unread=list(plan.unread))
        # Whether `finish` is sure to follow, so that work may be put off until then.
        self.will_finish: Callable[[], bool] = lambda: True
        self._executor = executor
        self._listener = listener
        self._runs: dict[str, ModelRun] = {}
        self._settled: dict[str, bool] = {}
        self._steps_run: Counter[str] = Counter()
        self._imports: list[ModelRun] = []
        self._tally = threading.Lock()
        self._unasked = threading.Lock()  # taken by the first compiled step, and never given back

    def has_work(self, name: str, number: int) -> bool:
        if name not in self._runs and self._is_settled(name):
            return False
        run = self._run(name)
        return (
            run.is_due(number)
            or (number == LAST_SEALED and run.unsealed)
            or number == self._last_step(name)
            or (not run.is_blocked(number) and lacks_picture(run.facts, number))
        )

    def advance(self, name: str, number: int) -> bool:
        """False if the step failed, or couldn't be reached."""
        run = self._run(name)
        if run.is_due(number):
            if number in _COMPILED_STEPS and self._unasked.acquire(blocking=False):
                self._tell_of_compiling()
            self._listener.step_started(name, number)
        if number == 15 and self.project.engine.kind != "builtin" and run.is_due(15):
            if self.will_finish():
                self._imports.append(run)
                return True
            self._import([run])
        else:
            run.advance(number)
        if number == LAST_SEALED or not self.will_finish():
            run.seal()
        if number == self._last_step(name):
            self._end(run)
        return not run.failed

    def finish(self, names: list[str]) -> BuildSummary:
        """Judges the named models again from the files: a pass is never the scheduler's word."""
        self._executor.close()
        for start in range(0, len(self._imports), _IMPORTS_A_BATCH):
            batch = self._imports[start : start + _IMPORTS_A_BATCH]
            self._import(batch)
            for run in batch:
                self._end(run)
        wanted, snapshot = set(names), self.plan.snapshot.again()
        summary = self.summary
        summary.failed = [failure for failure in summary.failed if failure[0] in wanted]
        summary.unread = [unread for unread in summary.unread if unread[0] not in wanted]
        failed = {name for name, _, _ in summary.failed}
        self.plan.stat_cache.read_clock()
        for name in names:
            if name in failed:
                continue
            work, unread = self.plan.examine(snapshot, self.project.models[name])
            summary.unread += unread
            if work:
                reason = f"{work[1]}; run `stepseal build` again"
                summary.failed.append((name, work[0], reason))
                self._listener.step_ended(name, work[0], reason, [])
        self._flag_lookalikes([name for name, number in summary.ran if number == 10])
        self.plan.save()
        return summary

    def _tell_of_compiling(self) -> None:
        if must_compile(self.project):
            self._listener.compiling()

    def _is_settled(self, name: str) -> bool:
        """`doit` lists the tasks of every model, stale or not."""
        plan = self.plan
        if name not in self._settled and name not in plan.through:
            model = self.project.models[name]
            self._settled[name] = plan.settled.recall(model, plan.snapshot.files) is not None
        return self._settled.get(name, False)

    def _last_step(self, name: str) -> int:
        return self.plan.through.get(name, LAST_BUILT)

    def _run(self, name: str) -> ModelRun:
        if name not in self._runs:
            model, plan = self.project.models[name], self.plan
            self._runs[name] = ModelRun(
                plan.snapshot.again(), model, self._executor, self._report, plan.forced
            )
        return self._runs[name]

    def _end(self, run: ModelRun) -> None:
        name = run.facts.model.name
        del self._runs[name]
        self._listener.model_ended(name, self._steps_run[name], bool(run.failed))

    def _report(self, name: str, number: int, failure: str | None, warnings: list[str]) -> None:
        with self._tally:
            self._steps_run[name] += 1
            self.summary.ran.append((name, number))
            self.summary.failed += [(name, number, failure)] if failure else []
            self.summary.warnings += [(name, number, warning) for warning in warnings]
        self._listener.step_ended(name, number, failure, warnings)

    def _import(self, runs: list[ModelRun]) -> None:
        project = self.project
        asked = [(run, request) for run in runs if (request := run.import_request())]
        requests = [request for _, request in asked]
        try:
            results = import_together(
                requests, project_store(project), project.engine, project.root
            )
        except StepsealError as error:
            results = [Result.failed(str(error))] * len(asked)
        for (run, _), result in zip(asked, results, strict=True):
            run.take_import(result)

    def _flag_lookalikes(self, names: list[str]) -> None:
        from stepseal.install.lookalikes import lookalike_warnings

        for name, warning in lookalike_warnings(self.project, names).items():
            self.summary.warnings.append((name, 14, warning))
            self._listener.step_ended(name, 14, None, [warning])
