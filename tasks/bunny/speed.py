"""One arm of the `bunny-speed` workload: `python -m tasks.bunny.speed`.

Every arm spawns the bunnies, runs them, and reports the digest of its instance buffer.
"""

import os
from collections.abc import Callable

from kernels.bunny import oracle
from kernels.bunny.preset import Preset
from stepseal import workload
from tasks.timing import mean_cpu_time

STEPS = 600_000  # 600 frames of 1,000 bunnies


def load_arm(arm: str, preset: Preset, frames: int) -> Callable[[], bytes]:
    if arm == "oracle":
        legs = [(frames, preset.speed, preset.gravity)]
        return lambda: b"".join(
            oracle.replay(oracle.born(preset.seed, index), legs).instance_bytes()
            for index in range(preset.population)
        )
    from kernels.bunny.mark import Mark  # slow to load, and the oracle's arm has no need of it

    def play() -> bytes:
        mark = Mark(preset, arm)
        mark.advance(frames)
        return mark.population.instances.tobytes()

    return play


def main() -> None:
    preset = Preset(int(os.environ.get("COUNT", "1000"))).checked()
    arm = os.environ.get("ARM", "compiled_whole_buffer")
    instances, seconds = mean_cpu_time(load_arm(arm, preset, max(1, STEPS // preset.population)))
    workload.measure(seconds=seconds)
    workload.write_results({"payload": workload.digest(instances)})


if __name__ == "__main__":
    main()
