"""A step's work as plain data, with files named by digest, and the local processes that do it."""

from typing import Any, NamedTuple, Protocol

from stepseal.build.compiled_code import CACHE_VARIABLE, cache_elsewhere
from stepseal.errors import StepsealError
from stepseal.pipeline.step import Ref
from stepseal.policy.project import Project
from stepseal.process import WorkerPool
from stepseal.rules import Finding
from stepseal.storage.objects import ObjectStore

STEP_SECONDS = 3600
# The workers are the parallelism; a library's own threads would only fight them.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


class Request(NamedTuple):
    step: int
    model: str
    policy: dict[str, Any]
    bundles: dict[str, Ref]


class Result(NamedTuple):
    numbers: dict[str, Any]
    failures: list[str]
    warnings: list[Finding]
    made: Ref | None
    pictures: dict[str, str]  # file name -> digest
    outside: dict[str, str]

    @classmethod
    def of(cls, numbers: dict[str, Any]) -> "Result":
        return cls(numbers, [], [], None, {}, {})

    @classmethod
    def failed(cls, reason: str) -> "Result":
        return cls({}, [reason], [], None, {}, {})


class Executor(Protocol):
    """Does requests, from any thread. A result's files are in the project's store on return."""

    def run(self, request: Request) -> Result: ...

    def close(self) -> None: ...


def project_store(project: Project) -> ObjectStore:
    return ObjectStore(project.cache_dir / "objects")


class LocalExecutor:
    def __init__(self, project: Project, jobs: int) -> None:
        self._store = project_store(project)
        elsewhere = cache_elsewhere(project)
        environment = ONE_THREAD | ({CACHE_VARIABLE: str(elsewhere)} if elsewhere else {})
        self._pool = WorkerPool(jobs, environment, project.root)

    def run(self, request: Request) -> Result:
        try:
            return self.call("stepseal.build.execute:execute", request, self._store)
        except StepsealError as error:
            return Result.failed(str(error))

    def call(self, target: str, *arguments: Any) -> Any:
        """Runs "module:function" in a worker."""
        return self._pool.call(target, *arguments, timeout=STEP_SECONDS)

    def close(self) -> None:
        self._pool.close()
