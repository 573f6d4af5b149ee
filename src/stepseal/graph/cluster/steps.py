"""A build's steps on a cluster."""

import contextlib
import json
from collections.abc import Iterator
from typing import Any

from stepseal.build.execute import execute
from stepseal.build.executor import ONE_THREAD, STEP_SECONDS, Request, Result, project_store
from stepseal.errors import StepsealError, UsageError
from stepseal.graph.cluster.calls import Call, ClusterError, Slot, Unfit
from stepseal.graph.cluster.cluster import Cluster
from stepseal.graph.cluster.versions import difference
from stepseal.pipeline import STEPS
from stepseal.policy.project import Project
from stepseal.sources.kits import Recipe, read_recipe
from stepseal.storage.digests import digest_bytes
from stepseal.storage.paths import is_plain_relative, name_fault


class ClusterExecutor:
    def __init__(self, project: Project, cluster: Cluster) -> None:
        self._project, self._cluster = project, cluster
        self._store = project_store(project)

    def run(self, request: Request) -> Result:
        recipe, tools = self._outside_tools(request)
        arguments = (request, recipe, tools)
        call = Call(
            f"{__name__}:do_step", arguments, STEP_SECONDS, ONE_THREAD, repr(tools), request.model
        )
        try:
            (result, files), worker = self._cluster.call(call, self._stored)
            if fault := next(faults_of(request, result, files), None):
                raise ClusterError(f"the worker {worker} {fault}; take it out of the cluster")
        except (ClusterError, UsageError) as error:
            # As an OSError it stops the model, and does not go into its record as a failed step.
            # The fix is dropped, since every OSError is given one.
            raise ConnectionError(str(error).rpartition("; ")[0]) from None
        except StepsealError as error:
            return Result.failed(str(error))
        for data in files.values():
            self._store.put(data)
        return result

    def close(self) -> None:
        self._cluster.close()

    def _stored(self, digest: str) -> bytes:
        data = self._store.get(digest)
        if data is None:
            raise ClusterError(
                "a file went missing from .stepseal/ before it was sent; build again"
            )
        return data

    def _outside_tools(self, request: Request) -> tuple[Recipe | None, dict[str, str]]:
        """Such as Blender. One that this machine lacks is left to the workers."""
        from stepseal.generate import outside_versions

        if "spec_path" in request.policy:
            with contextlib.suppress(StepsealError):
                recipe = read_recipe(self._project, request.policy["spec_path"])
                if tools := outside_versions(recipe):
                    return recipe, tools
        return None, {}


def do_step(
    slot: Slot, request: Request, recipe: Recipe | None, tools: dict[str, str]
) -> tuple[Result, dict[str, bytes]]:
    """On a worker. Gives the result, and those of its files that the parent has not got."""
    if recipe:
        _require_tools(recipe, tools)
    slot.require(_given(request))
    result = execute(request, slot.store)
    return result, {digest: slot.read(digest) for digest in _named(result) - _given(request)}


def faults_of(request: Request, result: Result, files: dict[str, bytes]) -> Iterator[str]:
    """What the parent can tell about an answer without doing the step again."""
    if not _is_plain_data(result):
        yield "gave a result that can't be recorded"
        return
    if any(digest_bytes(data) != digest for digest, data in files.items()):
        yield "sent a file that does not match its digest"
    if files.keys() != _named(result) - _given(request):
        yield "did not send just the files that its result names"
    made = result.made
    if bool(made) != STEPS[request.step].makes_files and not result.failures:
        yield "answered for another step"
    if made and not (made.entry in made.files and all(map(is_plain_relative, made.files))):
        yield "named a file outside the model's folder"
    if any(map(name_fault, result.pictures)):
        yield "named a picture outside the model's folder"


def _require_tools(recipe: Recipe, tools: dict[str, str]) -> None:
    from stepseal.generate import outside_versions

    try:
        other = difference(outside_versions(recipe), tools)
    except StepsealError as error:
        other = str(error)
    if other:
        raise Unfit(other)


def _is_plain_data(result: Any) -> bool:
    try:
        json.dumps(result, allow_nan=False)
    except (TypeError, ValueError):
        return False
    return isinstance(result, Result)


def _given(request: Request) -> set[str]:
    return {digest for ref in request.bundles.values() for digest in ref.files.values()}


def _named(result: Result) -> set[str]:
    return {*(result.made.files.values() if result.made else ()), *result.pictures.values()}
