"""Four ways to step and pack one frame, all with the same bytes.

They differ in language, and in where the call is made: once a bunny, or once a population.
"""

from array import array
from collections.abc import Callable
from typing import Any

from kernels.bunny import kernel
from kernels.bunny.population import Population

Arm = Callable[[Population], None]

WIDTH, HEIGHT = float(kernel.WIDTH), float(kernel.HEIGHT)


def compiled_whole_buffer(population: Population) -> None:
    population.step()
    population.pack()


def compiled_per_bunny(population: Population) -> None:
    block, instances = population.block, population.instances
    for index in range(len(population)):
        kernel.advance_one(block, instances, index, population.stride, population.fall)
    population.frame += 1


def interpreted_whole_buffer(population: Population) -> None:
    _interpreter(population)(0, len(population))
    population.frame += 1


def interpreted_per_bunny(population: Population) -> None:
    advance = _interpreter(population)
    for index in range(len(population)):
        advance(index, index + 1)
    population.frame += 1


def _interpreter(population: Population) -> Callable[[int, int], None]:
    """A function that steps and packs a range of bunnies in plain Python.

    Python computes in float64, and each store rounds to float32. For one sum or product of two
    float32 values, that gives the very bits of float32 arithmetic.
    """
    views: list[Any] = [row.data for row in (*population.block, population.instances.ravel())]
    xs, ys, vxs, vys, scales, instances = views
    stride, fall = population.stride, population.fall
    travel = array("f", [0])

    def advance(start: int, stop: int) -> None:
        for index in range(start, stop):
            travel[0] = vxs[index] * stride
            xs[index] += travel[0]
            if not 0.0 <= (x := xs[index]) <= WIDTH:
                xs[index] = x = 0.0 if x < 0.0 else WIDTH
                vxs[index] = -vxs[index]
            vys[index] += fall
            travel[0] = vys[index] * stride
            ys[index] += travel[0]
            if not 0.0 <= (y := ys[index]) <= HEIGHT:
                ys[index] = y = 0.0 if y < 0.0 else HEIGHT
                vys[index] = -vys[index]
            at = index * kernel.INSTANCE_FLOATS
            instances[at] = instances[at + 5] = scales[index]
            instances[at + 1] = instances[at + 2] = instances[at + 4] = instances[at + 6] = 0.0
            instances[at + 3], instances[at + 7] = x, y

    return advance


ARMS: dict[str, Arm] = {
    "compiled_whole_buffer": compiled_whole_buffer,
    "compiled_per_bunny": compiled_per_bunny,
    "interpreted_whole_buffer": interpreted_whole_buffer,
    "interpreted_per_bunny": interpreted_per_bunny,
}
