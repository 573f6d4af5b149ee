"""The Khronos validator from npm, as an oracle."""

import base64
import json
import os
import subprocess
from pathlib import Path
from typing import NamedTuple

from stepseal.gltf.validate import validate_bytes

SCRIPT = """
const validator = require(process.argv[1]);
async function judge({entry, files}) {
  const bytes = name => new Uint8Array(Buffer.from(files[name], "base64"));
  const {issues, info} = await validator.validateBytes(bytes(entry), {
    format: entry.split(".").pop(),
    externalResourceFunction: async uri => bytes(decodeURIComponent(uri)),
  });
  const errors = issues.messages.filter(m => m.severity == 0).map(m => m.code);
  return [errors, errors.length ? null : info.totalTriangleCount];
}
(async () => {
  for (const line of require("fs").readFileSync(0, "utf8").split("\\n")) {
    const crash = new Promise(settle => process.once("uncaughtException", () => settle(null)));
    const answer = judge(JSON.parse(line)).catch(() => null);
    console.log(JSON.stringify(await Promise.race([answer, crash])));
    process.removeAllListeners("uncaughtException");
  }
})();
"""


class Answer(NamedTuple):
    codes: set[str]  # of the errors
    triangles: int | None  # stored, in a valid model


def khronos_answers(cases):
    """An answer for each (entry, files), or None where the validator crashed."""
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
    return [answer and Answer(set(answer[0]), answer[1]) for answer in answers]


def our_report(entry, files):
    def read(name):
        if name not in files:
            raise FileNotFoundError(name)
        return files[name]

    return validate_bytes(files[entry], entry, read)


def our_answer(entry, files):
    report = our_report(entry, files)
    return Answer(codes(report.errors), report.triangles and report.triangles.stored)


def is_comparable(entry, files):
    """Not if it is past one of our limits."""
    return "LIMIT_EXCEEDED" not in our_answer(entry, files).codes


def codes(issues):
    return {issue.code for issue in issues}


def case(draft, name="model.glb"):
    return name, draft.files(name)
