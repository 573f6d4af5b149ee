"""Step 1: the model says what it is for, what it replaces and where it comes from."""

from stepseal.steps.job import Job, Outcome


def run(job: Job) -> Outcome:
    spec = job.policy.get("spec")
    if spec is None:
        missing = [key for key in ("author", "licence") if not job.policy[key]]
        fix = f"an imported model needs its {' and '.join(missing)}; add that in pipeline.yaml"
        return Outcome(failures=[fix] if missing else [])
    from stepseal.generate import describe_kit
    from stepseal.generate.values import placed_faults
    from stepseal.sources.specs import place_in_spec

    faults = placed_faults(describe_kit(job.bundles["origin"]), spec)
    text, path = job.policy.get("spec_text", ""), job.policy["spec_path"]
    return Outcome(
        numbers={"generator": spec["generator"]},
        failures=[f"{place_in_spec(text, path, place)}: {fault}" for place, fault in faults],
    )
