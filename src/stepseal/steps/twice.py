"""Step 12: build again in another process, folder, hash seed, time zone and locale."""

import os
import sys
from functools import cache
from pathlib import Path

from stepseal.gltf.bundle import Bundle
from stepseal.process import Worker
from stepseal.steps.job import Job, Outcome


def run(job: Job) -> Outcome:
    again = _other_process().call(
        "stepseal.steps.twice:rebuild",
        Job(job.model, job.policy, {"origin": job.bundles["origin"]}),
    )
    outcome = Outcome({"files": len(job.bundle.files)})
    if again != job.bundle:
        from stepseal.gltf.difference import describe_difference

        difference = describe_difference(job.bundle, again)
        outcome.failures.append(
            f"a second build differs: {difference}; take clocks, paths and unseeded draws out of "
            "the kit, or set `snap: true` on the class if the difference is tiny"
        )
    return outcome


def rebuild(job: Job) -> Bundle:
    """Only what makes bytes: steps 2, 5, 7 and 11."""
    from stepseal.steps import build, carve, file_pass, lod_collision

    bundle = build.make(job).made
    assert bundle
    for step, name in (
        (carve, "carve"),
        (file_pass, "file_pass"),
        (lod_collision, "lod_collision"),
    ):
        policy = job.policy[name]
        if policy.get("geometry") != "keep":
            bundle = step.run(Job(job.model, policy, {"model": bundle})).made or bundle
    return bundle


@cache
def _other_process() -> Worker:
    here = os.environ.get
    plain_locale = (here("LC_ALL") or here("LANG") or "C") in ("C", "POSIX")
    locale = "C.UTF-8" if plain_locale else "C"
    environment = {
        "PYTHONHASHSEED": "1" if here("PYTHONHASHSEED") == "2" else "2",
        "TZ": "AAA+9:30" if here("TZ") == "BBB-12:45" else "BBB-12:45",
        "LC_ALL": locale,
        "LANG": locale,
    }
    return Worker(environment, cwd=Path(sys.prefix))
