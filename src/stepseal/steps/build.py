"""Step 2: run the kit, or take in the source with all that it references."""

from stepseal.gltf.bundle import Bundle
from stepseal.gltf.repair import repair
from stepseal.steps import validate
from stepseal.steps.job import Job, Outcome


def run(job: Job) -> Outcome:
    outcome = make(job)
    assert outcome.made
    # Steps 3 to 7 can't measure an invalid model, so it goes straight to step 8 to be explained.
    outcome.numbers["valid"] = _is_valid(outcome.made)
    if not outcome.numbers["valid"]:
        outcome.numbers["repairable"] = _is_valid(repair(outcome.made).bundle)
    return outcome


def make(job: Job) -> Outcome:
    outcome, spec = Outcome(made=job.bundles["origin"]), job.policy.get("spec")
    if spec is not None:
        from stepseal.generate import build_model

        outcome.made, outcome.outside = build_model(job.bundles["origin"], spec, job.policy["file"])
    if job.policy.get("repair") and outcome.made and (repaired := repair(outcome.made)).done:
        outcome.made, outcome.numbers["repaired"] = repaired.bundle, repaired.fixed
    return outcome


def _is_valid(bundle: Bundle) -> bool:
    return not validate.run(Job("", {}, {"model": bundle})).failures
