"""Runs a campaign in Godot, and requires its sentinel, a clean exit, no error and no owner left."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from stepseal import process, workload
from stepseal.workload import require
from tasks import godot
from tasks.labs.project import Project

SENTINEL = "CAMPAIGN_PASS"


class Report(NamedTuple):
    results: dict[str, Any]  # the same on every run
    measurements: dict[str, Any]
    pictures: dict[str, Path]  # by name, in the order taken; they last as long as the project


def run(
    project: Project, script: str, given: Mapping[str, Any] | None = None, *, window: bool = False
) -> Report:
    """Run game/campaigns/`script`.gd, which reads `given` and extends campaign.gd."""
    # Fixed frames run as fast as they can, and make each walk the same on every run.
    arguments = ["--fixed-fps", "60", "--script", f"res://campaigns/{script}.gd"]
    return run_godot(project, arguments, given, window=window)


def run_godot(
    project: Project,
    arguments: Sequence[str],
    given: Mapping[str, Any] | None = None,
    *,
    window: bool = False,
) -> Report:
    folder = project.root / "campaign"
    folder.mkdir(exist_ok=True)
    (folder / "given.json").write_text(json.dumps(dict(given or {})), encoding="utf-8")
    env = {"CAMPAIGN_FOLDER": str(folder)}
    finished = godot.run(arguments, cwd=project.game, home=project.home, window=window, env=env)
    require_pass(finished, native=(project.game / "bin").is_dir())
    report = json.loads((folder / "report.json").read_bytes())
    pictures = {name: folder / f"{name}.png" for name in report["pictures"]}
    return Report(report["results"], report["measurements"], pictures)


def require_pass(
    finished: process.Finished, sentinel: str = SENTINEL, *, native: bool = True
) -> None:
    """Judge any run of the game, an exported one too."""
    if failure := re.search(r"^CAMPAIGN_FAIL (.*)", finished.output, re.MULTILINE):
        print(finished.output)
        require(False, failure[1])
    godot.require_clean(finished)
    print(finished.output)
    require(re.search(rf"^{sentinel}\b", finished.output, re.MULTILINE), f"no {sentinel} was seen")
    unloads = re.findall(
        r"^NATIVE_UNLOADED owners=(\S+) bytes=(\S+)", finished.output, re.MULTILINE
    )
    require(unloads or not native, "the native library was never unloaded")
    for owners, size in unloads:
        require(owners == size == "0", f"left at shutdown: {owners} owners and {size} bytes")


def save_capture(name: str, pictures: Sequence[Path], *, width: int = 960) -> None:
    """Does nothing unless this run's captures are kept."""
    if path := workload.capture_path(name):
        save_pictures(path, pictures, width)


def save_pictures(path: Path, pictures: Sequence[Path], width: int) -> None:
    """One picture as a still, or several as a film."""
    first, *rest = (_scaled(picture, width) for picture in pictures)
    if rest:
        first.save(path, save_all=True, append_images=rest, duration=150, loop=0, quality=50)
    else:
        first.save(path, quality=80)


def _scaled(path: Path, width: int) -> Image.Image:
    with Image.open(path) as picture:
        size = width, picture.height * width // picture.width
        return picture.convert("RGB").resize(size, Image.Resampling.LANCZOS)
