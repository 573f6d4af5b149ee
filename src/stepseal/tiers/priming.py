"""Readies a new home for Godot's editor, which plug-ins expect to have been opened before."""

import contextlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from stepseal import process
from stepseal.tiers.godot_folders import system_folders

_PRESET = """\
[preset.0]
name="empty"
platform="Linux/X11"
runnable=false
export_filter="all_resources"
include_filter=""
exclude_filter=""
[preset.0.options]
"""
_DATA_IN_HOME = {"win32": "AppData/Roaming/Godot", "darwin": "Library/Application Support/Godot"}


def prime_home(argv: Sequence[str], cwd: Path, env: dict[str, str], home: Path) -> None:
    """If `argv` opens the editor, open it once on an empty project, so that it has settings."""
    opens_editor = any(
        word in ("-e", "--editor", "--import") or word.startswith("--export") for word in argv
    )
    if not opens_editor or "godot" not in os.path.basename(argv[0]).lower():
        return
    empty = home / "empty-project"
    empty.mkdir(parents=True, exist_ok=True)
    (empty / "project.godot").write_bytes(b"")
    version = process.run([argv[0], "--version"], cwd=cwd, env=env, home=home, timeout=30)
    flags = ["--headless", "--editor", "--quit"]
    if any(line.startswith("3.") for line in version.output.splitlines()):
        # Godot 3 hangs on --editor --quit, but ends after an export.
        (empty / "export_presets.cfg").write_bytes(_PRESET.encode())
        flags = ["--no-window", "--export-pack", "empty", str(empty / "empty.pck")]
    process.run([argv[0], "--path", empty, *flags], cwd=cwd, env=env, home=home, timeout=60)
    _lend_export_templates(home / _DATA_IN_HOME.get(sys.platform, ".local/share/godot"))


def _lend_export_templates(data: Path) -> None:
    for name in ("export_templates", "templates"):
        real = system_folders()[0][0] / data.name / name
        if real.is_dir():
            with contextlib.suppress(OSError):  # Windows may not allow links
                (data / name).mkdir(parents=True, exist_ok=True)
                for version in real.iterdir():
                    (data / name / version.name).symlink_to(version, target_is_directory=True)
