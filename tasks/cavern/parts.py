"""The parts under test, and the faulty ones that the negative controls put in their place.

A control breaks the subject, never the check: the campaigns don't know that one is planted.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from kernels.cavern.bake import Baker
from kernels.cavern.generator import Generator
from kernels.cavern.rules import Outcome, Settings
from kernels.cavern.worker import Teardown, Worker

# Leaves thousands of runs and regions behind in a workspace.
LITTER = Settings(99, 1024, 1024, fill_percent=50, smoothing_steps=1, minimum_region_size=2)


@dataclass(frozen=True)
class Parts:
    generator: Callable[[], Generator] = Generator
    worker: Callable[[], Worker] = Worker
    baker: Callable[..., Baker] = Baker


def choose_parts(control: str | None = None, *, used: bool = False) -> Parts:
    parts = Parts(_used_generator) if used else Parts()
    return replace(parts, **CONTROLS[control]) if control else parts


def _used_generator() -> Generator:
    earlier, generator = Generator(), Generator()
    earlier.generate(LITTER)
    generator.workspace = earlier.workspace
    return generator


def _flip_last(outcome: Outcome) -> Outcome:
    if not outcome.data:
        return outcome
    return Outcome(outcome.data[:-1] + bytes([outcome.data[-1] ^ 255]))


class FlipsACell(Generator):
    def generate(self, settings: Settings) -> Outcome:
        return _flip_last(super().generate(settings))


class FlipsAFlag(Generator):
    def classify_positions(self, *arguments: Any, **named: Any) -> Outcome:
        return _flip_last(super().classify_positions(*arguments, **named))


class WritesBeforeChecking(Generator):
    def process_mask(self, *arguments: Any, **named: Any) -> Outcome:
        self.workspace.grids[1][-1] ^= 1
        return super().process_mask(*arguments, **named)


class IgnoresCancel(Worker):
    def cancel(self) -> None:
        self.debug_hold(0)


class KeepsItsWorkspace(Worker):
    def destroy(self, seconds: float = 60) -> Teardown:
        self.kept = self._workspace
        return super().destroy(seconds)


class TearsTheAsset(Baker):
    def cancel(self) -> None:
        if self.writing:
            self.asset.write_bytes(self.asset.read_bytes()[:100])
        super().cancel()


CONTROLS: dict[str, dict[str, Any]] = {
    "flipped_cell": {"generator": FlipsACell},
    "flipped_flag": {"generator": FlipsAFlag},
    "write_before_check": {"generator": WritesBeforeChecking},
    "ignored_cancel": {"worker": IgnoresCancel},
    "leaked_workspace": {"worker": KeepsItsWorkspace},
    "torn_asset": {"baker": TearsTheAsset},
}
