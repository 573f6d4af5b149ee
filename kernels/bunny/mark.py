"""The bunny mark's controls. A call that is refused, or runs out of memory, changes nothing."""

from collections.abc import Callable

from kernels.bunny.arms import ARMS
from kernels.bunny.population import Population
from kernels.bunny.preset import Preset
from kernels.common.limits import within

MAX_FRAMES = 2**31 - 1  # in one call


class Mark:
    """Assigning to `preset` edits it, as in an inspector. Only `apply_preset` reads it."""

    def __init__(
        self,
        preset: Preset,
        mode: str = "compiled_whole_buffer",
        create: Callable[[Preset], Population] = Population,
    ) -> None:
        self.mode = _checked_mode(mode)
        self.population = create(preset)
        self.preset = self._applied = preset
        self._create = create

    @property
    def history(self) -> str:
        return "replayable" if self.population.replayable else "custom"

    def advance(self, frames: int = 1) -> None:
        if not within(frames, 0, MAX_FRAMES):
            raise ValueError(f"frames: expected an integer from 0 to {MAX_FRAMES}, got {frames!r}")
        for _ in range(frames):
            ARMS[self.mode](self.population)

    def set_mode(self, mode: str) -> None:
        _checked_mode(mode)
        self._restart(self.population.preset)
        self.mode = mode

    def set_count(self, count: int) -> None:
        self._restart(self.population.preset._replace(population=count))

    def retune(self, speed: float, gravity: float) -> None:
        self.population.retune(speed, gravity)

    def apply_preset(self) -> None:
        self._restart(self.preset)
        self._applied = self.preset

    def reset(self) -> None:
        """Start again from the values that were last applied."""
        self._restart(self._applied)

    def close(self) -> None:
        self.population.destroy()

    def _restart(self, preset: Preset) -> None:
        # The replacement is made first, so that a failure leaves the old population running.
        retired, self.population = self.population, self._create(preset)
        retired.destroy()


def _checked_mode(mode: str) -> str:
    if not isinstance(mode, str) or mode not in ARMS:
        raise ValueError(f"mode: expected one of {', '.join(ARMS)}; got {mode!r}")
    return mode
