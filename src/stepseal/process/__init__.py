"""The one way to start a process: an argv list, a time limit, and no survivors.

`run` and `output_of` wait for a command, `start` gives a `Child` to talk to, and a `Worker` is a
warm Python that runs our functions. `git` is the one git wrapper, and `home` makes a private home
folder. `tree`, `reaper` and `windows_job` end whatever a child left running.
"""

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
