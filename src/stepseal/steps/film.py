"""Step 17: a turntable film, for a model that has no film of its own."""

from pathlib import Path

from stepseal.gltf.asset import load
from stepseal.policy.sections.engine import Engine
from stepseal.render.layout import stand
from stepseal.render.painter import paint
from stepseal.render.turntable import gif_bytes, turntable
from stepseal.render.views import Shot
from stepseal.steps.engine_views import draw_in_godot
from stepseal.steps.job import Job, Outcome
from stepseal.steps.sheet_poses import Draft, drawn_surfaces


def run(job: Job) -> Outcome:
    return _finish(list(paint(_draft(job).views)), "")


def run_batch(jobs: list[Job], engine: Engine, root: Path) -> list[Outcome]:
    return draw_in_godot(jobs, engine, root, _draft)


def _draft(job: Job, scale: float = 1.0) -> Draft:
    return Draft(turntable(stand(drawn_surfaces(load(job.bundle), scale))), _finish)


def _finish(shots: list[Shot], painter: str) -> Outcome:
    if not shots[0].coverage:  # the film starts from the side that shows the most
        return Outcome(failures=["the turntable doesn't show the model; see its sheet"])
    return Outcome(numbers={"frames": len(shots)}, pictures={"turntable.gif": gif_bytes(shots)})
