"""A build's steps on a cluster."""

import contextlib
import json
from collections.abc import Iterator
from typing import Any

from stepseal.build.executor import (
    STEP_SECONDS,
    WORKER_VARIABLES,
    Chain,
    Done,
    Link,
    Request,
    Result,
    project_store,
)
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

    def prepare(self) -> None:
        """Each worker compiles for itself."""

    def run(self, request: Request) -> Result:
        try:
            [(_, result)] = self._ask(Chain([Link(request, {}, True)], {}, {}), enclosing=False)
        except StepsealError as error:
            return Result.failed(str(error))
        return result

    def run_chain(self, chain: Chain) -> Done:
        try:
            # A worker's other cores have other jobs.
            return self._ask(chain._replace(has_spare_core=False), enclosing=True)
        except StepsealError:
            return []

    def _ask(self, chain: Chain, *, enclosing: bool) -> Done:
        recipe, tools = self._outside_tools(chain)
        enclosed = tuple(sorted(_given(chain))) if enclosing else ()
        target, arguments = f"{__name__}:do_chain", (chain, recipe, tools)
        call = Call(target, arguments, STEP_SECONDS, WORKER_VARIABLES, repr(tools), enclosed)
        try:
            (done, files), worker = self._cluster.call(call, self._stored)
            if fault := next(faults_of(chain, done, files), None):
                raise ClusterError(f"the worker {worker} {fault}; take it out of the cluster")
        except (ClusterError, UsageError) as error:
            # As an OSError it stops the model, and does not go into its record as a failed step.
            # The fix is dropped, since every OSError is given one.
            raise ConnectionError(str(error).rpartition("; ")[0]) from None
        for data in files.values():
            self._store.put(data)
        return done

    def close(self) -> None:
        self._cluster.close()

    def _stored(self, digest: str) -> bytes:
        data = self._store.get(digest)
        if data is None:
            raise ClusterError(
                "a file went missing from .stepseal/ before it was sent; build again"
            )
        return data

    def _outside_tools(self, chain: Chain) -> tuple[Recipe | None, dict[str, str]]:
        """Such as Blender. One that this machine lacks is left to the workers."""
        for path in {link.request.policy.get("spec_path") for link in chain.links} - {None}:
            from stepseal.generate import outside_versions

            with contextlib.suppress(StepsealError):
                recipe = read_recipe(self._project, str(path))
                if tools := outside_versions(recipe):
                    return recipe, tools
        return None, {}


def do_chain(
    slot: Slot, chain: Chain, recipe: Recipe | None, tools: dict[str, str]
) -> tuple[Done, dict[str, bytes]]:
    """On a worker. Gives the results, and those of their files that the parent has not got."""
    from stepseal.build.execute import execute_chain

    if recipe:
        _require_tools(recipe, tools)
    slot.require(_given(chain))
    done = execute_chain(chain, slot.store)
    return done, {digest: slot.read(digest) for digest in _named(done) - _given(chain)}


def faults_of(chain: Chain, done: Done, files: dict[str, bytes]) -> Iterator[str]:
    """What the parent can tell about an answer without doing the steps again."""
    if not all(_is_plain_data(result) for _, result in done):
        yield "gave a result that can't be recorded"
        return
    if any(digest_bytes(data) != digest for digest, data in files.items()):
        yield "sent a file that does not match its digest"
    if files.keys() != _named(done) - _given(chain):
        yield "did not send just the files that its results name"
    if not done or len(done) > len(chain.links):
        yield "answered for other steps"
    for request, result in done:
        yield from _faults_in(request, result)


def _faults_in(request: Request, result: Result) -> Iterator[str]:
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


def _given(chain: Chain) -> set[str]:
    refs = [ref for link in chain.links for ref in link.request.bundles.values()]
    return {digest for ref in (*refs, *chain.made.values()) for digest in ref.files.values()}


def _named(done: Done) -> set[str]:
    made = (digest for _, result in done if result.made for digest in result.made.files.values())
    return {*made, *(digest for _, result in done for digest in result.pictures.values())}
