"""A real Godot for tests: 4 under the marker `godot`, and 3 under `godot3`.

game = Game(tmp_path / "game", tmp_path / "home").write({"a.glb": glb()})
game.import_all()  # about 8 s whatever it holds, so share one in a module's fixture
game.value('return load("res://a.glb").instantiate().get_child_count()')
"""

import json
import os
import textwrap
from pathlib import Path

from stepseal import process

GODOT = os.environ.get("STEPSEAL_GODOT", "godot")
GODOT3 = os.environ.get("STEPSEAL_GODOT3", "godot3-server")
TIMEOUT = 600
PROJECT = "config_version=5\n"

# quit() comes first, or an error in the script would leave Godot running.
_SCRIPT = """\
extends SceneTree
func _initialize():
    quit()
    print("VALUE ", JSON.stringify(value()))
func value():
{}
"""


class Game:
    """A Godot 4 project, made if it isn't there. The editor's files go to `home`."""

    def __init__(self, folder, home=None):
        self.folder = Path(folder)
        self.home = Path(home or self.folder.with_name(f".{self.folder.name}-home"))
        if not (self.folder / "project.godot").exists():
            self.write({"project.godot": PROJECT})

    def write(self, files):
        for path, content in files.items():
            file = self.folder / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        return self

    def run(self, *arguments):
        """Headless. Gives a `Finished`."""
        argv = [GODOT, "--headless", "--path", self.folder, *arguments]
        return process.run(argv, cwd=self.folder, home=self.home, timeout=TIMEOUT)

    def import_all(self):
        finished = self.run("--import")
        assert finished.code == 0, finished.output
        return finished

    def script(self, source, *arguments):
        """Run a script that extends SceneTree. It is kept outside the project."""
        self.home.mkdir(parents=True, exist_ok=True)
        file = self.home / "script.gd"
        file.write_text(textwrap.dedent(source), encoding="utf-8")
        return self.run("--script", file, "--", *arguments)

    def value(self, body):
        """What the body of a GDScript function returns, through JSON. Indent it with spaces."""
        output = self.script(_SCRIPT.format(textwrap.indent(textwrap.dedent(body), "    "))).output
        assert "VALUE " in output and "SCRIPT ERROR" not in output, output
        return json.loads(output.rpartition("VALUE ")[2].splitlines()[0])
