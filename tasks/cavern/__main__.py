"""The `cavern` workload: `python -m tasks.cavern`.

Each campaign requires what must hold as it goes, and returns only what is the same on every run.
"""

import os
import tempfile
from pathlib import Path
from typing import Any

from kernels.cavern.rules import Settings
from stepseal import workload
from tasks.cavern import background, baking, parity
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
    results: dict[str, Any]
    if workload.choice("CAMPAIGN", "kernel", "bake") == "bake":
        with tempfile.TemporaryDirectory(dir=os.environ.get("STEPSEAL_SCRATCH")) as scratch:
            results = {"bake": baking.campaign(parts, settings, Path(scratch, "committed.json"))}
    else:
        results = {
            "parity": parity.campaign(parts, settings),
            "lifecycle": background.lifecycle_campaign(parts, settings),
            "background": background.campaign(parts, settings),
        }
    workload.write_results(results)


if __name__ == "__main__":
    main()
