"""The cave's synchronous interface. Each call validates first, so a refusal changes nothing."""

import sys
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from kernels.cavern import kernel
from kernels.cavern.rules import (
    MAX_CANDIDATES,
    Error,
    Grid,
    Outcome,
    Settings,
    check_settings,
    read_mask,
)
from kernels.cavern.workspace import Workspace, new_control


class Acceptance(NamedTuple):
    """Identities count up from 1. A refusal has identity 0."""

    identity: int
    sha256: str
    error: Error = Error.NONE


class Generator:
    """One workspace and the grid that classification reads. Use it from one thread at a time."""

    def __init__(self) -> None:
        self.workspace = Workspace()
        self.grid: Grid | None = None
        self.accepted: Acceptance | None = None
        self._control = new_control()
        self._flags = np.zeros(MAX_CANDIDATES, np.uint8)

    def generate(self, settings: Settings) -> Outcome:
        if error := check_settings(settings):
            return Outcome(b"", error)
        return self._build(settings, None)

    def process_mask(
        self, mask: Any, width: int, height: int, smoothing_steps: int, minimum_region_size: int
    ) -> Outcome:
        cells, error = read_mask(mask, width, height, smoothing_steps, minimum_region_size)
        if error:
            return Outcome(b"", error)
        return self._build(
            Settings(0, width, height, 0, smoothing_steps, minimum_region_size), cells
        )

    def accept_grid(self, cells: Any, width: int, height: int) -> Acceptance:
        """Classify against exactly these cells, until the next acceptance."""
        own_cells, error = read_mask(cells, width, height)
        if error:
            return Acceptance(0, "", error)
        self.grid = Grid(own_cells, int(width), int(height))
        identity = self.accepted.identity + 1 if self.accepted else 1
        self.accepted = Acceptance(identity, self.grid.sha256)
        return self.accepted

    def classify_positions(
        self, positions: Any, radii: Any, origin: Any, cell_size: float
    ) -> Outcome:
        """One flag for each (x, y, z). Contiguous float32 arrays are read in place."""
        try:
            positions, radii, origin = (
                _as_float32(positions),
                _as_float32(radii),
                _as_float32(origin),
            )
        except (TypeError, ValueError, OverflowError):
            return Outcome(b"", Error.SIZE_MISMATCH)
        if positions.shape == (0,):
            positions = positions.reshape(0, 3)
        if radii.ndim != 1 or positions.shape != (len(radii), 3) or origin.shape != (3,):
            return Outcome(b"", Error.SIZE_MISMATCH)
        if len(radii) > MAX_CANDIDATES:
            return Outcome(b"", Error.CAPACITY)
        if not _is_cell_size(cell_size):
            return Outcome(b"", Error.CELL_SIZE)
        if self.grid is None:
            return Outcome(b"", Error.NO_GRID)
        rows = np.frombuffer(self.grid.cells, np.uint8).reshape(self.grid.height, self.grid.width)
        kernel.classify(rows, positions, radii, origin, float(cell_size), self._flags)
        return Outcome(self._flags[: len(radii)].tobytes())

    def _build(self, settings: Settings, mask: bytes | None) -> Outcome:
        status, view = self.workspace.build(settings, self._control, mask)
        if status != kernel.DONE:
            return Outcome(b"", Error.VALIDATION)
        cells = view.tobytes()
        if self.accepted is None:
            self.grid = Grid(cells, int(settings.width), int(settings.height))
        return Outcome(cells)


def _as_float32(values: Any) -> np.ndarray:
    with np.errstate(over="ignore"):  # too large for float32 is infinite, and so blocked
        return np.require(values, np.float32, ["C_CONTIGUOUS", "ALIGNED", "ENSUREARRAY"])


def _is_cell_size(value: Any) -> bool:
    if isinstance(value, bool) or not isinstance(value, Real):
        return False
    try:
        return 0 < float(value) <= sys.float_info.max
    except OverflowError:
        return False
