"""Gives Dask a call to place, sends the files that its worker lacks, and tries again if it goes."""

import os
import pickle
import threading
import time
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

from stepseal.cores import every_core
from stepseal.errors import StepsealError
from stepseal.graph.cluster import serving
from stepseal.graph.cluster.address import scheduler_address
from stepseal.graph.cluster.calls import Call, ClusterError
from stepseal.graph.cluster.connection import connected, require_dask, root_cause, wait_on
from stepseal.graph.cluster.versions import software
from stepseal.graph.cluster.workers import RemoteWorker, WorkerList

Files = Callable[[str], bytes]  # by digest

_TRIES = 3  # a call that ends this many workers is taken to be the cause
_MOST_SENDINGS = 5
_BYTES_A_MESSAGE = 32 << 20
_BYTES_ENCLOSED = 4 << 20  # the scheduler holds these until the call ends


class _Lost(Exception):
    """The worker left, or the way to it broke."""


class Cluster:
    """Connects when it is first needed. Any number of threads may call at once."""

    def __init__(self, address: str, local_slots: int | None = None) -> None:
        self.address = scheduler_address(address)
        require_dask()
        self.bytes_sent = 0
        self._local_slots = local_slots or every_core()
        self._gone: set[str] = set()  # the digests that calls have enclosed
        self._open = ExitStack()
        self._client: Any = None
        self._list: WorkerList | StepsealError | None = None
        self._turn = threading.Lock()

    def slots(self) -> int:
        """How many calls the workers can do at once."""
        return self._workers().slots()

    def call(self, call: Call, files: Files) -> tuple[Any, str]:
        """What the call returned, and the name of the worker. The call's own faults are raised."""
        workers, losses = self._workers(), 0
        while losses < _TRIES:
            fit = workers.fit_for(call.tools)
            try:
                worker, how, value = self._offer(fit, call, files)
            except _Lost as loss:
                how, value = "lost", str(loss)
                workers.has_any(fit, now=True)
            if how == "done":
                return value, worker.label
            if how == "failed":
                raise StepsealError(value)
            if how == "unfit":
                workers.refuse(worker, call.tools, value)
            else:
                losses += 1
        if how == "died":
            raise StepsealError(value)
        raise ClusterError(f"a job was lost {_TRIES} times ({value}); see the workers' logs")

    def close(self) -> None:
        with self._turn:
            self._list = None
            self._open.close()

    def _workers(self) -> WorkerList:
        with self._turn:
            if self._list is None:
                try:
                    connection = connected(self.address, self._local_slots)
                    self._client = self._open.enter_context(connection)
                    self._list = WorkerList(self._client, self.address)
                except StepsealError as error:
                    self._list = error  # so that the next caller need not wait to learn the same
            if isinstance(self._list, StepsealError):
                raise self._list
            return self._list

    def _offer(
        self, fit: list[RemoteWorker], call: Call, files: Files
    ) -> tuple[RemoteWorker, str, Any]:
        """Dask picks one of the workers. If that lacks files, it is sent them and asked again."""
        enclosed = self._enclosed(call, files)
        for _ in range(_MOST_SENDINGS):
            asked, message = time.monotonic(), pickle.dumps((software(), call, enclosed))
            reply = self._wait(fit, partial(self._submit, fit, message))
            address, how, value = pickle.loads(reply)
            worker = next((each for each in fit if each.address == address), None)
            if worker is None:
                raise _Lost(f"{address} answered, and was not asked")
            if how != "lacking":
                return worker, how, value
            self._send(worker, value, files, asked)
            fit, enclosed = [worker], []
        return fit[0], "unfit", "it does not keep the files that it is sent"

    def _enclosed(self, call: Call, files: Files) -> list[bytes]:
        """One that went before is shared, so the worker may well have it."""
        with self._turn:
            new = [digest for digest in call.enclosed if digest not in self._gone]
            self._gone.update(new)
        enclosed, size = [], 0
        for data in map(files, new):
            if size + len(data) <= _BYTES_ENCLOSED:
                enclosed.append(data)
                size += len(data)
        with self._turn:
            self.bytes_sent += size
        return enclosed

    async def _submit(self, fit: list[RemoteWorker], message: bytes) -> bytes:
        key, addresses = f"stepseal-{os.urandom(16).hex()}", [each.address for each in fit]
        future = self._client.submit(serving.answer, message, key=key, workers=addresses)
        try:
            return await future
        finally:
            future.release()

    def _send(self, worker: RemoteWorker, digests: list[str], files: Files, asked: float) -> None:
        with worker.sending:
            # Another call may have sent a shared file since this one was told that it was missing.
            due = [digest for digest in digests if worker.sent.get(digest, asked) <= asked]
            while due:
                batch: dict[str, bytes] = {}
                size = 0
                while due and size < _BYTES_A_MESSAGE:
                    digest = due.pop()
                    batch[digest] = files(digest)
                    size += len(batch[digest])
                self._deliver(worker, list(batch.values()))
                worker.sent |= dict.fromkeys(batch, time.monotonic())
                with self._turn:
                    self.bytes_sent += size

    def _deliver(self, worker: RemoteWorker, files: list[bytes]) -> None:
        run = self._client.run
        self._wait([worker], lambda: run(serving.receive, files, workers=[worker.address]))

    def _wait(self, fit: list[RemoteWorker], start: Callable[[], Awaitable[Any]]) -> Any:
        def require_worker() -> None:
            if not self._workers().has_any(fit):
                raise _Lost("its worker left the cluster")

        try:
            return wait_on(self._client, start, require_worker)
        except (_Lost, StepsealError):
            raise
        except Exception as error:  # Dask has a dozen kinds for a lost worker or scheduler
            raise _Lost(root_cause(error)) from None
