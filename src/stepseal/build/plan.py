"""Which models have work for a machine, decided before anything heavy is loaded."""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from stepseal.build.up_to_date import Unread, UpToDate
from stepseal.gate.freshness import is_reviewed, machine_work
from stepseal.gate.history import why_rejected
from stepseal.pipeline import BUILT, SEALED
from stepseal.pipeline.facts import Facts, Snapshot, Tools
from stepseal.pipeline.step import Step
from stepseal.policy.project import Model, Project
from stepseal.storage.files import FileFault, Files
from stepseal.storage.stat_cache import StatCache


class Work(NamedTuple):
    step: Step
    reason: str


class Plan:
    """`through` holds each model that has work, with the last step that is wanted of it."""

    def __init__(
        self,
        project: Project,
        models: list[Model],
        last: Step = BUILT[-1],
        forced: Collection[Step] = (),  # those that run even if they are fresh
    ) -> None:
        self.project = project
        self.models = models
        self.last = last
        self.forced = forced
        self.stat_cache = StatCache(project.cache_dir)
        self.tools = Tools(project)
        self.snapshot = Snapshot(project, Files(project.root, self.stat_cache), self.tools)
        self.through: dict[str, Step] = {}
        self.unread: Unread = []

    def decide(self) -> None:
        self.snapshot, self.through, self.unread = self.snapshot.again(), {}, []
        for model in self.models:
            work, unread = (None, []) if self.forced else self.examine(self.snapshot, model)
            if self.forced or work:
                self.through[model.name] = self.last
            else:
                self.unread += unread
        for name in list(self.through):
            self._add_what_it_needs(self.project.models[name])
        for model in self.models if self.through else ():
            if any(step.needs(model) in self.through for step in BUILT):
                self.through[model.name] = self.last

    def examine(self, snapshot: Snapshot, model: Model) -> tuple[Work | None, Unread]:
        """The model's first work for a machine; with none, what waits for a reader."""
        remembered = self.up_to_date.recall(model, snapshot.files)
        if remembered is not None:
            return None, remembered
        if any(step.needs(model) for step in BUILT):
            snapshot = snapshot.again()  # so that the other model's files are seen too
        seen = snapshot.files.watch()
        facts, unread = Facts(snapshot, model), []
        if work := first_work(facts, self.last):
            return work, []
        for step in filter(lambda step: _waits_for_reader(step, facts), BUILT):
            picture = step.picture_path(facts.record)
            unread.append((model.name, step.number, picture))
            try:
                snapshot.files.stat(picture)
            except FileFault:
                if not is_reviewed(step, facts) and step in steps_through(self.last):
                    return Work(step, f"{picture} is missing"), []
        if self.last is BUILT[-1]:
            self.up_to_date.remember(facts, seen, unread)
        return None, unread

    def save(self) -> None:
        self.stat_cache.save()
        self.up_to_date.save()

    @cached_property
    def up_to_date(self) -> UpToDate:
        return UpToDate(self.project, self.stat_cache, self.tools)

    def _add_what_it_needs(self, model: Model) -> None:
        for name in filter(None, (step.needs(model) for step in BUILT)):
            other = self.project.models.get(name)
            is_new = other and name not in self.through
            if other and is_new and first_work(Facts(self.snapshot, other), SEALED[-1]):
                self.through[name] = SEALED[-1]
                self._add_what_it_needs(other)


def steps_through(last: Step) -> tuple[Step, ...]:
    return BUILT[: BUILT.index(last) + 1]


def first_work(facts: Facts, last: Step = BUILT[-1]) -> Work | None:
    """The first step that a machine still has to do, and why."""
    for step in steps_through(last):
        if stale := machine_work(step, facts):
            return Work(step, stale.reason)
    return None


def _waits_for_reader(step: Step, facts: Facts) -> bool:
    if not (step.needs_reader(facts) and step.number in facts.record.drawn):
        return False
    return not is_reviewed(step, facts) or why_rejected(step, facts) is not None
