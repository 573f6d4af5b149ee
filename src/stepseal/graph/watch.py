"""`build --watch`: the same build again after each save, on workers that stay warm."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from stepseal.build.executor import Chain, Done, Executor, Request, Result
from stepseal.build.plan import Plan
from stepseal.build.summary import BuildSummary, Listener
from stepseal.graph.models import build
from stepseal.pipeline import BUILT
from stepseal.policy.load import load_project, select_models
from stepseal.policy.project import Model, Project
from stepseal.storage.paths import is_within
from stepseal.storage.stat_cache import signature


class Round(NamedTuple):
    project: Project
    selected: list[str]
    tried: list[str]  # the models that had work
    overtaken: set[str]  # those that were saved again meanwhile, and are the next round's
    summary: BuildSummary


class Rebuilder:
    def __init__(self, root: Path, names: Sequence[str], executor: Executor, jobs: int) -> None:
        self._root, self._names, self._jobs = root, names, jobs
        self._executor = _KeptOpen(executor)
        self._selected: list[str] = []
        self._failed: set[str] = set()
        self._changed: set[str] = set()  # since the last round that could start

    def plan(self, changed: Collection[str]) -> Plan:
        """Raises if pipeline.yaml is broken."""
        self._changed.update(changed)
        project = load_project(self._root)
        models = select_models(project, self._names) if project.models or self._names else []
        self._selected = [model.name for model in models]
        changed, self._changed = self._changed, set()
        resting = {m.name for m in models if m.name in self._failed and not _needs_another(m)}
        if resting and any(_may_mend_any(path, project) for path in changed):
            resting = set()
        models = [m for m in models if m.name not in resting or _origin(m) in changed]
        plan = Plan(project, models)
        plan.decide()
        return plan

    def run(self, plan: Plan, listener: Listener) -> Round:
        models = plan.project.models
        before = {name: self._state(models[name]) for name in plan.through}
        summary = build(plan, self._executor, listener, self._jobs)
        self._failed -= {model.name for model in plan.models}
        overtaken = {name for name in before if before[name] != self._state(models[name])}
        summary.failed = [failure for failure in summary.failed if failure[0] not in overtaken]
        self._failed |= {name for name, _, _ in summary.failed}
        return Round(plan.project, self._selected, list(plan.through), overtaken, summary)

    def _state(self, model: Model) -> str:
        with suppress(OSError):
            return signature((self._root / _origin(model)).stat())
        return ""


def _origin(model: Model) -> str:
    return str(model.source or model.spec)


def _needs_another(model: Model) -> bool:
    return any(step.needs(model) for step in BUILT)


def _may_mend_any(path: str, project: Project) -> bool:
    """A failed model is always stale. It must not hold up the saves of every other model."""
    file = project.root / path
    if file.is_dir() or (is_within(path, project.work_dir) and file.exists()):
        return False
    return not any(_origin(model) == path for model in project.models.values())


class _KeptOpen:
    def __init__(self, executor: Executor) -> None:
        self._executor = executor

    def run(self, request: Request) -> Result:
        return self._executor.run(request)

    def run_chain(self, chain: Chain) -> Done:
        return self._executor.run_chain(chain)

    def prepare(self) -> None:
        self._executor.prepare()

    def close(self) -> None:
        pass
