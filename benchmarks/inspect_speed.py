"""`stepseal inspect` against npm's gltf-validator, on the corpus's valid models.

Each takes all the models in one process, and is timed from start to exit.

    STEPSEAL_CORPUS=... STEPSEAL_NODE_MODULES=... python -m benchmarks.inspect_speed
"""

import json
import os
import sys
from functools import partial
from pathlib import Path

from benchmarks.commands import Table, cost_of, in_turn, script
from benchmarks.native import verdict

PEER = """
const fs = require("fs"), path = require("path"), validator = require(process.argv[1]);
(async () => {
  for (const file of process.argv.slice(2)) {
    const externalResourceFunction = async uri =>
      new Uint8Array(fs.readFileSync(path.join(path.dirname(file), decodeURIComponent(uri))));
    const bytes = new Uint8Array(fs.readFileSync(file));
    const report = await validator.validateBytes(bytes, {externalResourceFunction});
    if (report.issues.numErrors) process.exit(1);
  }
})();
"""


def main() -> int:
    corpus = Path(os.environ["STEPSEAL_CORPUS"]).resolve()
    entries = json.loads((corpus / "expected.json").read_bytes())
    files = [entry["path"] for entry in entries if entry["valid"]]
    package = Path(os.environ["STEPSEAL_NODE_MODULES"]).resolve() / "gltf-validator"
    rivals = [script("stepseal"), "inspect", "--json"], ["node", "-e", PEER, str(package)]
    ours, theirs = in_turn([partial(cost_of, argv + files, corpus) for argv in rivals], 7)
    table = Table()
    table.row(
        f"`inspect`, {len(files)} models", "`gltf-validator`", ours.seconds, theirs.seconds, 0.5
    )
    return verdict(table.met)


if __name__ == "__main__":
    sys.exit(main())
