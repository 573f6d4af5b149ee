"""`stepseal inspect` against npm's gltf-validator, on the corpus's valid models.

Each takes all the models in one process, and is timed from start to exit.

    STEPSEAL_CORPUS=... STEPSEAL_NODE_MODULES=... python benchmarks/inspect_speed.py
"""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROUNDS = 7
PEER = """
const fs = require("fs"), path = require("path"), validator = require(process.argv[1]);
(async () => {
  for (const file of process.argv.slice(2)) {
    const beside = async uri => fs.readFileSync(path.join(path.dirname(file), decodeURIComponent(uri)));
    const bytes = new Uint8Array(fs.readFileSync(file));
    const report = await validator.validateBytes(bytes, {externalResourceFunction: async uri => new Uint8Array(await beside(uri))});
    if (report.issues.numErrors) process.exit(1);
  }
})();
"""


def seconds(argv: list[str]) -> tuple[float, float]:
    """Wall time, and CPU time where the system counts it for children."""
    before, start = os.times(), time.perf_counter()
    subprocess.run(argv, check=True, stdout=subprocess.DEVNULL)
    wall, after = time.perf_counter() - start, os.times()
    return wall, sum(after[2:4]) - sum(before[2:4])


def main() -> None:
    corpus = Path(os.environ["STEPSEAL_CORPUS"])
    entries = json.loads((corpus / "expected.json").read_bytes())
    files = [str(corpus / entry["path"]) for entry in entries if entry["valid"]]
    package = Path(os.environ["STEPSEAL_NODE_MODULES"]) / "gltf-validator"
    ours = [sys.executable, "-c", "from stepseal.cli import main; main()", "inspect", "--json"]
    peer = ["node", "-e", PEER, str(package)]
    rounds = [(*seconds(ours + files), *seconds(peer + files)) for _ in range(ROUNDS)]
    wall, cpu, peer_wall, peer_cpu = map(statistics.median, zip(*rounds, strict=True))
    print(f"| {len(files)} models, median of {ROUNDS} | stepseal | gltf-validator | Ratio |")
    print("| --- | --- | --- | --- |")
    print(f"| Wall seconds | {wall:.2f} | {peer_wall:.2f} | {wall / peer_wall:.2f} |")
    if peer_cpu:
        print(f"| CPU seconds | {cpu:.2f} | {peer_cpu:.2f} | {cpu / peer_cpu:.2f} |")


if __name__ == "__main__":
    main()
