"""A Godot project that exists for one job, so that the user's own is never opened."""

import contextlib
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from stepseal.engines.godot.game import BINARY_RESOURCES, GAME_FILE, RES, SCRIPTS, TEXT_RESOURCES
from stepseal.engines.godot.program import Godot
from stepseal.engines.godot.variant import Config, parse_config, write_config
from stepseal.process.running import Finished
from stepseal.storage.atomic import write_bytes
from stepseal.storage.paths import folded

_RUNS_WITHOUT_TEXT = ("4.6.",)  # the versions where that was tried
_MAY_HOLD_SCRIPTS = (*SCRIPTS, *TEXT_RESOURCES, *BINARY_RESOURCES)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


class Placed(NamedTuple):
    """A model at its path in the game, with its sidecars and all that they use.

    Paths are from the game's folder. One that ends in a slash is a folder that must exist, and a
    project.godot holds only the settings that this model needs.
    """

    path: str
    files: Mapping[str, bytes]
    extracts: Mapping[str, bytes] = {}  # the pictures that Godot will write beside it

    @property
    def res(self) -> str:
        return RES + self.path


def compatible_groups(models: Sequence[Placed], most: int) -> list[list[int]]:
    """The models' numbers, in groups that never want two different files at one path."""
    groups: list[tuple[list[int], dict[str, tuple[str, bytes]]]] = []
    for number, model in enumerate(models):
        files = {**model.extracts, **model.files}
        wanted = {folded(path): (path, data) for path, data in files.items()}
        wanted.pop(GAME_FILE, None)
        for numbers, held in groups:
            if len(numbers) < most and all(held.get(k, file) == file for k, file in wanted.items()):
                numbers.append(number)
                held.update(wanted)
                break
        else:
            groups.append(([number], wanted))
    return [numbers for numbers, _ in groups]


class Scratch:
    def __init__(self, godot: Godot, folder: Path, *, has_scripts: bool) -> None:
        self.godot = godot
        self.has_scripts = has_scripts  # of the game's
        self.folder = folder
        self.output = ""  # of every start so far

    def write(self, files: Mapping[str, bytes]) -> None:
        for path, data in files.items():
            if path.endswith("/"):
                (self.folder / path).mkdir(parents=True, exist_ok=True)
            else:
                write_bytes(self.folder / path, data, durable=False)

    def run(self, arguments: Sequence[str]) -> Finished:
        finished = self.godot.run(["--path", str(self.folder), *arguments])
        self.output += _COLOUR_CODE.sub("", finished.output) + "\n"
        return finished

    @property
    def import_arguments(self) -> list[str]:
        """The editor spends a second or two on fonts, which only an import script could miss."""
        arguments = self.godot.adapter.import_arguments(self.folder)
        if self.has_scripts or not self.godot.version.startswith(_RUNS_WITHOUT_TEXT):
            return arguments
        return [*arguments, "--text-driver", "Dummy"]

    def import_all(self) -> Finished:
        """Its exit code says little: only loading a model shows that it was imported."""
        return self.run(self.import_arguments)


@contextlib.contextmanager
def scratch_project(godot: Godot, models: Sequence[Placed]) -> Iterator[Scratch]:
    """A new project that holds one of `compatible_groups`, ready for `import_all`."""
    godot.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=godot.folder, ignore_cleanup_errors=True) as folder:
        contents = {name: text.encode() for name, text in godot.adapter.files.items()}
        settings: Config = parse_config(contents[GAME_FILE], GAME_FILE)
        for model in models:
            contents |= model.files
            for name, values in parse_config(model.files.get(GAME_FILE, b""), GAME_FILE).items():
                settings.setdefault(name, {}).update(values)
        has_scripts = any(path.lower().endswith(_MAY_HOLD_SCRIPTS) for path in contents)
        scratch = Scratch(godot, Path(folder), has_scripts=has_scripts)
        scratch.write(contents | {GAME_FILE: write_config(settings)})
        yield scratch
