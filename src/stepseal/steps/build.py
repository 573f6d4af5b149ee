"""Step 2: run the kit, or convert the source, or take it in with all that it references."""

from stepseal.gltf.bundle import Bundle
from stepseal.gltf.repair import repair
from stepseal.steps import validate
from stepseal.steps.job import Job, Outcome
from stepseal.wording import listing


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
    elif "engine" in job.policy:
        outcome = _converted(job)
    if job.policy.get("repair") and outcome.made and (repaired := repair(outcome.made)).done:
        outcome.made, outcome.numbers["repaired"] = repaired.bundle, repaired.fixed
    return outcome


def _converted(job: Job) -> Outcome:
    from stepseal.convert import convert
    from stepseal.policy.sections.engine import Engine

    source, name = job.bundles["origin"], job.policy["file"]
    converted = convert(source, Engine(**job.policy["engine"]))
    outcome = Outcome(made=Bundle(name, {name: converted.glb}), outside=converted.tool)
    if missing := listing(sorted(set(converted.missing))):
        outcome.numbers["missing"] = len(set(converted.missing))
        outcome.warn("missing_file", f"{source.entry} needs {missing}; put that beside it")
    if hidden := listing(converted.hidden):
        outcome.warn(
            "hidden_object",
            f"{hidden} is hidden in Blender, but the game will draw it; delete it, or unhide it",
        )
    return outcome


def _is_valid(bundle: Bundle) -> bool:
    return not validate.run(Job("", {}, {"model": bundle})).failures
