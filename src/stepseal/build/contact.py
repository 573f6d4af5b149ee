"""Each model against its installed files, for contact sheets. It is a cache, and in no record."""

import contextlib
import json
import math
from typing import NamedTuple

from stepseal.build.executor import LocalExecutor, project_store
from stepseal.build.gather import Gatherer
from stepseal.errors import StepsealError
from stepseal.gate.history import describe_rejection, unanswered_rejections
from stepseal.pipeline.facts import Facts
from stepseal.pipeline.game.versions import version_in_game
from stepseal.pipeline.step import Ref
from stepseal.records.entry import warnings_of
from stepseal.records.pictures import named_picture, pictures_folder
from stepseal.storage.atomic import write_bytes
from stepseal.storage.objects import ObjectStore
from stepseal.wording import counted

_KIND = "change"


class Change(NamedTuple):
    model: str
    picture: str  # a strip of three panels, from the project's root
    installed: bool  # whether the game has a version of it
    pixels: int | None  # how many changed at all; None if there was no "before" to draw
    share: float | None  # of the model's pixels, those that changed plainly

    @property
    def rank(self) -> tuple[float, int]:
        """The higher, the sooner it is shown. What can't be compared is wholly new."""
        return (2, 0) if self.pixels is None else (self.share or 0, self.pixels)

    @property
    def words(self) -> str:
        if self.pixels is None:
            return "its installed files can't be drawn" if self.installed else "not in the game yet"
        if not self.pixels:
            return "no pixel changed"
        if not self.share:
            return f"{counted(self.pixels, 'pixel')} changed, faintly"
        if self.share < 0.01:
            return f"{counted(self.pixels, 'pixel')} changed"
        return f"{math.floor(self.share * 100)}% of its pixels changed"

    def as_json(self) -> dict[str, object]:
        return self._asdict() | {"words": self.words, "rank": self.rank}


def visible_change(facts: Facts, executor: LocalExecutor) -> Change:
    """The model must be sealed."""
    root, record, old = facts.project.root, facts.record, version_in_game(facts)
    stem = named_picture(record.model, record.subject, f"{old.digest[:12] if old else ''}{_KIND}")
    picture, numbers = f"{stem}.png", root / f"{stem}.json"
    with contextlib.suppress(OSError, ValueError, TypeError):
        change = Change(record.model, picture, bool(old), *json.loads(numbers.read_bytes()))
        if (root / picture).is_file() and (change.pixels is not None or not old):
            return change
    gatherer = Gatherer(facts)
    refs = gatherer.old_version(old) if old else None, gatherer.final_files(facts)
    data, *measured = executor.call(f"{__name__}:draw", *refs, project_store(facts.project))
    for older in (root / pictures_folder(record.model)).glob(f"*{_KIND}.*"):
        with contextlib.suppress(OSError):
            older.unlink()
    write_bytes(root / picture, data, durable=False)
    write_bytes(numbers, json.dumps(measured).encode(), durable=False)
    return Change(record.model, picture, bool(old), *measured)


def cautions(facts: Facts) -> list[str]:
    """What a reader must know that a small picture can't show."""
    warnings = (str(each) for entry in facts.record.steps.values() for each in warnings_of(entry))
    return [*map(describe_rejection, unanswered_rejections(facts)), *warnings]


def draw(old: Ref | None, new: Ref, store: ObjectStore) -> tuple[bytes, int | None, float | None]:
    """Runs in a worker."""
    from stepseal.build.execute import bundle_of
    from stepseal.gltf.asset import load
    from stepseal.gltf.scene import surfaces
    from stepseal.render import Stage, png_bytes, prepare
    from stepseal.render.difference import draw_difference, draw_sides

    def staged(ref: Ref) -> Stage:
        return prepare(surfaces(load(bundle_of(ref, store))))

    after, before = staged(new), None
    with contextlib.suppress(StepsealError):  # a legacy model need not be valid
        before = staged(old) if old else None
    if before is None:
        return png_bytes(draw_sides(after)), None, None
    strip, pixels, share = draw_difference(before, after)
    return png_bytes(strip), pixels, share
