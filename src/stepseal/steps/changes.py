"""For steps 13 and 14: the old version and the new one, ready to draw."""

from dataclasses import replace

from stepseal.engines.godot.images import extracted_names
from stepseal.engines.godot.settings import is_override
from stepseal.errors import StepsealError
from stepseal.gltf.asset import Asset, load
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.scene import surfaces
from stepseal.pipeline.game.as_imported import ROOT_SCALE
from stepseal.pipeline.game.changes import Change, in_words
from stepseal.render import Stage, prepare
from stepseal.render.changes import Rows, draw_band
from stepseal.render.views import Pixels
from stepseal.steps.job import Job


def band(job: Job, width: int) -> Pixels | None:
    """For the sheet. None if the game holds no other version."""
    changes = job.policy.get("changes")
    if not changes:
        return None
    old, new = stages(job, "old", changes[0])
    title = f"Against {changes[0]['old']} as it is in the game"
    return draw_band(old, new, title, rows_of(changes), width)


def stages(job: Job, role: str, change: Change | None) -> tuple[Stage | None, Stage]:
    """Each at the size that the engine gives it. The old one is None if it can't be drawn."""
    before, after = change["sizes"] if change and change["settings"] else (None, None)
    try:
        old = _stage(job, role, "old paint", before) if role in job.bundles else None
    except StepsealError:
        if change is None or change["replaced"]:
            raise
        old = None  # a broken file in the game must not keep out the one that fixes it
    return old, _stage(job, "model", "paint", after)


def rows_of(changes: list[Change]) -> Rows:
    rows: list[tuple[str, str]] = []
    for change in changes:
        if len(changes) > 1:
            rows.append(("Against", change["old"]))
        if change["known"] and not change["lost"]:
            rows.append(("Kept", "every clip, node, bone, socket, morph target and material"))
        rows += in_words(change)
        if not all(is_override(each) or each.endswith(ROOT_SCALE) for each in change["settings"]):
            rows.append(("Not drawn", "what the settings do, but for size; look at it in Godot"))
    return rows


class _Painted(Asset):
    """As Godot draws it, with these files in place of the images that it extracted."""

    def __init__(self, bundle: Bundle, paint: Bundle) -> None:
        super().__init__(bundle)
        names = extracted_names(self.document, bundle.entry)
        self._paint = {index: paint.files.get(name) for index, name in names.items()}

    def image_bytes(self, index: int) -> bytes:
        return self._paint.get(index) or super().image_bytes(index)


def _stage(job: Job, role: str, paint_role: str, size: list[float] | None) -> Stage:
    bundle, paint = job.bundles[role], job.bundles.get(paint_role)
    drawn = surfaces(_Painted(bundle, paint) if paint else load(bundle))
    stage = prepare(drawn)
    if not (size and max(size) > 0 and stage.size.max() > 0):
        return stage
    scale = max(size) / float(stage.size.max())
    return prepare([replace(each, positions=each.positions * scale) for each in drawn])
