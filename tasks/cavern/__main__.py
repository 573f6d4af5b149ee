"""The `cavern` workload: `python -m tasks.cavern`.

Each campaign requires what must hold as it goes, and returns only what is the same on every run.
"""

import os
import tempfile
from pathlib import Path
from typing import Any

from kernels.cavern.rules import Settings
from stepseal import workload
from tasks.cavern import background, baking, journey, parity
from tasks.cavern.parts import choose_parts


def main() -> None:
    settings = Settings(
        seed=int(os.environ.get("SEED", "7")),
        width=int(os.environ.get("WIDTH", "96")),
        height=int(os.environ.get("HEIGHT", "64")),
        fill_percent=int(os.environ.get("FILL", "49")),
    )
    workspace = workload.choice("WORKSPACE", "fresh", "used")
    parts = choose_parts(workload.control(), used=workspace == "used")
    with tempfile.TemporaryDirectory(dir=os.environ.get("STEPSEAL_SCRATCH")) as scratch:
        folder = Path(scratch)
        results: dict[str, Any]
        if workload.choice("CAMPAIGN", "kernel", "bake") == "bake":
            results = {
                "bake": baking.campaign(parts, settings, folder / "committed.json"),
                "expedition": journey.baked_campaign(parts, settings, folder),
            }
        else:
            results = {
                "parity": parity.campaign(parts, settings),
                "lifecycle": background.lifecycle_campaign(parts, settings),
                "background": background.campaign(parts, settings),
                "expedition": journey.campaign(parts, settings, folder),
            }
    workload.write_results(results)


if __name__ == "__main__":
    main()
