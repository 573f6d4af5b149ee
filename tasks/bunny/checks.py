"""Two ways to judge a population: against the oracle, and by what its frames allocate."""

import tracemalloc
from collections.abc import Sequence
from itertools import repeat

from numba.core.registry import cpu_target
from numba.core.runtime import _nrt_python, rtsys

from kernels.bunny import oracle
from kernels.bunny.population import Population
from stepseal.workload import require

# The interpreter makes an integer object when it counts a frame. Any array is larger than this.
COUNTER_BYTES = 96


def replayed(count: int, seed: int, legs: Sequence[oracle.Leg]) -> list[oracle.Bunny]:
    return [oracle.replay(oracle.born(seed, index), legs) for index in range(count)]


def require_equal(population: Population, expected: Sequence[oracle.Bunny]) -> None:
    """Every bit of every bunny, with the padding and the sign of each zero."""
    require(len(population) == len(expected), f"expected {len(expected)} bunnies")
    rows = zip(expected, population.block.T, population.instances, strict=True)
    for index, (bunny, state, instance) in enumerate(rows):
        require(state.tobytes() == bunny.state_bytes(), f"bunny {index} differs from its replay")
        require(instance.tobytes() == bunny.instance_bytes(), f"instance {index} is packed wrongly")


def advance_without_allocating(population: Population, frames: int) -> None:
    """numba counts what compiled code allocates, and tracemalloc sees numpy's and Python's."""
    rtsys.initialize(cpu_target.target_context)
    _nrt_python.memsys_enable_stats()
    before, rounds = rtsys.get_allocation_stats(), repeat(None, frames)
    tracemalloc.start()
    try:
        for _ in rounds:
            population.step()
            population.pack()
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    require(rtsys.get_allocation_stats() == before, "a warm step allocated in compiled code")
    require(peak_bytes <= COUNTER_BYTES, f"a warm step allocated {peak_bytes} bytes")
