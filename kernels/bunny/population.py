"""The owner of a population's memory: its block of state, and its instance buffer."""

import numpy as np

from kernels.bunny import kernel
from kernels.bunny.preset import Preset
from kernels.common.ledger import Allocator


class Population:
    """Use it from one thread at a time. Only creating one allocates."""

    def __init__(self, preset: Preset, allocate: Allocator = np.zeros) -> None:
        count = int(preset.checked().population)
        self.block = allocate(kernel.ROWS * count, np.float32).reshape(kernel.ROWS, count)
        self.instances = allocate(kernel.INSTANCE_FLOATS * count, np.float32).reshape(count, -1)
        self.frame = 0
        self.replayable = True  # whether `preset` and `frame` alone explain the state
        self._adopt(preset)
        kernel.spawn(self.block, int(preset.seed))
        self.pack()

    def __len__(self) -> int:
        return self.block.shape[1]

    def step(self) -> None:
        kernel.step(self.block, self.stride, self.fall)
        self.frame += 1

    def pack(self) -> None:
        kernel.pack(self.block, self.instances)

    def retune(self, speed: float, gravity: float) -> None:
        """Carry on from the present state under another profile."""
        preset = self.preset._replace(speed=speed, gravity=gravity).checked()
        if preset != self.preset and self.frame > 0:
            self.replayable = False
        self._adopt(preset)

    def transform(self, index: int) -> tuple[float, ...]:
        """A packed instance as an engine's getter gives it: the x axis, the y axis, the origin."""
        xx, yx, _, ox, xy, yy, _, oy = self.instances[index]
        return tuple(map(float, (xx, xy, yx, yy, ox, oy)))

    def destroy(self) -> None:
        """Leave an empty population, which is safe to step and to destroy again."""
        self.block = np.zeros((kernel.ROWS, 0), np.float32)
        self.instances = np.zeros((0, kernel.INSTANCE_FLOATS), np.float32)

    def _adopt(self, preset: Preset) -> None:
        self.preset = preset
        # Rounded to float32 once, here. Python floats are the cheapest to hand to a kernel.
        self.stride = float(np.float32(preset.speed) * kernel.DT)
        self.fall = float(np.float32(preset.gravity) * kernel.DT)
