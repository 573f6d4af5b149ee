"""A build under `doit`, which learns only task by task which models it is asked for."""

from contextlib import ExitStack, suppress

from stepseal.build.cache.shared import SharedCache
from stepseal.build.cache.trimming import in_use
from stepseal.build.plan import Plan
from stepseal.build.request import Executor
from stepseal.build.session import Session
from stepseal.build.summary import BuildSummary, Listener


class CachedSession(Session):
    def __init__(
        self, plan: Plan, executor: Executor, listener: Listener, cache: SharedCache | None
    ) -> None:
        super().__init__(plan, executor, listener)
        self._cache = cache
        self._met: set[str] = set()
        self._begun = False
        self._held = ExitStack()

    def has_work(self, name: str, number: int) -> bool:
        if name not in self._met:
            self._met.add(name)
            if self._cache and not self._is_settled(name):
                self._cache.restore([name])
        has_work = super().has_work(name, number)
        if has_work and not self._begun:
            self._begun = True
            with suppress(OSError):  # the step itself will say what is wrong with the folder
                self._held.enter_context(in_use(self.project))
        return has_work

    def finish(self, names: list[str]) -> BuildSummary:
        with self._held:
            summary = super().finish(names)
            if self._cache:
                self._cache.after_build(summary)
        return summary
