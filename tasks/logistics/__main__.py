"""The `logistics` workload: `python -m tasks.logistics`."""

import os

from kernels.logistics.post import Post
from stepseal import workload
from tasks.logistics import campaigns, scenarios
from tasks.logistics.faults import FAULTS


def main() -> None:
    seed, stride = int(os.environ.get("SEED", "1")), int(os.environ.get("STRIDE", "1"))
    make = FAULTS[name] if (name := workload.control()) else Post
    reference = scenarios.reference(seed)
    city = scenarios.city(seed, side=40, workers=int(os.environ.get("WORKERS", "12")), jobs=150)
    results = {
        "reference": campaigns.deliveries(make, reference, stride),
        "city": campaigns.deliveries(make, city, stride),
        "refusals": campaigns.refusals(make, reference),
        "paused_ticks": campaigns.pacing(make, reference),
    }
    workload.write_results(results)


if __name__ == "__main__":
    main()
