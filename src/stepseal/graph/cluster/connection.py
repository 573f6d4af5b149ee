"""A Dask client, and for `local` the scheduler and worker behind it."""

import asyncio
import logging
import warnings
from collections.abc import Awaitable, Callable, Iterator
from concurrent import futures
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from typing import Any

from stepseal.errors import UsageError
from stepseal.graph.cluster import serving
from stepseal.graph.cluster.address import LOCAL
from stepseal.graph.cluster.calls import ClusterError
from stepseal.process.child import stop_if_interrupted

CONNECT_SECONDS = 10
_LOOPBACK = "127.0.0.1"
_PLAIN_LOCAL = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    "distributed.comm.require-encryption": False,
}


def require_dask() -> None:
    if find_spec("distributed") is None:
        raise UsageError("--cluster needs Dask; install stepseal[cluster], the extra")


@contextmanager
def connected(address: str, local_slots: int) -> Iterator[Any]:
    from distributed import Client
    from distributed.versions import VersionMismatchWarning

    # Dask would log tracebacks for faults that we report in one line.
    for name in ("distributed", "distributed.client", "tornado", "tornado.application"):
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [logging.NullHandler()], False
    warnings.filterwarnings("ignore", category=VersionMismatchWarning)
    with ExitStack() as stack:
        if address == LOCAL:
            address = stack.enter_context(_local_cluster(local_slots))
        elif address.startswith("tls:"):
            _require_certificates()
        try:
            client = Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False, direct_to_workers=False
            )
        except (OSError, RuntimeError, TypeError) as error:
            raise ClusterError(
                f"no Dask scheduler answers at {address} ({root_cause(error)}); start one, or "
                "check the address and the certificates"
            ) from None
        stack.callback(_close, client)
        yield client


def wait_on(
    client: Any, start: Callable[[], Awaitable[Any]], meanwhile: Callable[[], None] = lambda: None
) -> Any:
    """Dask's own waits can't be interrupted, and some never end. `meanwhile` may raise to stop."""

    async def run() -> Any:
        return await start()

    pending = asyncio.run_coroutine_threadsafe(run(), client.loop.asyncio_loop)
    try:
        while not futures.wait([pending], 0.2).done:
            stop_if_interrupted()
            if client.status != "running":
                raise ConnectionError("the connection has closed")
            meanwhile()
        return pending.result()
    finally:
        pending.cancel()


def root_cause(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    # Dask starts a connection's error with the address of the object that made it.
    return str(error).strip().rpartition(">: ")[2].partition("\n")[0][:200] or type(error).__name__


@contextmanager
def _local_cluster(slots: int) -> Iterator[str]:
    """Threads are enough for Dask's parts, since the jobs themselves run in child processes."""
    import dask
    from distributed import LocalCluster

    with dask.config.set(_PLAIN_LOCAL):
        cluster = LocalCluster(
            n_workers=1,
            threads_per_worker=slots,
            processes=False,
            memory_limit=0,
            silence_logs=False,
            protocol="tcp://",
            host=_LOOPBACK,
            # Dask opens a web port even with no dashboard, by default on every interface.
            dashboard_address=f"{_LOOPBACK}:0",
            worker_dashboard_address=f"{_LOOPBACK}:0",
            scheduler_kwargs={"dashboard": False},
        )
        workers = list(cluster.workers.values())
        try:
            yield cluster.scheduler_address
        finally:
            _close(cluster)
            for worker in workers:
                serving.end_children(worker)


def _require_certificates() -> None:
    import dask

    for key in ("ca-file", "client.cert"):
        if not dask.config.get(f"distributed.comm.tls.{key}", None):
            variable = key.replace("-", "_").replace(".", "__").upper()
            raise UsageError(
                f"a tls:// cluster needs certificates, and DASK_DISTRIBUTED__COMM__TLS__{variable} "
                "is not set; set it to the file's path"
            )


def _close(part: Any) -> None:
    with suppress(OSError, RuntimeError):  # the scheduler may be gone, and the work is done
        part.close(timeout=CONNECT_SECONDS)
