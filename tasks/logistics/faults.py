"""The negative controls. Each is a faulty post, and the campaigns don't know that it is one."""

from kernels.logistics import kernel
from kernels.logistics.post import Completion, Post
from kernels.logistics.rules import Cell, Settings


class ServesTheNewestFirst(Post):
    def submit_job(self, job_id: int, source: Cell, destination: Cell) -> None:
        super().submit_job(job_id, source, destination)
        world = self.world
        site, newest = world.sites[world.site_at[source]], world.job_count - 1
        swapped = [site[kernel.FIRST], newest]
        for column in (kernel.ID, kernel.DESTINATION):
            world.jobs[swapped, column] = world.jobs[swapped[::-1], column]


class MiscountsARoute(Post):
    def advance(self, ticks: int = 1) -> list[Completion]:
        return [event._replace(steps=event.steps + 2) for event in super().advance(ticks)]


class AnnouncesTwice(Post):
    def advance(self, ticks: int = 1) -> list[Completion]:
        return super().advance(ticks) * 2


class IgnoresPause(Post):
    def advance(self, ticks: int = 1) -> list[Completion]:
        self.paused = False
        return super().advance(ticks)


class ReseedsOnReset(Post):
    def reset(self, *, keep_jobs: bool = True) -> None:
        settings = self.world.settings
        self.world.settings = settings._replace(seed=settings.seed ^ 0x5555)
        super().reset(keep_jobs=keep_jobs)


class ResetsBeforeChecking(Post):
    def configure(self, map_text: str, settings: Settings) -> None:
        if self.tick:
            self.reset()
        super().configure(map_text, settings)


class KeepsItsMap(Post):
    def close(self) -> None:
        self.kept = self.world.fields
        super().close()


FAULTS: dict[str, type[Post]] = {
    "wrong_tie_break": ServesTheNewestFirst,
    "long_route": MiscountsARoute,
    "double_event": AnnouncesTwice,
    "ignored_pause": IgnoresPause,
    "reseeded_reset": ReseedsOnReset,
    "write_before_check": ResetsBeforeChecking,
    "leaked_map": KeepsItsMap,
}
