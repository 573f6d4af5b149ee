"""Step 1: the model says what it is for, what it replaces and where it comes from."""

from stepseal.steps.job import Job, Outcome


def run(job: Job) -> Outcome:
    spec = job.policy.get("spec")
    if spec is None:
        missing = [key for key in ("author", "licence") if not job.policy[key]]
        cure = f"an imported model needs its {' and '.join(missing)}; add that in pipeline.yaml"
        return Outcome(failures=[cure] if missing else [])
    from stepseal.generate import check_spec

    faults = check_spec(job.bundles["origin"], spec)
    return Outcome(
        numbers={"generator": spec["generator"]},
        failures=[f"{job.policy['spec_path']}: {fault}" for fault in faults],
    )
