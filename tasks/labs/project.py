"""Copies of game/ for Godot to run, so that it writes nothing into the checkout.

`python -m tasks.labs.project` is a lab workload's `prepare`. Run by hand, a harness prepares
.stepseal/labs instead, and later runs rebuild and import only what changed.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from stepseal.workload import require
from tasks import godot
from tasks.native import library
from tasks.stages import run_if_stale

ROOT = Path(__file__).resolve().parents[2]
GAME = ROOT / "game"
MADE_FOLDERS = (".godot", "bin")
MADE_SUFFIXES = (".uid", ".import")
LOADED_AS_TEXT = (".gd", ".gdshader", ".tscn", ".tres")  # Godot needs no import to see an edit


class Fault(NamedTuple):
    """A negative control: one edit to a file under game/ or native/, made in a run's own copy."""

    file: str
    old: str
    new: str


class Project(NamedTuple):
    """A folder that holds a copy of game/, the library's parts, and a home for Godot."""

    root: Path

    @property
    def game(self) -> Path:
        return self.root / "game"

    @property
    def parts(self) -> Path:
        return self.root / "parts"

    @property
    def home(self) -> Path:
        return self.root / "home"

    def update(self, source: Path = GAME, *, models: bool = False, native: bool = True) -> None:
        """Copy what changed, build the library, and import if Godot has to."""
        files = _mirror(source, self.game, () if models else ("models",))
        if native:
            library.build(self.game, self.parts)
        inputs = [godot.version(), *filter(None, map(_as_the_import_sees, files))]
        cache = self.game / ".godot/global_script_class_cache.cfg"
        run_if_stale(self.root / "import.stamp", inputs, [cache], self._import)

    def plant(self, fault: Fault) -> None:
        in_host = fault.file.startswith("native/")
        if in_host:
            shutil.copytree(library.HOST, self.root / "native")
        path = self.root / fault.file
        text = path.read_text(encoding="utf-8")
        require(text.count(fault.old) == 1, f"{fault.file} must hold {fault.old!r} once")
        path.write_text(text.replace(fault.old, fault.new), encoding="utf-8")
        if in_host:
            library.build(self.game, self.parts, self.root / "native")

    def _import(self) -> None:
        if (self.game / "bin").is_dir():
            # Listed first, so that Godot loads the library at its start and not half-way through.
            (self.game / ".godot").mkdir(exist_ok=True)
            listing = self.game / ".godot/extension_list.cfg"
            listing.write_text("res://bin/kernels.gdextension\n", encoding="utf-8")
        godot.require_clean(godot.run(["--import"], cwd=self.game, home=self.home))


def prepare(*, models: bool = False) -> Project:
    by_hand = ROOT / ".stepseal" / ("labs-with-models" if models else "labs")
    project = Project(Path(os.environ.get("STEPSEAL_BUILD") or by_hand))
    project.update(models=models)
    return project


@contextmanager
def scratch_project(fault: Fault | None = None, *, models: bool = False) -> Iterator[Project]:
    """This run's own copy of the prepared project, with an empty home."""
    prepared = prepare(models=models)
    with tempfile.TemporaryDirectory(dir=os.environ.get("STEPSEAL_SCRATCH")) as scratch:
        project = Project(Path(scratch))
        shutil.copytree(prepared.game, project.game)
        shutil.copytree(prepared.parts, project.parts, ignore=shutil.ignore_patterns("home"))
        if fault:
            project.plant(fault)
        yield project


def _sources(game: Path, left_out: tuple[str, ...]) -> list[Path]:
    files = (path.relative_to(game) for path in game.rglob("*") if path.is_file())
    folders = (*MADE_FOLDERS, *left_out)
    return sorted(f for f in files if f.parts[0] not in folders and f.suffix not in MADE_SUFFIXES)


def _mirror(source: Path, target: Path, left_out: tuple[str, ...]) -> list[Path]:
    """Make `target` hold the files of `source`, and list them there."""
    names, listing = _sources(source, left_out), target.with_name("copied.txt")
    earlier = listing.read_text(encoding="utf-8").splitlines() if listing.is_file() else []
    for name in set(map(Path, earlier)) - set(names):
        (target / name).unlink(missing_ok=True)
    for name in names:
        data, copy = (source / name).read_bytes(), target / name
        if not copy.is_file() or copy.read_bytes() != data:
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(data)
    if earlier != list(map(str, names)):
        listing.write_text("\n".join(map(str, names)), encoding="utf-8")
    return [target / name for name in names]


def _as_the_import_sees(path: Path) -> Path | str:
    if path.suffix not in LOADED_AS_TEXT:
        return path
    declared = re.search(r"^class_name .*\n.*", path.read_text(encoding="utf-8"), re.MULTILINE)
    return f"{path} {declared[0]}" if declared else ""


if __name__ == "__main__":
    prepare()
