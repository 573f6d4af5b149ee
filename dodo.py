"""doit's entry: the graph from pipeline.yaml, plus tasks/."""

from stepseal.dodo import DOIT_CONFIG, task_stepseal

__all__ = ["DOIT_CONFIG", "task_stepseal"]
