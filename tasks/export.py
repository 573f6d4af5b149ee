"""The `lab-export` workload: the sample game, through `stepseal release`, played as an export.

`python -m tasks.export prepare` builds the library and releases a scratch copy in each profile.
A run then checks one of them against its record, and has it play the baked cave to its exit.
"""

import hashlib
import json
import os
import re
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import yaml

from stepseal import process, workload
from stepseal.workload import require
from tasks import godot
from tasks.labs import campaign
from tasks.labs.project import ROOT, Fault, Project
from tasks.native import library

PROFILES = ("release", "debug")
PROGRAM = "game.x86_64"
PLAY = ["--", "--lab=cavern", "--play-baked"]
MOST_FRAMES = 20_000  # a game that never starts the cave must still end
LEAK = Fault("native/host.c", "    live_owners--;\n", "")

BUILD = Path(os.environ.get("STEPSEAL_BUILD") or ROOT / ".stepseal" / "lab-export")
SAMPLE = Project(BUILD / "sample")


def stepseal(project: Path, *arguments: str | Path) -> process.Finished:
    finished = process.run([sys.executable, "-m", "stepseal", *arguments], cwd=project)
    print(finished.output)
    return finished


def copy_sample() -> None:
    """The sample's models and game, built and installed, with the library and no tiers."""
    made = shutil.ignore_patterns("__pycache__", ".godot", "bin")
    for folder in ("game", "kernels", "models"):
        shutil.rmtree(SAMPLE.root / folder, ignore_errors=True)
        shutil.copytree(ROOT / folder, SAMPLE.root / folder, ignore=made)
    policy = yaml.safe_load((ROOT / "pipeline.yaml").read_bytes())
    del policy["tiers"], policy["workloads"]
    (SAMPLE.root / "pipeline.yaml").write_text(
        yaml.safe_dump(policy, sort_keys=False), encoding="utf-8"
    )
    for command in ("build", "install"):
        require(stepseal(SAMPLE.root, command).code == 0, f"stepseal {command} failed")
    library.build(SAMPLE.game, SAMPLE.parts)


def release(profile: str, folder: Path, *, unsealed_model: bool = False) -> None:
    """Release a copy of the sample. The game goes to `folder`/out, and its record beside it."""
    project = folder / "project"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(SAMPLE.root, project, ignore=shutil.ignore_patterns("parts"))
    if unsealed_model:
        shutil.copy(project / "game/models/oak/oak.glb", project / "game/stray.glb")
    flags = ["--debug"] if profile == "debug" else []
    finished = stepseal(project, "release", "Linux", "--to", folder / "out" / PROGRAM, *flags)
    require(finished.code == 0, "the release was refused")
    (record,) = project.glob("evidence/Linux*.release.json")
    shutil.copy(record, folder / "record.json")


def prepare() -> None:
    copy_sample()
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda profile: release(profile, BUILD / profile), PROFILES))


def check_record(out: Path, record: dict[str, Any]) -> None:
    found = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in out.iterdir()}
    require(found == record["files"], "the exported files are not the record's")
    require(record["started"] and record["models"], "the release was not started, or has no model")


def play(out: Path, home: Path) -> dict[str, str]:
    arguments = ["--fixed-fps", "60", "--quit-after", str(MOST_FRAMES), *PLAY]
    finished = godot.run(arguments, cwd=out, home=home, program=out / PROGRAM)
    campaign.require_pass(finished, "BAKE_PLAY_PASS")
    return dict(re.findall(r"\b(cave|markers|profile)=(\w+)", finished.output))


def film(out: Path, home: Path) -> None:
    """The first seconds of the same play, drawn by the export itself."""
    arguments = ["--write-movie", str(home / "frame.png"), "--fixed-fps", "8", "--quit-after", "12"]
    godot.run([*arguments, *PLAY], cwd=out, home=home, program=out / PROGRAM, window=True)
    frames = sorted(home.glob("frame*.png"))[4:]  # the first show the menu and the install
    require(frames, "the export drew no frames")
    campaign.save_capture("export.webp", frames, width=640)


def swap_in_leaking_library(out: Path, scratch: Project) -> None:
    shutil.copytree(SAMPLE.parts, scratch.parts)
    scratch.game.mkdir()
    scratch.plant(LEAK)
    shutil.copy(scratch.game / "bin" / library.FILE_NAME, out)


def main() -> None:
    profile, control = workload.choice("PROFILE", *PROFILES), workload.control()
    with tempfile.TemporaryDirectory(dir=os.environ.get("STEPSEAL_SCRATCH")) as folder:
        scratch = Project(Path(folder))
        if control == "unsealed_model":
            release(profile, scratch.root / "refused", unsealed_model=True)
        out = shutil.copytree(BUILD / profile / "out", scratch.root / "out")
        record = json.loads((BUILD / profile / "record.json").read_bytes())
        if control == "edited_pack":
            with (out / "game.pck").open("ab") as pack:
                pack.write(b"\0")
        check_record(out, record)
        if control == "missing_library":
            (out / library.FILE_NAME).unlink()
        if control == "leaking_library":
            swap_in_leaking_library(out, scratch)
        played = play(out, scratch.home)
        require(played["profile"] == profile, f"the {profile} export has the other template")
        if workload.capture_path("export.webp"):
            film(out, scratch.home)
    workload.write_results({**played, "model_files": len(record["models"])})


if __name__ == "__main__":
    if sys.argv[1:] == ["prepare"]:
        prepare()
    else:
        main()
