"""Step 17: a turntable film, for a model that has no film of its own."""

from stepseal.gltf.asset import load
from stepseal.gltf.scene import surfaces
from stepseal.render import prepare
from stepseal.render.turntable import gif_bytes, turntable
from stepseal.steps.job import Job, Outcome


def run(job: Job) -> Outcome:
    shots = turntable(prepare(surfaces(load(job.bundle))))
    if not any(shot.coverage for shot in shots):
        return Outcome(failures=["no frame of the turntable shows the model; see its sheet"])
    return Outcome(numbers={"frames": len(shots)}, pictures={"turntable.gif": gif_bytes(shots)})
