"""Step 15 for the corpus's game models, against a bare `godot --import` of the same files.

Each is timed from start to exit, in a project that Godot has never opened.

    STEPSEAL_CORPUS=... python -m benchmarks.import_speed [ROUNDS]
"""

import json
import os
import posixpath
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import yaml

from benchmarks.commands import Cost, Table, cost_of, in_turn, script
from benchmarks.native import verdict
from stepseal import process

GODOT = os.environ.get("STEPSEAL_GODOT", "godot")


def write_project(root: Path, corpus: Path) -> int:
    """The models go into art/, which is also the bare import's project."""
    models = {}
    for number, entry in enumerate(json.loads((corpus / "expected.json").read_bytes())):
        if entry["kind"] == "game":
            folder = posixpath.dirname(entry["path"])
            used = [posixpath.normpath(f"{folder}/{name}") for name in entry["references"]]
            for path in (entry["path"], *used):
                (root / "art" / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(corpus / path, root / "art" / path)
            models[f"m{number}"] = {
                "class": "any",
                "source": f"art/{entry['path']}",
                "brief": "A model of the corpus.",
                "author": "See the corpus",
                "licence": "CC0-1.0",
                "replaces": {"nothing": "It is measured."},
            }
    rules = {"kind": "scenery", "triangles": {"target": 10**6, "cap": 10**6}}
    policy = {"format": 1, "engine": {"kind": "godot", "command": GODOT}, "models": models}
    text = yaml.safe_dump(policy | {"classes": {"any": rules}})
    (root / "pipeline.yaml").write_text(text, encoding="utf-8")
    return len(models)


def main() -> int:
    rounds = int(sys.argv[1]) if sys.argv[1:] else 5
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        count = write_project(root, Path(os.environ["STEPSEAL_CORPUS"]).resolve())
        cost_of([script("stepseal"), "build"], root)

        def bare() -> Cost:
            shutil.rmtree(root / "bare", ignore_errors=True)
            game = shutil.copytree(root / "art", root / "bare")
            (game / "project.godot").write_bytes(b"config_version=5\n")
            argv = [GODOT, "--headless", "--path", game, "--import"]
            finished = process.run(argv, cwd=root, home=root / "home", timeout=600)
            assert finished.code == 0, finished.output
            return Cost(finished.seconds, 0)

        step = partial(cost_of, [script("stepseal"), "godot"], root)
        ours, theirs = in_turn([step, bare], rounds)
    table = Table()
    table.row(f"Step 15, {count} models", "`godot --import`", ours.seconds, theirs.seconds, 1.3)
    return verdict(table.met)


if __name__ == "__main__":
    sys.exit(main())
