"""Old names, until graph/ imports the new ones."""

from stepseal.graph.cluster.commands import spread_over

__all__ = ["spread_over"]
