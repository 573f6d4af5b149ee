"""The `lab-cavern` workload: `python -m tasks.cavern.lab` runs game/campaigns/cavern in Godot."""

import os
import re
import shutil
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kernels.cavern.generator import Generator
from kernels.cavern.rules import Settings
from stepseal import workload
from stepseal.workload import require
from tasks import godot
from tasks.cavern.lab_faults import FAULTS
from tasks.cavern.probes import Placement, Probe, ask, probes_for
from tasks.labs import campaign
from tasks.labs.project import Project, scratch_project
from tasks.native import library

Results = dict[str, Any]

PLUGIN = (
    '\n[editor_plugins]\nenabled=PackedStringArray("res://campaigns/cavern/editor/plugin.cfg")\n'
)
RELOADS = 2


def _seed() -> int:
    return int(os.environ.get("SEED", "7"))


def scenes(project: Project) -> Results:
    """The expedition, played and then authored. It is drawn only in the run that keeps captures."""
    window = workload.capture_path("walk.webp") is not None
    played = campaign.run(project, "cavern/expedition", window=window)
    authored = campaign.run(project, "cavern/authoring", window=window)
    if window:
        pictures = played.pictures | authored.pictures
        walk = [path for name, path in pictures.items() if name.startswith("walk")]
        campaign.save_capture("walk.webp", walk, width=640)
        for name in ("win", "shape", "lab"):
            campaign.save_capture(f"{name}.jpg", [pictures[name]])
    return played.results | authored.results


def parity(project: Project) -> Results:
    """Godot compares the library with GDScript, and here it is compared with the Python kernel."""
    probes = probes_for(Settings(seed=_seed()))
    report = campaign.run(project, "cavern/parity", {"probes": list(map(_encode, probes))})
    generator = Generator()
    outcomes = (ask(generator, probe) for probe in probes)
    expected = [[int(error), workload.digest(data)] for data, error in outcomes]
    require(report.results["answers"] == expected, "the library differs from the Python kernel")
    return {"probes": len(probes), "answers": workload.digest(repr(expected).encode())}


def _encode(probe: Probe) -> dict[str, Any]:
    if isinstance(probe, Settings):
        return {"method": "generate", "buffers": [], "numbers": probe}
    if not isinstance(probe, Placement):
        return {"method": "process_mask", "buffers": [probe.mask.hex()], "numbers": probe[1:]}
    rows = [[axis for position in probe.positions for axis in position], probe.radii, probe.origin]
    buffers = [struct.pack(f"<{len(row)}f", *row).hex() for row in map(list, rows)]
    buffers.append(struct.pack("<d", probe.cell_size).hex())
    return {"method": "classify_positions", "buffers": buffers, "numbers": []}


def background(project: Project) -> Results:
    report = campaign.run(project, "cavern/background", {"seed": _seed()})
    workload.measure(**report.measurements)
    return report.results


def bake(project: Project) -> Results:
    return campaign.run(project, "cavern/bake").results


def editor(project: Project) -> Results:
    libraries = [str(_another_library(project, number)) for number in range(RELOADS)]
    with (project.game / "project.godot").open("a", encoding="utf-8") as settings:
        settings.write(PLUGIN)
    return campaign.run_godot(project, ["--editor"], {"libraries": libraries}).results


def _another_library(project: Project, number: int) -> Path:
    """As after an edit to the host: the same behaviour, with a new build id."""
    folder = project.root / f"edit{number}"
    host = shutil.copytree(library.HOST, folder / "native")
    (host / "edit.h").write_text(f"// {number}\n", encoding="utf-8")
    library.build(folder, project.parts, host)
    return folder / "bin" / library.FILE_NAME


def baked_play(project: Project) -> Results:
    """The command line that an exported game is checked with."""
    arguments = ["--fixed-fps", "60", "--", "--lab=cavern", "--play-baked"]
    finished = godot.run(arguments, cwd=project.game, home=project.home)
    campaign.require_pass(finished, "BAKE_PLAY_PASS")
    return dict(re.findall(r"\b(cave|markers)=(\w+)", finished.output))


def speed(project: Project) -> Results:
    arm = workload.choice("ARM", "native", "gdscript", "background")
    report = campaign.run(project, "cavern/speed", {"arm": arm, "size": int(os.environ["SIZE"])})
    workload.measure(**report.measurements)
    return report.results


CAMPAIGNS: dict[str, Callable[[Project], Results]] = {
    each.__name__: each for each in (scenes, parity, background, bake, editor, baked_play, speed)
}


def main() -> None:
    chosen = CAMPAIGNS[workload.choice("CAMPAIGN", *CAMPAIGNS)]
    control = workload.control()
    with scratch_project(FAULTS[control] if control else None) as project:
        workload.write_results(chosen(project))


if __name__ == "__main__":
    main()
