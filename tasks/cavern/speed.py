"""One arm of the `cavern-speed` workload: `python -m tasks.cavern.speed`.

Every arm reports the digest of its cave, so a claim stands only on equal bytes.
"""

import os

from kernels.cavern import oracle
from kernels.cavern.rules import Settings
from stepseal import workload
from tasks.timing import mean_cpu_time


def run_arm(arm: str, settings: Settings) -> tuple[bytes, float]:
    if arm == "python":
        return mean_cpu_time(lambda: oracle.generate(*settings)[0])
    from kernels.cavern.generator import Generator

    generator = Generator()
    generator.generate(settings)  # touches the workspace's pages
    return mean_cpu_time(lambda: generator.generate(settings).data)


def main() -> None:
    side = int(os.environ.get("SIZE", "512"))
    arm = workload.choice("ARM", "kernel", "python")
    cells, seconds = run_arm(arm, Settings(width=side, height=side))
    workload.require(len(cells) == side * side, "no cave was made")
    workload.measure(seconds=seconds)
    workload.write_results({"cave": workload.digest(cells)})


if __name__ == "__main__":
    main()
