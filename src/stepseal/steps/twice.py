"""Step 12: build again in another process, folder, hash seed, time zone and locale."""

import os
import sys
import threading
from concurrent.futures import Future
from functools import cache
from pathlib import Path

from stepseal.gltf.bundle import Bundle
from stepseal.process import Worker
from stepseal.steps.job import Job, Outcome

_begun: list[tuple[Job, Future[Bundle]]] = []  # at most one, which the next `run` takes


def begin(job: Job) -> None:
    """Starts the second build, to go on beside the first."""
    future: Future[Bundle] = Future()

    def wait() -> None:
        try:
            future.set_result(_build_elsewhere(job))
        except BaseException as error:
            future.set_exception(error)

    _begun[:] = [(_from_origin(job), future)]
    threading.Thread(target=wait, daemon=True).start()


def run(job: Job) -> Outcome:
    begun, future = _begun.pop() if _begun else (None, None)
    again = future.result() if future and begun == _from_origin(job) else _build_elsewhere(job)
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


def _from_origin(job: Job) -> Job:
    return Job(job.model, job.policy, {"origin": job.bundles["origin"]})


def _build_elsewhere(job: Job) -> Bundle:
    return other_process().call(f"{__name__}:rebuild", _from_origin(job))


@cache
def other_process() -> Worker:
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
