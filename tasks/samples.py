"""The `samples` check: every sample model passes step 15 in the real Godot, in a scratch copy.

The project itself stays on the `builtin` engine, so that building it needs no Godot.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import yaml

from stepseal import process
from stepseal.workload import require
from tasks.godot import find_godot

ROOT = Path(__file__).resolve().parents[1]
ENGINE_STEP = 15


def copy_project(copy: Path) -> int:
    """The sample with `engine: {kind: godot}`. Returns how many models it has."""
    made = shutil.ignore_patterns("__pycache__", ".godot", "bin")
    for folder in ("game", "kernels", "models"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=made)
    policy = yaml.safe_load((ROOT / "pipeline.yaml").read_bytes())
    policy["engine"] = {"kind": "godot", "command": find_godot()}
    (copy / "pipeline.yaml").write_text(yaml.safe_dump(policy, sort_keys=False), encoding="utf-8")
    return len(policy["models"])


def refused_steps(copy: Path) -> list[set[int]]:
    """For each model, the steps that the gate refuses it for."""
    with process.start([sys.executable, "-m", "stepseal", "gate", "--json"], cwd=copy) as gate:
        models = json.load(gate.stdout)["models"]
    return [{refusal["step"] for refusal in model["refusals"]} for model in models]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch)
        count = copy_project(copy)
        demanded = [ENGINE_STEP in steps for steps in refused_steps(copy)]
        require(demanded == [True] * count, "the gate took a builtin pass for Godot's")
        built = process.run([sys.executable, "-m", "stepseal", "build"], cwd=copy)
        print(built.output)
        require(built.code == 0, "a sample failed in Godot")
        require(refused_steps(copy) == [set()] * count, "the gate refuses a sample")
    print(f"SAMPLES_PASS, {count} models")


if __name__ == "__main__":
    main()
