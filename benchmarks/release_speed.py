"""`stepseal release` against a bare `godot --export-release` from a fresh clone.

Each is timed from start to exit, on a copy of a project whose models are installed.

    python -m benchmarks.release_speed [PROJECT] [PRESET] [ROUNDS]
"""

import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.commands import Cost, Table, cost_of, in_turn, script
from benchmarks.native import verdict
from stepseal import process
from stepseal.policy.load import load_project
from stepseal.release.export import editor_command, godot4, lend_templates
from stepseal.release.presets import find_preset, godot_game

UNUSED = shutil.ignore_patterns(".git", ".godot", ".stepseal", ".venv", ".*_cache", "node_modules")


def main(source: str = ".", name: str = "Linux", rounds: str = "5") -> int:
    with tempfile.TemporaryDirectory() as folder:
        top = Path(folder)
        project = load_project(shutil.copytree(source, top / "project", ignore=UNUSED))
        game, godot = godot_game(project), godot4(project)

        def bare() -> Cost:
            shutil.rmtree(top / "bare", ignore_errors=True)
            clone = shutil.copytree(project.root / game.folder, top / "bare/game", ignore=UNUSED)
            lend_templates(godot, game, find_preset(game, name), clone, top / "home", "release")
            export = ["--export-release", name, top / "bare/game.x86_64"]
            argv = [*editor_command(godot), "--headless", "--path", clone, *export]
            finished = process.run(argv, cwd=top, home=top / "home", timeout=600)
            assert finished.code == 0, finished.output
            return Cost(finished.seconds, 0)

        argv = [script("stepseal"), "release", name, "--to", str(top / "out/game.x86_64")]
        ours, theirs = in_turn([partial(cost_of, argv, project.root), bare], int(rounds))
    table = Table()
    table.row("`stepseal release`", "`godot --export-release`", ours.seconds, theirs.seconds, 1.5)
    return verdict(table.met)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
