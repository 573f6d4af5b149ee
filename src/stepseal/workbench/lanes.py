"""The names by which desk.py imports from `workers`."""

from stepseal.workbench.workers import BatchQueue as BatchLanes
from stepseal.workbench.workers import WorkItem as Job

__all__ = ["BatchLanes", "Job"]
