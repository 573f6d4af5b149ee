"""Finds the Godot that this project's checks and workloads run."""

import os
import shutil


def find_godot() -> str:
    names = [name] if (name := os.environ.get("STEPSEAL_GODOT")) else ["godot3-server", "godot"]
    for path in filter(None, map(shutil.which, names)):
        return os.path.abspath(path)
    raise SystemExit(f"{' or '.join(names)} was not found; set STEPSEAL_GODOT to a Godot")
