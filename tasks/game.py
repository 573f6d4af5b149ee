"""The `game` check: game/campaigns/smoke.gd, in a copy that has the models and no library."""

import json
import sys
import tempfile
from pathlib import Path

from stepseal import process
from tasks import godot
from tasks.labs.project import GAME, Project


def installed_models(game: Path) -> list[str]:
    lines = []
    for path in sorted(game.glob("models/**/*.manifest.json")):
        manifest = json.loads(path.read_bytes())
        model = (path.parent / manifest["file"]).relative_to(game)
        lines.append(f"{manifest['kind']} res://{model.as_posix()}")
    return lines


def play(game: Path) -> process.Finished:
    with tempfile.TemporaryDirectory() as scratch:
        project = Project(Path(scratch))
        project.update(game, models=True, native=False)
        models = {"MODELS": "\n".join(installed_models(project.game))}
        arguments = ["--script", "res://campaigns/smoke.gd"]
        return godot.run(arguments, cwd=project.game, home=project.home, env=models)


if __name__ == "__main__":
    finished = play(GAME)
    print(finished.output)
    sys.exit(finished.code)
