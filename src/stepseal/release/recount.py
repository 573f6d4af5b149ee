"""Has Godot load each model from the pack, and count its triangles again."""

import json
from collections.abc import Iterator, Mapping
from importlib.resources import files
from pathlib import Path

from stepseal.engines.godot.game import RES
from stepseal.engines.godot.program import Godot
from stepseal.engines.godot.scratch import scratch_project
from stepseal.errors import StepsealError
from stepseal.release.cleared import Clearance
from stepseal.release.contents import Contents
from stepseal.release.export import LOGS, how_it_ended, run_editor
from stepseal.release.refusal import Refusal
from stepseal.release.stage import composed


def count_in_pack(godot: Godot, pack: Path, models: list[str], home: Path) -> dict[str, int | None]:
    """None for a model that doesn't load."""
    if not models:
        return {}
    with scratch_project(godot, []) as scratch:
        folder = scratch.folder
        probe = files("stepseal.engines.godot").joinpath(godot.adapter.script)
        scratch.write(
            {
                "probe.gd": probe.read_bytes(),
                "recount.gd": files("stepseal.release").joinpath("recount.gd").read_bytes(),
                "models.json": json.dumps([RES + each for each in models]).encode(),
            }
        )
        start: list[str | Path] = ["--path", folder, "--script", "res://recount.gd", "--"]
        report = folder / "counts.json"
        finished = run_editor(
            godot, [*start, pack, folder / "models.json", report], home, "count.log"
        )
        if finished.code or not report.is_file():
            raise StepsealError(
                f"Godot {how_it_ended(finished)} before it had loaded the models from the pack; "
                f"see {LOGS}/count.log"
            )
        counts = json.loads(report.read_bytes())
    return {each: counts.get(RES + each) for each in models}


def count_faults(
    contents: Contents, clearance: Clearance, counts: Mapping[str, int | None]
) -> Iterator[Refusal]:
    for name, count in counts.items():
        checked = clearance.models[composed(name)].triangles
        if count is None:
            reason = f"Godot can't load it from the pack; see {LOGS}/count.log"
            yield Refusal(contents.path_of(name), reason)
        elif checked not in (None, count):
            yield Refusal(
                contents.path_of(name),
                f"it has {count:,} triangles in the pack, and {checked:,} were checked; build and "
                "install it with engine: {kind: godot}, and the Godot that exports it",
            )
