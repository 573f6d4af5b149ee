"""Work on other machines, through Dask. Workers share no disk with the project.

The parent's side is `Cluster`, and a worker's is `serving`. A `Call` goes from one to the other.
`steps` holds both ends of the call for a model, and `commands` both ends of that for a check
or a determinism cell.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stepseal.graph.cluster.cluster import Cluster


def cluster_at(address: str | None, local_slots: int | None = None) -> "Cluster | None":
    """None for no address, in which case nothing more is loaded. It is not connected yet."""
    if address is None:
        return None
    from stepseal.graph.cluster.cluster import Cluster

    return Cluster(address, local_slots)


@contextmanager
def opened(address: str | None, local_slots: int | None = None) -> Iterator["Cluster | None"]:
    """Connected, with at least one worker that may be used, before any work begins."""
    cluster = cluster_at(address, local_slots)
    try:
        if cluster:
            cluster.slots()
        yield cluster
    finally:
        if cluster:
            cluster.close()


def asked_of_doit() -> str | None:
    """The address in `doit cluster=ADDRESS ...`."""
    from doit import get_var

    return get_var("cluster")
