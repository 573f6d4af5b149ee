"""What runs inside a Dask worker. Each call goes to a warm child, so a crash costs only that."""

import asyncio
import os
import pickle
import tempfile
import threading
from collections import defaultdict
from pathlib import Path
from typing import Any

from stepseal.errors import StepsealError
from stepseal.graph.cluster.calls import Call, Lacking, Slot, Unfit
from stepseal.graph.cluster.versions import difference, software
from stepseal.process import Worker, WorkerDied
from stepseal.storage.objects import ObjectStore

# Dask's nanny sets these. A fixed hash seed or thread count would hide what the cells look for.
_NANNY_SETS = ("PYTHONHASHSEED", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")

# By worker's folder, then by environment.
_idle: dict[str, dict[str, list[tuple[Worker, Slot]]]] = defaultdict(lambda: defaultdict(list))


def introduce(dask_worker: Any) -> dict[str, Any]:
    """Every release must keep this here and in this form, or it can't be refused by name."""
    return {"name": str(dask_worker.name), "software": software()}


async def receive(files: list[bytes], dask_worker: Any) -> None:
    store = _store(dask_worker)
    await asyncio.to_thread(lambda: [store.put(data) for data in files])


def answer(message: bytes) -> bytes:
    """Pickled both ways, so that Dask never looks for its own keys inside a call."""
    from distributed import get_worker

    dask_worker = get_worker()
    expected, call, files = pickle.loads(message)
    try:
        if other := difference(software(), expected):  # it may have restarted at the same address
            raise Unfit(other)
        for data in files:
            _store(dask_worker).put(data)
        reply = "done", _call(dask_worker, call)
    except Lacking as error:
        reply = "lacking", error.digests
    except (Unfit, OSError) as error:
        reply = "unfit", str(error)
    except WorkerDied as error:
        reply = "died", str(error)
    except StepsealError as error:
        reply = "failed", str(error)
    return pickle.dumps((dask_worker.address, *reply))


def end_children(dask_worker: Any) -> None:
    for children in _idle.pop(dask_worker.local_directory, {}).values():
        for child, _ in children:
            child.close()


def _call(dask_worker: Any, call: Call) -> Any:
    idle = _idle[dask_worker.local_directory][repr(sorted(call.env.items()))]
    try:
        child, slot = idle.pop()
    except IndexError:
        child, slot = _new_child(dask_worker, call)
    task, finished = dask_worker.state.tasks[dask_worker.get_current_task()], threading.Event()

    def end_if_unwanted() -> None:
        # Dask marks the task when its client is interrupted or killed, but can't stop it.
        while not finished.wait(0.2):
            if task.state == "cancelled" or dask_worker.status.name in ("closing", "closed"):
                child.close()

    threading.Thread(target=end_if_unwanted, daemon=True).start()
    try:
        return child.call(call.target, slot, *call.arguments, timeout=call.timeout)
    finally:
        finished.set()
        idle.append((child, slot))


def _new_child(dask_worker: Any, call: Call) -> tuple[Worker, Slot]:
    folder = Path(tempfile.mkdtemp(prefix="slot-", dir=dask_worker.local_directory)).resolve()
    unset = dict.fromkeys(_NANNY_SETS if dask_worker.nanny else ())
    return Worker({**unset, **call.env}, folder), Slot(_store(dask_worker), folder)


def _store(dask_worker: Any) -> ObjectStore:
    return ObjectStore(Path(os.path.abspath(dask_worker.local_directory), "objects"))
