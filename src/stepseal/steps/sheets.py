"""Step 13: draw the sheet that someone must read."""

from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image

from stepseal.gltf.asset import load
from stepseal.pipeline.game.as_imported import import_in_words
from stepseal.render import layout, png_bytes
from stepseal.render.canvas import GUTTER
from stepseal.render.painter import paint
from stepseal.render.sheet import Sheet, Words, compose
from stepseal.render.views import Shot
from stepseal.steps.changes import band
from stepseal.steps.job import Job, Outcome
from stepseal.steps.sheet_poses import Draft, clip_frames, drawn_surfaces, on_wearer
from stepseal.steps.sheet_words import columns

if TYPE_CHECKING:
    from stepseal.policy.sections.engine import Engine

_THUMBNAIL = (320, 320)


def run(job: Job) -> Outcome:
    views, finish = draft(job, job.policy.get("as_imported", {}).get("scale", 1.0))
    return finish(list(paint(views)), "drawn by stepseal")


def run_batch(jobs: list[Job], engine: "Engine", root: Path) -> list[Outcome]:
    from stepseal.steps.engine_views import draw_in_godot

    return draw_in_godot(jobs, engine, root, draft)


def draft(job: Job, scale: float = 1.0) -> Draft:
    asset, fit = load(job.bundle), job.policy.get("fit")
    surfaces = drawn_surfaces(asset, scale)
    # The origin of a held model is its grip, so the ground means nothing to it.
    stage = layout.stand(surfaces, lifted=fit is not None)
    panels, worn = layout.main_panels(stage, "scene" in job.bundles), []
    poses = list(clip_frames(asset, scale, stage.face_count))
    panels += layout.pose_panels(stage, poses, layout.bottom(panels))
    if fit is not None:
        wearing = on_wearer(asset, load(job.bundles["wearer"]), fit)
        worn = layout.worn_panels(wearing, layout.bottom(panels))
    facts = columns(asset, surfaces, stage, job.policy.get("gaps", {}))
    changes = band(job, layout.WIDTH - 2 * GUTTER)

    def finish(shots: list[Shot], painter: str) -> Outcome:
        imported = import_in_words(job.policy.get("as_imported", {}))
        words = Words(job.model, [*imported, *job.policy.get("warnings", ())], facts, painter)
        shots = [*shots, *paint([panel.view for panel in worn])]
        return _outcome(job, compose(panels + worn, shots, words, changes))

    return Draft([panel.view for panel in panels], finish)


def _outcome(job: Job, sheet: Sheet) -> Outcome:
    thumbnail = Image.fromarray(sheet.fitted).resize(_THUMBNAIL, Image.Resampling.HAMMING)
    outcome = Outcome(
        numbers={"pixels": sheet.digest, "coverage": round(sheet.coverage, 6)},
        pictures={"sheet.png": png_bytes(sheet.image), "thumb.png": png_bytes(thumbnail)},
    )
    outcome.numbers |= {
        key: job.policy[key] for key in ("changes", "as_imported") if key in job.policy
    }
    if sheet.blank:
        outcome.failures.append(
            "the fitted day view is blank from every side; check the materials' alpha, that the "
            "triangles have an area, and that no stray part lies far from the rest"
        )
    return outcome
