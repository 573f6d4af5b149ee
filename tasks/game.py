"""The `game` check. It plays game/smoke.gd in a copy, so that Godot writes nothing here."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from stepseal import process
from tasks.godot import find_godot

GAME = Path(__file__).parents[1] / "game"


def installed_models(game: Path) -> list[str]:
    lines = []
    for path in sorted(game.glob("models/**/*.manifest.json")):
        manifest = json.loads(path.read_bytes())
        model = (path.parent / manifest["file"]).relative_to(game)
        lines.append(f"{manifest['kind']} res://{model.as_posix()}")
    return lines


def play(game: Path) -> process.Finished:
    godot = find_godot()
    with tempfile.TemporaryDirectory() as scratch:
        copy, home = Path(shutil.copytree(game, Path(scratch, "game"))), Path(scratch, "home")
        if "\n3." in "\n" + process.run([godot, "--version"], cwd=copy, home=home).output:
            unseen, importing = "--no-window", ["--export-pack", "smoke", f"{scratch}/smoke.pck"]
        else:
            unseen, importing = "--headless", ["--import"]
        process.run([godot, unseen, *importing], cwd=copy, home=home)
        models = {"MODELS": "\n".join(installed_models(copy))}
        return process.run(
            [godot, unseen, "-s", "smoke.gd"], cwd=copy, home=home, env=models, timeout=120
        )


if __name__ == "__main__":
    finished = play(GAME)
    print(finished.output)
    sys.exit(finished.code)
