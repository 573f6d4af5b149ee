"""The Khronos validator from npm, as an oracle."""

import base64
import json
import os
import subprocess
from pathlib import Path

from stepseal.gltf.validate import validate_bytes

SCRIPT = """
const validator = require(process.argv[1]);
async function judge({entry, files}) {
  const bytes = name => new Uint8Array(Buffer.from(files[name], "base64"));
  const {issues} = await validator.validateBytes(bytes(entry), {
    format: entry.split(".").pop(),
    externalResourceFunction: async uri => bytes(decodeURIComponent(uri)),
  });
  const codes = severity => issues.messages.filter(m => m.severity == severity).map(m => m.code);
  return [codes(0), codes(1)];
}
(async () => {
  for (const line of require("fs").readFileSync(0, "utf8").split("\\n")) {
    const crash = new Promise(settle => process.once("uncaughtException", () => settle(null)));
    console.log(JSON.stringify(await Promise.race([judge(JSON.parse(line)).catch(() => null), crash])));
    process.removeAllListeners("uncaughtException");
  }
})();
"""


def khronos_codes(cases):
    """For each (entry, files): the sets of error and warning codes, or None if it crashed."""
    package = Path(os.environ["STEPSEAL_NODE_MODULES"]) / "gltf-validator"
    lines = "\n".join(
        json.dumps(
            {"entry": entry, "files": {k: base64.b64encode(v).decode() for k, v in files.items()}}
        )
        for entry, files in cases
    )
    argv = ["node", "-e", SCRIPT, str(package)]
    done = subprocess.run(argv, input=lines, capture_output=True, encoding="utf-8", check=True)
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(answers) == len(cases)
    return [answer and (set(answer[0]), set(answer[1])) for answer in answers]


def our_report(entry, files):
    def read(name):
        if name not in files:
            raise FileNotFoundError(name)
        return files[name]

    return validate_bytes(files[entry], entry, read)


def codes(issues):
    return {issue.code for issue in issues}
