"""The negative controls. Each is a faulty population, and the campaigns don't know that it is.

`step` and `pack` avoid `super()`, which allocates, so that each fault fails only its own check.
"""

import numpy as np

from kernels.bunny import kernel
from kernels.bunny.population import Population


class FlipsABit(Population):
    def step(self) -> None:
        Population.step(self)
        if self.frame == 1:
            self.block.view(np.uint32)[kernel.SCALE, -1] ^= 1


class DirtiesThePadding(Population):
    def pack(self) -> None:
        Population.pack(self)
        self.instances[0, 2] = -0.0  # equal to zero as a number, and not as bytes


class DependsOnCapacity(Population):
    def step(self) -> None:
        if self.frame == 0 and len(self) > 5000:
            self.block[kernel.VX, 0] += 1
        Population.step(self)


class CopiesEachStep(Population):
    def step(self) -> None:
        self.block[:] = self.block.copy()
        Population.step(self)


class RestartsOnRetune(Population):
    def retune(self, speed: float, gravity: float) -> None:
        super().retune(speed, gravity)
        kernel.spawn(self.block, self.preset.seed)


class KeepsItsBlock(Population):
    def destroy(self) -> None:
        if len(self):
            self.kept = self.block
        super().destroy()


FAULTS: dict[str, type[Population]] = {
    "flipped_bit": FlipsABit,
    "dirty_padding": DirtiesThePadding,
    "capacity_dependence": DependsOnCapacity,
    "allocating_step": CopiesEachStep,
    "restarting_retune": RestartsOnRetune,
    "leaked_block": KeepsItsBlock,
}
