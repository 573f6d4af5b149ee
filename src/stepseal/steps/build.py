"""Step 2: run the kit, or take in the source with all that it references."""

from stepseal.gltf.bundle import Bundle
from stepseal.steps import validate
from stepseal.steps.job import Job, Outcome


def run(job: Job) -> Outcome:
    made, outside = make(job)
    # Steps 3 to 7 can't measure an invalid model, so it goes straight to step 8 to be explained.
    valid = not validate.run(Job(job.model, {}, {"model": made})).failures
    return Outcome(numbers={"valid": valid}, made=made, outside=outside)


def make(job: Job) -> tuple[Bundle, dict[str, str]]:
    origin, spec = job.bundles["origin"], job.policy.get("spec")
    if spec is None:
        return origin, {}
    from stepseal.generate import build_model

    return build_model(origin, spec, job.policy["file"])
