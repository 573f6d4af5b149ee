"""Which models have work for a machine, decided before anything heavy is loaded."""

import contextlib
from collections.abc import Collection, Mapping
from functools import cached_property

from stepseal.build.up_to_date import Settled, Unread
from stepseal.errors import StepsealError
from stepseal.gate.facts import Facts, Snapshot
from stepseal.gate.freshness import is_judged, machine_work, needs_a_reader, why_stale
from stepseal.gate.table import BUILD_ORDER, LAST_SEALED, PICTURED, STEPS
from stepseal.policy.project import Model, Project
from stepseal.records.entry import FAILED
from stepseal.records.pictures import picture_path
from stepseal.storage.files import FileFault, Files
from stepseal.storage.stat_cache import StatCache

LAST_BUILT = 15

Work = tuple[int, str]  # a step, and why it has to run


class Plan:
    """`through` holds each model that has work, with the last step that is wanted of it."""

    def __init__(
        self,
        project: Project,
        models: list[Model],
        last: int = LAST_BUILT,
        forced: Collection[int] = (),
    ) -> None:
        self.project = project
        self.models = models
        self.last = last
        self.forced = forced
        self.stat_cache = StatCache(project.cache_dir)
        self.snapshot = Snapshot(project, Files(project.root, self.stat_cache))
        self.snapshot.versions_now = self._versions_now
        self.through: dict[str, int] = {}
        self.unread: Unread = []

    def decide(self) -> None:
        for model in self.models:
            work, unread = self.examine(self.snapshot, model)
            if self.forced or work:
                self.through[model.name] = self.last
            else:
                self.unread += unread
        for name in list(self.through):
            self._add_what_it_needs(self.project.models[name])
        for model in self.models:
            if model.wearer in self.through:
                self.through[model.name] = self.last

    def examine(self, snapshot: Snapshot, model: Model) -> tuple[Work | None, Unread]:
        """The model's first work for a machine; with none, what waits for a reader."""
        remembered = self.settled.recall(model, snapshot.files)
        if remembered is not None:
            return None, remembered
        seen = snapshot.files.watch()
        facts = Facts(snapshot, model)
        if work := first_work(facts, self.last):
            return work, []
        unread = unread_pictures(facts)
        for _, number, picture in unread:
            try:
                snapshot.files.stat(picture)
            except FileFault:
                if not is_judged(STEPS[number], facts) and number <= self.last:
                    return (number, f"{picture} is missing"), []
        if self.last == LAST_BUILT:
            self.settled.remember(model, seen, unread)
        return None, unread

    def save(self) -> None:
        self.stat_cache.save()
        self.settled.save()

    @cached_property
    def settled(self) -> Settled:
        return Settled(self.project, self.stat_cache, self._engine_version)

    @cached_property
    def _engine_version(self) -> Mapping[str, str]:
        """A tool that is missing here makes nothing stale: the record says which one ran."""
        engine = self.project.engine
        if engine.kind != "builtin":
            from stepseal.engines import engine_version

            with contextlib.suppress(StepsealError):
                if version := engine_version(engine, self.project.root):
                    return {engine.kind: version}
        return {}

    def _versions_now(self, facts: Facts, number: int) -> Mapping[str, str]:
        if number == 15:
            return self._engine_version
        from stepseal.generate import outside_versions

        with contextlib.suppress(StepsealError):
            return outside_versions(facts.recipe) if facts.model.spec else {}
        return {}

    def _add_what_it_needs(self, model: Model) -> None:
        for name in needs_of(self.project, model).values():
            other = self.project.models[name]
            if name not in self.through and first_work(Facts(self.snapshot, other), LAST_SEALED):
                self.through[name] = LAST_SEALED
                self._add_what_it_needs(other)


def needs_of(project: Project, model: Model) -> dict[int, str]:
    """Step -> the other model that must be sealed before it."""
    needs = {4: model.wearer, 14: model.replaces.get("model")}
    return {number: name for number, name in needs.items() if name and name in project.models}


def first_work(facts: Facts, last: int) -> Work | None:
    """The first step that a machine still has to do, and why."""
    for number in BUILD_ORDER[:last]:
        if reason := machine_work(STEPS[number], facts):
            return number, reason
    return None


def unread_pictures(facts: Facts) -> Unread:
    return [
        (facts.model.name, number, picture_path(facts.record, number))
        for number in PICTURED
        if needs_a_reader(STEPS[number], facts)
        and number in facts.record.drawn
        and (not is_judged(STEPS[number], facts) or _is_rejected(number, facts))
    ]


def _is_rejected(number: int, facts: Facts) -> bool:
    return facts.record.steps[number]["status"] == FAILED and bool(why_stale(STEPS[number], facts))
