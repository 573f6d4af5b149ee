"""The `bunny` workload: `python -m tasks.bunny`."""

import math
import os
import tempfile
from pathlib import Path

from kernels.bunny.population import Population
from kernels.bunny.preset import Preset
from stepseal import workload
from tasks.bunny import campaigns
from tasks.bunny.faults import FAULTS

ARM_STEPS = 600_000  # for each arm: 600 frames of 1,000 bunnies


def main() -> None:
    preset = Preset(
        population=int(os.environ.get("COUNT", "1000")),
        speed=float(os.environ.get("SPEED", "1")),
        gravity=float(os.environ.get("GRAVITY", "750")),
        seed=int(os.environ.get("SEED", "1")),
    ).checked()
    create = FAULTS[name] if (name := workload.control()) else Population
    arm_frames = math.ceil(ARM_STEPS / max(1000, preset.population))
    with tempfile.TemporaryDirectory(dir=os.environ.get("STEPSEAL_SCRATCH")) as scratch:
        results = {
            "measured": campaigns.measured(create, preset),
            "arms": campaigns.arms(create, preset, arm_frames),
            "controls": campaigns.controls(create, preset, Path(scratch)),
        }
    workload.write_results(results)


if __name__ == "__main__":
    main()
