"""Step 9: the larger of the stored and the drawn count, against the class's budget."""

from stepseal.gltf.asset import load
from stepseal.gltf.count import count_triangles
from stepseal.pipeline.final import over_cap
from stepseal.steps.job import Job, Outcome


def run(job: Job) -> Outcome:
    counts = count_triangles(load(job.bundle).document)
    count, target, cap = max(counts), job.policy["target"], job.policy["cap"]
    outcome = Outcome({"triangles": count, "stored": counts.stored, "drawn": counts.drawn})
    if count > cap:
        outcome.failures.append(over_cap(count, cap))
    elif count > target:
        outcome.warn("triangle_target", f"it has {count} triangles, over the target of {target}")
    return outcome
