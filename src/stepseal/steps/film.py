"""Step 17: a turntable film, for a model that has no film of its own."""

from stepseal.gltf import in_godot
from stepseal.gltf.asset import load
from stepseal.render.layout import stand
from stepseal.render.painter import paint
from stepseal.render.turntable import gif_bytes, turntable
from stepseal.steps.job import Job, Outcome
from stepseal.steps.sheets import drawn_nodes


def run(job: Job) -> Outcome:
    asset = load(job.bundle)
    shots = list(paint(turntable(stand(in_godot.surfaces(asset, nodes=drawn_nodes(asset))))))
    if not any(shot.coverage for shot in shots):
        return Outcome(failures=["no frame of the turntable shows the model; see its sheet"])
    return Outcome(numbers={"frames": len(shots)}, pictures={"turntable.gif": gif_bytes(shots)})
