"""A step's work as plain data, with files named by digest, and the local processes that do it."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

from stepseal.build.compiled_code import CACHE_VARIABLE, cache_elsewhere
from stepseal.cores import every_core
from stepseal.errors import StepsealError
from stepseal.pipeline.step import Ref
from stepseal.policy.project import Project
from stepseal.process import WorkerPool
from stepseal.records.entry import Entry
from stepseal.rules import Finding
from stepseal.storage.objects import ObjectStore

STEP_SECONDS = 3600
WORKER_VARIABLES = {
    # The workers are the parallelism; a library's own threads would only fight them.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    # Or glibc gives each picture's arrays back to the system, and asks for them again.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
}
_COMPILED_APART = (("lod_collision",), ("carve", "sheets"))  # about as long as each other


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


class Link(NamedTuple):
    request: Request  # less the files that the chain has yet to make
    makers: Mapping[str, str]  # those files: a role -> the step that makes them
    due: bool  # whether it runs even if they come out as they were


class Chain(NamedTuple):
    """A model's steps as one job: see `chain`."""

    links: list[Link]
    entries: dict[int, Entry]  # as recorded so far
    made: dict[str, Ref]  # likewise, for the makers that may not have to run
    has_spare_core: bool = False


Done = list[tuple[Request, Result]]


class Executor(Protocol):
    """Does requests, from any thread. A result's files are in the project's store on return."""

    def prepare(self) -> None:
        """Called before the first step, when the steps' machine code has yet to be compiled."""

    def run(self, request: Request) -> Result: ...

    def run_chain(self, chain: Chain) -> Done:
        """Empty if its process ended. The steps are then run one by one, to find the cause."""

    def close(self) -> None: ...


def project_store(project: Project) -> ObjectStore:
    return ObjectStore(project.cache_dir / "objects")


class LocalExecutor:
    def __init__(self, project: Project, jobs: int) -> None:
        self._store = project_store(project)
        elsewhere = cache_elsewhere(project)
        environment = WORKER_VARIABLES | ({CACHE_VARIABLE: str(elsewhere)} if elsewhere else {})
        self._jobs = jobs
        self._pool = WorkerPool(jobs, environment, project.root)

    def prepare(self) -> None:
        """Left to themselves, the workers would each compile all of it."""
        if min(self._jobs, every_core()) > 1:
            self._at_once([("run_steps", *names) for names in _COMPILED_APART])

    def warm(self) -> None:
        """Loads all that a build needs into the worker that will get the next job."""
        self._at_once([("load_all_twice",)])

    def _at_once(self, calls: Sequence[Sequence[str]]) -> None:
        def call(words: Sequence[str]) -> None:
            with suppress(StepsealError):  # the step that needs it will say what is wrong
                self.call(f"stepseal.build.warm_up:{words[0]}", *words[1:])

        with ThreadPoolExecutor(len(calls)) as threads:
            list(threads.map(call, calls))

    def run(self, request: Request) -> Result:
        try:
            return self.call("stepseal.build.execute:execute", request, self._store)
        except StepsealError as error:
            return Result.failed(str(error))

    def run_chain(self, chain: Chain) -> Done:
        try:
            return self.call("stepseal.build.execute:execute_chain", chain, self._store)
        except StepsealError:
            return []

    def call(self, target: str, *arguments: Any) -> Any:
        """Runs "module:function" in a worker."""
        return self._pool.call(target, *arguments, timeout=STEP_SECONDS)

    def close(self) -> None:
        self._pool.close()
