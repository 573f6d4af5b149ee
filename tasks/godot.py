"""Finds and runs the Godot 4 of this project's checks and workloads.

`python -m tasks.godot` prints its version, for the workloads' tool pins.
"""

import functools
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from stepseal import process
from stepseal.workload import require

TIME_LIMIT = 300  # seconds; a script's error can leave Godot running
ENGINE_ERROR = re.compile(r"^(?:\w+ )?ERROR:.*|^WARNING:.* leaked.*", re.MULTILINE)
# The release template prints this whenever a Container loses a child, even in a project that is
# one VBoxContainer and one Label. A debug build names its callables, so it never matches.
RELEASE_TEMPLATE_BUG = re.compile(
    r"^ERROR: Attempt to disconnect a nonexistent connection from '.*'\. "
    r"Signal: '(?:size_flags|visibility)_changed', callable: ''\.",
    re.MULTILINE,
)
WINDOW = ["--rendering-driver", "opengl3", "--audio-driver", "Dummy"]
XVFB = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1280x720x24"]


def find_godot() -> str:
    name = os.environ.get("STEPSEAL_GODOT") or "godot"
    if path := shutil.which(name):
        return os.path.abspath(path)
    raise SystemExit(f"{name} was not found; install Godot 4, or name it in STEPSEAL_GODOT")


@functools.cache
def version() -> str:
    """Such as `4.6.3.stable.official.7d41c59c4`."""
    with tempfile.TemporaryDirectory() as home:
        output = run(["--version"], cwd=Path(home), home=Path(home)).output
    found = re.search(r"^4\.(\d+)\.\S+", output, re.MULTILINE)
    if not found or int(found[1]) < 5:
        raise SystemExit(f"{find_godot()} is not Godot 4.5 or later; name one in STEPSEAL_GODOT")
    return found[0]


def _release() -> str:
    """The name of the templates' folder, such as `4.6.3.stable`."""
    return re.sub(r"(\.[a-z]\w*)\..*", r"\1", version())


def export_template(profile: str) -> Path:
    """The Linux `debug` or `release` template: beside the editor, or where Godot installs it."""
    beside = Path(find_godot()).resolve().parent
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    name = f"linux_{profile}.x86_64"
    places = [
        beside / f"godot-template-{profile}",
        beside / name,
        beside / "editor_data/export_templates" / _release() / name,
        data / "godot/export_templates" / _release() / name,
    ]
    for path in filter(Path.is_file, places):
        return path
    raise SystemExit(f"the {profile} export template was not found; put {name} in {beside}")


def install_templates(home: Path) -> None:
    """Link the templates to where a Godot with this home looks, so the preset needs no path."""
    folder = home / ".local/share/godot/export_templates" / _release()
    folder.mkdir(parents=True, exist_ok=True)
    for profile in ("debug", "release"):
        if not (link := folder / f"linux_{profile}.x86_64").exists():
            link.symlink_to(export_template(profile))


def run(
    arguments: Sequence[str | Path],
    *,
    cwd: Path,
    home: Path,
    window: bool = False,
    env: Mapping[str, str] | None = None,
    program: Path | None = None,
) -> process.Finished:
    """Run the editor, or an exported `program`. On Linux a window opens under Xvfb."""
    command = [program or find_godot(), *(WINDOW if window else ["--headless"]), *arguments]
    if window and sys.platform == "linux":
        require(shutil.which(XVFB[0]), "xvfb-run was not found; install Xvfb")
        command = [*XVFB, *command]
    return process.run(command, cwd=cwd, home=home, env=env, timeout=TIME_LIMIT)


def require_clean(finished: process.Finished) -> None:
    """Godot exits with 0 after most errors, so its output has to prove that all went well."""
    error = ENGINE_ERROR.search(RELEASE_TEMPLATE_BUG.sub("", finished.output))
    if error or finished.code:
        print(finished.output)
    require(not error, f"Godot reported an error: {error and error[0]}")
    require(not finished.timed_out, f"Godot did not finish in {TIME_LIMIT} s")
    require(finished.code == 0, f"Godot exited with code {finished.code}")


if __name__ == "__main__":
    print(version())
