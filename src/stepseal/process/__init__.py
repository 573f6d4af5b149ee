"""The one way to start a process: an argv list, a time limit, and no survivors."""

from stepseal.process.child import Child, end_all_on_signals, start
from stepseal.process.programs import MissingProgram
from stepseal.process.running import Finished, output_of, run
from stepseal.process.worker import (
    Worker,
    WorkerDied,
    WorkerFailed,
    WorkerPool,
    WorkerTimedOut,
)

__all__ = [
    "Child",
    "Finished",
    "MissingProgram",
    "Worker",
    "WorkerDied",
    "WorkerFailed",
    "WorkerPool",
    "WorkerTimedOut",
    "end_all_on_signals",
    "output_of",
    "run",
    "start",
]
