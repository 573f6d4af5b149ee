"""Where steps and determinism cells run: in processes on this machine, or on a cluster."""

from typing import TYPE_CHECKING

from stepseal.build.executor import Executor, LocalExecutor
from stepseal.policy.project import Project

if TYPE_CHECKING:
    from stepseal.graph.cluster.cluster import Cluster
    from stepseal.receipts.campaign import Spread


def project_executor(project: Project, jobs: int, cluster: "Cluster | None") -> Executor:
    if cluster is None:
        return LocalExecutor(project, jobs)
    from stepseal.graph.cluster.steps import ClusterExecutor

    return ClusterExecutor(project, cluster)


def cell_spread(project: Project, cluster: "Cluster | None") -> "Spread | None":
    if cluster is None:
        return None
    from stepseal.graph.cluster.commands import spread_over

    return spread_over(project, cluster)
