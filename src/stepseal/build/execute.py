"""A worker's side of a request: bytes out of the store, the step, and bytes back in."""

from functools import lru_cache
from importlib import import_module
from types import ModuleType

from stepseal.build.chain import follow
from stepseal.build.executor import Chain, Done, Request, Result
from stepseal.errors import StepsealError
from stepseal.gltf.bundle import Bundle
from stepseal.pipeline import MAKERS, STEPS
from stepseal.pipeline.step import Ref
from stepseal.policy.project import Project
from stepseal.rules.levels import at_level
from stepseal.steps.job import Job, Outcome
from stepseal.storage.objects import ObjectStore


def execute(request: Request, store: ObjectStore) -> Result:
    try:
        job = _job(request, store)
        outcome = _work(request).run(job)
        if "checks" in job.bundles:
            from stepseal.steps.own_checks import own_failures

            checked = Job(job.model, {}, {**job.bundles, "model": outcome.made or job.bundle})
            outcome.failures.extend(own_failures(checked, outcome.numbers))
    except StepsealError as error:
        return Result.failed(str(error))
    return _result(request, outcome, store)


def execute_chain(chain: Chain, store: ObjectStore) -> Done:
    early = [link.request for link in chain.links if STEPS[link.request.step].begins_early]

    def run(request: Request) -> Result:
        # Only once the model is made, so that a kit which reads the clock sees another time.
        if chain.has_spare_core and early and request.step > MAKERS[0].number:
            begun = early.pop()
            _work(begun).begin(_job(begun, store))
        return execute(request, store)

    return follow(chain, run)


def execute_batch(requests: list[Request], store: ObjectStore, project: Project) -> list[Result]:
    """One step for several models, in one start of the engine."""
    jobs = [_job(request, store) for request in requests]
    outcomes = _work(requests[0]).run_batch(jobs, project.engine, project.root)
    return [_result(*pair, store) for pair in zip(requests, outcomes, strict=True)]


def _work(request: Request) -> ModuleType:
    return import_module(f"stepseal.steps.{STEPS[request.step].name}")


def _job(request: Request, store: ObjectStore) -> Job:
    bundles = {role: bundle_of(ref, store) for role, ref in request.bundles.items()}
    return Job(request.model, request.policy, bundles)


def bundle_of(ref: Ref, store: ObjectStore) -> Bundle:
    return _bundle(ref.entry, tuple(sorted(ref.files.items())), store)


@lru_cache(maxsize=4)
def _bundle(entry: str, digests: tuple[tuple[str, str], ...], store: ObjectStore) -> Bundle:
    files = {}
    for path, digest in digests:
        data = store.get(digest)
        if data is None:
            raise StepsealError(f"the cached copy of {path} went missing; run the command again")
        files[path] = data
    return Bundle(entry, files)


def _result(request: Request, outcome: Outcome, store: ObjectStore) -> Result:
    made = None
    if outcome.made is not None:
        files = outcome.made.files
        made = Ref(outcome.made.entry, {path: store.put(files[path]) for path in sorted(files)})
    elif STEPS[request.step].makes_files:
        made = request.bundles.get("model")
    pictures = {name: store.put(data) for name, data in outcome.pictures.items()}
    found = outcome.findings
    chosen = request.policy.get("rules", {})
    failures = outcome.failures + [str(finding) for finding in at_level("fail", found, chosen)]
    warnings = at_level("warn", found, chosen)
    return Result(outcome.numbers, failures, warnings, made, pictures, outcome.outside)
