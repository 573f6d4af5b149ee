"""One build of many models, for `stepseal build` and doit alike.

A scheduler asks `has_work` and calls `advance` for each model and step, then calls `finish`.
"""

import threading
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from itertools import takewhile

from stepseal.build.cache.shared import shared_cache
from stepseal.build.cache.trimming import in_use
from stepseal.build.compiled_code import must_compile
from stepseal.build.execute import execute_batch
from stepseal.build.executor import Executor, Result, project_store
from stepseal.build.model_run import ModelRun
from stepseal.build.notices import unseen_settings, version_notices
from stepseal.build.plan import Plan, steps_through
from stepseal.build.summary import BuildSummary, Listener
from stepseal.build.up_to_date import Unread
from stepseal.errors import StepsealError
from stepseal.gate.freshness import machine_work
from stepseal.pipeline import BUILT, SEALED
from stepseal.pipeline.compare import COMPARE
from stepseal.pipeline.facts import Facts
from stepseal.pipeline.final import CLASS_FIELDS
from stepseal.pipeline.step import Step
from stepseal.rules import Finding
from stepseal.storage.text import one_line
from stepseal.wording import counted

_MODELS_A_BATCH = 100


class Builder:
    def __init__(self, plan: Plan, executor: Executor, listener: Listener) -> None:
        self.plan = plan
        self.project = plan.project
        self.summary = BuildSummary()
        # False when single steps were asked for. Each is then sealed at once, and gives a verdict.
        self.will_finish = True
        self.has_spare_core = False
        self._executor = executor
        self._listener = listener
        self._cache = shared_cache(plan.project, listener.note)
        self._held = ExitStack()
        self._begun = False
        self._restored: set[str] = set()
        self._sealed: set[str] = set()
        self._has_batches = any(step.is_batched(plan.project) for step in BUILT)
        self._runs: dict[str, ModelRun] = {}
        self._up_to_date: dict[str, bool] = {}
        self._steps_run: Counter[str] = Counter()
        self._lock = threading.Lock()
        self._compiling = threading.Lock()
        self._is_compiled = False

    def prepare(self) -> None:
        """For a plan that has been decided: restore all its models at once, and decide again."""
        if restored := self._restore(self.plan.through):
            self._listener.note(f"restored {counted(restored, 'built file')}")
            self.plan.decide()
        self.summary.unread = list(self.plan.unread)

    def why(self, name: str, step: Step) -> str | None:
        """Why the step would run. It changes nothing."""
        facts = Facts(self.plan.snapshot, self.project.models[name])
        stale = machine_work(step, facts)
        return stale and stale.reason

    def has_work(self, name: str, step: Step) -> bool:
        if name not in self._runs and self._is_up_to_date(name):
            return False
        self._restore([name])
        run = self._run(name)
        return (
            run.has_work(step)
            or (step is SEALED[-1] and run.unsealed)
            or step is self._last_step(name)
        )

    def advance(self, name: str, step: Step) -> bool:
        """False if the step failed, or couldn't be reached."""
        if step.is_batched(self.project):
            return self.advance_batch([name], step)
        run = self._run(name)
        if run.is_due(step):
            self._announce(name, step)
        run.has_spare_core = self.has_spare_core
        run.advance(step, self._ready_after(name, step) if self.will_finish else ())
        return self._after(run, step)

    def advance_batch(self, names: Iterable[str], step: Step) -> bool:
        """One step for many models, in as few starts of its program as can be."""
        runs = [self._run(name) for name in names if self.has_work(name, step)]
        due = [run for run in runs if run.has_work(step)]
        for start in range(0, len(due), _MODELS_A_BATCH):
            self._run_batch(due[start : start + _MODELS_A_BATCH], step)
        return all([self._after(run, step) for run in runs])  # noqa: C419 (each must be ended)

    def finish(self, names: list[str]) -> BuildSummary:
        """Judges the named models again from the files: a pass is never the scheduler's word."""
        self._executor.close()
        wanted, summary = set(names), self.summary
        summary.failed = [failure for failure in summary.failed if failure[0] in wanted]
        summary.unread = [unread for unread in summary.unread if unread[0] not in wanted]
        failed = {name for name, _, _ in summary.failed}
        self._examine([name for name in names if name not in failed])
        self._flag_lookalikes([name for name, step in summary.ran if step == CLASS_FIELDS.number])
        self._describe_new_versions(
            summary.unread, [name for name, _ in summary.ran if name in wanted]
        )
        self.plan.save()
        if self._cache:
            self._cache.after_build(summary)
        self.close()
        return summary

    def _compile(self) -> None:
        """Does nothing unless this is the first build after an install."""
        with self._compiling:
            if not self._is_compiled and must_compile(self.project):
                self._listener.compiling()
                self._executor.prepare()
            self._is_compiled = True

    def close(self) -> None:
        self._executor.close()
        self._held.close()

    def _restore(self, names: Iterable[str]) -> int:
        with self._lock:
            new = [name for name in names if name not in self._restored]
            self._restored.update(new)
            if new and not self._begun:
                self._begun = True
                with suppress(OSError):  # a step will say what is wrong with the folder
                    self._held.enter_context(in_use(self.project))
        return self._cache.restore(new) if self._cache and new else 0

    def _is_up_to_date(self, name: str) -> bool:
        """`doit` lists the tasks of every model, stale or not."""
        plan = self.plan
        if plan.forced or name in plan.through:
            return False
        if name not in self._up_to_date:
            known = plan.up_to_date.recall(self.project.models[name], plan.snapshot.files)
            self._up_to_date[name] = known is not None
        return self._up_to_date[name]

    def _ready_after(self, name: str, step: Step) -> list[Step]:
        """The steps that follow, up to one that waits for another model."""
        model = self.project.models[name]
        later = steps_through(self._last_step(name))[BUILT.index(step) + 1 :]
        return list(takewhile(lambda each: self._is_sealed(each.needs(model)), later))

    def _is_sealed(self, name: str | None) -> bool:
        """Under doit no plan has said which models are stale, so any other may be."""
        is_fresh = self.plan.through and name not in self.plan.through
        return name is None or name in self._sealed or bool(is_fresh)

    def _last_step(self, name: str) -> Step:
        return self.plan.through.get(name, BUILT[-1])

    def _run(self, name: str) -> ModelRun:
        if name not in self._runs:
            facts = Facts(self.plan.snapshot.again(), self.project.models[name])
            self._runs[name] = ModelRun(facts, self._executor, self._report, self.plan.forced)
        return self._runs[name]

    def _announce(self, name: str, step: Step) -> None:
        if step.compiled or self.will_finish:
            self._compile()
        self._listener.step_started(name, step.number)

    def _after(self, run: ModelRun, step: Step) -> bool:
        name = run.facts.model.name
        if step is SEALED[-1] or not self.will_finish:
            run.seal()
            self._sealed.add(name)
        # A batch keeps a model waiting for all the others.
        if step is self._last_step(name) or self._has_batches or not self.will_finish:
            run.save()
        if step is self._last_step(name):
            self._runs.pop(name, None)
            self._listener.model_ended(name, self._steps_run[name], bool(run.failed))
        return not run.failed

    def _run_batch(self, runs: list[ModelRun], step: Step) -> None:
        self._announce(runs[0].facts.model.name, step)
        asked = [(run, *request) for run in runs if (request := run.batch_request(step))]
        requests, project = [request for _, _, request in asked], self.project
        try:
            results = execute_batch(requests, project_store(project), project) if asked else []
        except StepsealError as error:
            results = [Result.failed(str(error))] * len(asked)
        for (run, inputs, _), result in zip(asked, results, strict=True):
            run.take_from_batch(step, inputs, result)

    def _report(self, name: str, number: int, failure: str | None, warnings: list[Finding]) -> None:
        with self._lock:
            self._steps_run[name] += 1
            self.summary.ran.append((name, number))
            self.summary.failed += [(name, number, failure)] if failure else []
            self.summary.warnings += [(name, number, text, rule) for rule, text in warnings]
        self._listener.step_ended(name, number, failure, warnings)

    def _examine(self, names: list[str]) -> None:
        snapshot = self.plan.snapshot.again()
        self.plan.stat_cache.read_clock()
        for name in names:
            work, unread = self.plan.examine(snapshot, self.project.models[name])
            self.summary.unread += unread
            if work:
                reason = f"{work.reason}; run `stepseal build` again"
                self.summary.failed.append((name, work.step.number, reason))
                self._listener.step_ended(name, work.step.number, reason, [])

    def _describe_new_versions(self, unread: Unread, built: list[str]) -> None:
        snapshot = self.plan.snapshot.again()
        waiting = {name for name, _, _ in unread}
        for name in dict.fromkeys(built):
            facts = Facts(snapshot, self.project.models[name])
            for notice in (version_notices if name in waiting else unseen_settings)(facts):
                self._warn(name, Finding("new_version", one_line(notice)))

    def _warn(self, name: str, finding: Finding) -> None:
        self.summary.warnings.append((name, COMPARE.number, finding.message, finding.rule))
        self._listener.step_ended(name, COMPARE.number, None, [finding])

    def _flag_lookalikes(self, names: list[str]) -> None:
        from stepseal.install.lookalikes import lookalike_warnings

        for name, warning in lookalike_warnings(self.project, names).items():
            self._warn(name, Finding("lookalike", warning))
