"""Step 13: draw the sheet that someone must read."""

from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image

from stepseal.engines.godot import godot4
from stepseal.engines.godot.forecast import forecast
from stepseal.geometry.surface import Surface
from stepseal.gltf import in_godot
from stepseal.gltf.asset import Asset, load
from stepseal.gltf.count import scene_nodes
from stepseal.gltf.faults import reading
from stepseal.render import layout, png_bytes
from stepseal.render.canvas import GUTTER
from stepseal.render.painter import paint
from stepseal.render.sheet import Words, compose
from stepseal.render.views import Shot
from stepseal.steps.changes import band
from stepseal.steps.job import Job, Outcome
from stepseal.steps.sheet_poses import clip_frames, on_wearer
from stepseal.steps.sheet_words import columns

_THUMBNAIL = (320, 320)


class Draft(NamedTuple):
    """A sheet before anything is drawn."""

    job: Job
    surfaces: Sequence[Surface]
    panels: list[layout.Panel]  # of the model alone
    worn: list[layout.Panel]  # of the model on its wearer


def run(job: Job) -> Outcome:
    draft = _draft(job)
    return _finish(draft, list(paint([panel.view for panel in draft.panels])), "drawn by stepseal")


def drawn_nodes(asset: Asset) -> list[int]:
    """Less those that Godot drops for their names, such as -colonly, unless none is left."""
    with reading(asset.bundle.entry, "the scene"):
        kept = set(forecast(asset.document, godot4.ADAPTER.dialect).drawn)
    return [node for node in scene_nodes(asset.document) if node in kept or not kept]


def _draft(job: Job) -> Draft:
    asset, fit = load(job.bundle), job.policy.get("fit")
    nodes = drawn_nodes(asset)
    surfaces = in_godot.surfaces(asset, nodes=nodes)
    # The origin of a held model is its grip, so the ground means nothing to it.
    stage = layout.stand(surfaces, lifted=fit is not None)
    panels, worn = layout.main_panels(stage), []
    poses = list(clip_frames(asset, nodes, stage.face_count))
    panels += layout.pose_panels(stage, poses, layout.bottom(panels))
    if fit is not None:
        wearing = on_wearer(asset, load(job.bundles["wearer"]), fit)
        worn = layout.worn_panels(wearing, layout.bottom(panels))
    return Draft(job, surfaces, panels, worn)


def _finish(draft: Draft, shots: list[Shot], painter: str) -> Outcome:
    job, stage = draft.job, draft.panels[0].view.stage
    facts = columns(load(job.bundle), draft.surfaces, stage, job.policy.get("gaps", {}))
    sheet = compose(
        draft.panels + draft.worn,
        [*shots, *paint([panel.view for panel in draft.worn])],
        Words(job.model, job.policy.get("warnings", ()), facts, painter),
        band(job, layout.WIDTH - 2 * GUTTER),
    )
    thumbnail = Image.fromarray(sheet.fitted).resize(_THUMBNAIL, Image.Resampling.HAMMING)
    outcome = Outcome(
        numbers={"pixels": sheet.digest, "coverage": round(sheet.coverage, 6)},
        pictures={"sheet.png": png_bytes(sheet.image), "thumb.png": png_bytes(thumbnail)},
    )
    if "changes" in job.policy:
        outcome.numbers["changes"] = job.policy["changes"]
    if sheet.blank:
        outcome.failures.append(
            "the fitted day view is blank from every side; check the materials' alpha, that the "
            "triangles have an area, and that no stray part lies far from the rest"
        )
    return outcome
