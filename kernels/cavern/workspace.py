"""The kernel's memory: allocated once at the largest size, and reused by every build."""

import numpy as np

from kernels.cavern import kernel
from kernels.cavern.rules import MAX_SIDE, Settings
from kernels.common.ledger import Allocator

MAX_RUNS = MAX_SIDE * MAX_SIDE // 2  # a checkerboard


def new_control() -> np.ndarray:
    return np.zeros(kernel.CONTROL_WORDS, np.int64)


class Workspace:
    def __init__(self, allocate: Allocator = np.zeros) -> None:
        self.grids = [allocate(MAX_SIDE * MAX_SIDE, np.uint8) for _ in range(2)]
        self.edges = allocate(2 * MAX_RUNS, np.uint32)
        self.parents = allocate(MAX_RUNS, np.uint32)
        self.sizes = allocate(MAX_RUNS, np.uint32)

    @property
    def arrays(self) -> list[np.ndarray]:
        return [*self.grids, self.edges, self.parents, self.sizes]

    def build(
        self, settings: Settings, control: np.ndarray, mask: bytes | None = None
    ) -> tuple[int, np.ndarray]:
        """The kernel's status, and a view of the cave that lasts until the next build.

        The kernel checks no bounds: the settings and the mask must have passed rules.py.
        """
        seed, width, height, fill_percent, steps, minimum = map(int, settings)
        if mask is not None:
            self.grids[0][: width * height] = np.frombuffer(mask, np.uint8)
        status = kernel.build(
            *self.arrays, control, mask is None, seed, width, height, fill_percent, steps, minimum
        )
        return status, self.grids[steps % 2][: width * height]
