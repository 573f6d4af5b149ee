"""The workers that may be given calls."""

import sys
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from stepseal.graph.cluster import serving
from stepseal.graph.cluster.address import is_private
from stepseal.graph.cluster.calls import ClusterError
from stepseal.graph.cluster.connection import root_cause, wait_on
from stepseal.graph.cluster.versions import difference, software
from stepseal.process.child import stop_if_interrupted
from stepseal.storage.text import one_line
from stepseal.wording import and_more

WAIT_SECONDS = 60  # for a worker, when the scheduler has none that may be used
_SECONDS_BETWEEN_LOOKS = 1


@dataclass(eq=False)
class RemoteWorker:
    address: str
    name: str
    slots: int
    refusal: str | None = None
    unfit: dict[str, str] = field(default_factory=dict)  # a call's `tools` -> why it is refused
    sent: dict[str, float] = field(default_factory=dict)  # digest -> when it arrived
    sending: threading.Lock = field(default_factory=threading.Lock)

    @property
    def label(self) -> str:
        return self.address if self.name == self.address else f"{self.name} ({self.address})"

    def refusal_for(self, tools: str) -> str | None:
        return self.refusal or self.unfit.get(tools)


class WorkerList:
    """Workers may come and go at any time. Each is examined before its first call."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._workers: dict[str, RemoteWorker] = {}
        self._looked = float("-inf")
        self._none_since: float | None = None
        self._turn = threading.RLock()

    def slots(self) -> int:
        return sum(worker.slots for worker in self.fit_for(""))

    def has_any(self, workers: Iterable[RemoteWorker], *, now: bool = False) -> bool:
        return not set(self._present(now)).isdisjoint(workers)

    def refuse(self, worker: RemoteWorker, tools: str, reason: str) -> None:
        with self._turn:
            if tools not in worker.unfit:
                worker.unfit[tools] = reason
                _announce(worker, reason)

    def fit_for(self, tools: str) -> list[RemoteWorker]:
        while True:
            present = self._present()
            if fit := [worker for worker in present if not worker.refusal_for(tools)]:
                self._none_since = None
                return fit
            if present:
                first, more = present[0], f" {and_more(len(present) - 1)}" * (len(present) > 1)
                raise ClusterError(
                    f"every worker was refused: {first.label}{more}: {first.refusal_for(tools)}; "
                    "give the workers the versions that this machine has"
                )
            self._wait_for_a_worker()

    def _wait_for_a_worker(self) -> None:
        with self._turn:
            if self._none_since is None:
                self._none_since = time.monotonic()
                print(f"waiting for a worker to join {self._address}", file=sys.stderr, flush=True)
            if time.monotonic() - self._none_since > WAIT_SECONDS:
                raise ClusterError(f"{self._address} has no workers; start some with `dask worker`")
        time.sleep(0.2)
        stop_if_interrupted()

    def _present(self, now: bool = False) -> list[RemoteWorker]:
        with self._turn:
            if now or time.monotonic() - self._looked > _SECONDS_BETWEEN_LOOKS:
                try:
                    self._look()
                except OSError as error:
                    raise ClusterError(
                        f"the scheduler at {self._address} is gone ({root_cause(error)}); "
                        "start it again"
                    ) from None
            return list(self._workers.values())

    def _look(self) -> None:
        client = self._client
        if client.status != "running":
            raise ConnectionError("the connection has closed")
        slots = wait_on(client, client.nthreads)
        workers = {address: each for address, each in self._workers.items() if address in slots}
        new = [address for address in slots if address not in workers]
        for address, answer in sorted(self._introductions(new).items()):
            if not isinstance(answer, OSError):  # such a worker has just left
                workers[address] = _examined(address, slots[address], answer)
        self._workers, self._looked = workers, time.monotonic()

    def _introductions(self, addresses: list[str]) -> dict[str, Any]:
        answers: dict[str, Any] = dict.fromkeys(addresses)
        if private := list(filter(is_private, addresses)):
            ask = self._client.run
            answers |= wait_on(
                self._client, lambda: ask(serving.introduce, workers=private, on_error="return")
            )
        return answers


def _examined(address: str, slots: int, answer: Any) -> RemoteWorker:
    worker = RemoteWorker(address, address, slots)
    if not is_private(address):
        worker.refusal = "it is beyond this machine, and has no TLS"
    elif isinstance(answer, dict):
        worker.name, worker.refusal = answer["name"], difference(answer["software"], software())
    else:
        worker.refusal = f"it can't load stepseal ({root_cause(answer)})"
    if worker.refusal:
        _announce(worker, worker.refusal)
    return worker


def _announce(worker: RemoteWorker, reason: str) -> None:
    print(one_line(f"refused the worker {worker.label}: {reason}"), file=sys.stderr, flush=True)
